"""Runs in dpctl's own environment, which has no l0sim."""

import dpctl
import dpctl.memory

(device,) = dpctl.get_devices(backend="level_zero")
print(device.name)
print(device.sycl_platform.name)
for properties in ((), "in_order"):
    queue = dpctl.SyclQueue(device, property=properties)
    first, second = (dpctl.memory.MemoryUSMDevice(4096, queue=queue) for _ in range(2))
    shared = dpctl.memory.MemoryUSMShared(4096, queue=queue)
    data = bytes(range(256)) * 16
    first.copy_from_host(data)
    copied = queue.memcpy_async(second, first, 4096)
    barrier = queue.submit_barrier([copied])
    queue.memcpy_async(shared, second, 4096, [barrier])
    queue.submit_barrier().wait()
    first.memset(9)
    print(bytes(memoryview(shared)) == data, bytes(first.copy_to_host()) == b"\x09" * 4096)
