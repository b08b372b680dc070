"""What Python programs do with USM while the device is using its neighbours."""

import faulthandler
import subprocess
import sys
import tempfile
import threading

import dpctl
import dpctl.memory
import numpy as np

faulthandler.enable()
queue = dpctl.SyclQueue("level_zero:gpu", property="in_order")
source = dpctl.memory.MemoryUSMDevice(64, queue=queue)
shared = dpctl.memory.MemoryUSMShared(4096, queue=queue)
everything = np.ndarray(1024, np.float32, shared)
busy, free = everything[:16], everything[16:]
download = queue.memcpy_async(shared, source, 64)

free[:] = np.arange(len(free))[::-1]
free.sort()
assert np.sqrt(free[::2] * free[::2]).sum() == sum(range(0, len(free), 2))
with tempfile.TemporaryFile(buffering=0) as file:
    free.tofile(file)
    file.seek(0)
    free.fill(0)
    assert file.readinto(free) == free.nbytes
reader = threading.Thread(target=free.max)
reader.start()
reader.join()
echoed = subprocess.run(["cat"], input=free.data.cast("B"), capture_output=True).stdout
assert echoed == np.arange(len(free), dtype=np.float32).tobytes()

if sys.argv[1:] == ["right"]:
    download.wait()
total = busy.sum()  # races
first = busy[0]  # races
download.wait()
