"""The race of missing_wait.cpp from Python, with a copy in the kernel's place."""

import dpctl
import dpctl.memory as usm

a, b = (dpctl.SyclQueue("level_zero:gpu", property="in_order") for _ in range(2))
source, out = (usm.MemoryUSMHost(64, queue=a) for _ in range(2))
block = usm.MemoryUSMDevice(64, queue=a)
upload = a.memcpy_async(block, source, 64)
b.memcpy_async(out, block, 64).wait()
a.wait()
