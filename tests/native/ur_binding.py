"""The few UR calls that the tests make of Intel's binaries, through ctypes alone."""

import ctypes
from ctypes import byref, c_size_t, c_uint32, c_void_p

OUT_OF_ORDER, PROFILING, BATCHED, IMMEDIATE = 1, 2, 128, 256


class _QueueProperties(ctypes.Structure):
    _fields_ = (("stype", c_uint32), ("next", c_void_p), ("flags", c_uint32))


class Ur:
    """One context on the first GPU. `call` makes each foreign call."""

    def __init__(self, release, path="libur_loader.so.0", call=lambda f, *args: f(*args)):
        self._library = ctypes.CDLL(str(path))
        self._call = call
        self("LoaderInit", 0, None)
        self.adapter = self.out("AdapterGet", 1, after=[None])
        adapters = (byref(self.adapter), 1) if release < "2025.3" else (self.adapter,)
        self.platform = self.out("PlatformGet", *adapters, 1, after=[None])
        self.device = self.out("DeviceGet", self.platform, 3, 1, after=[None])
        self.start(call)

    def start(self, call):
        self._call = call
        self.context = self.out("ContextCreate", 1, byref(self.device), None)

    def __call__(self, name, *arguments):
        result = self._call(getattr(self._library, f"ur{name}"), *arguments)
        assert result == 0, f"ur{name} gave {result}"

    def out(self, name, *arguments, after=()):
        handle = c_void_p()
        self(name, *arguments, byref(handle), *after)
        return handle

    @property
    def name(self):
        text = ctypes.create_string_buffer(256)
        self("PlatformGetInfo", self.platform, 1, c_size_t(256), text, None)
        return text.value.decode()

    def queue(self, flags=0):
        properties = _QueueProperties(14, None, flags)
        return self.out("QueueCreate", self.context, self.device, byref(properties))

    def on_device(self, size):
        return self.out("USMDeviceAlloc", self.context, self.device, None, None, c_size_t(size))

    def on_host(self, size):
        return self.out("USMHostAlloc", self.context, None, None, c_size_t(size))

    def fill(self, queue, memory, byte, size, event=True):
        arguments = queue, memory, c_size_t(1), bytes([byte]), c_size_t(size), 0, None
        if event:
            return self.out("EnqueueUSMFill", *arguments)
        return self("EnqueueUSMFill", *arguments, None)

    def copy(self, queue, destination, source, size):
        self("EnqueueUSMMemcpy", queue, True, destination, source, c_size_t(size), 0, None, None)

    def native_event(self, event):
        return self.out("EventGetNativeHandle", event).value

    def is_complete(self, event):
        status = c_uint32()
        self("EventGetInfo", event, 3, c_size_t(4), byref(status), None)
        return status.value == 0

    def wait_and_release(self, event):
        self("EventWait", 1, byref(event))
        self("EventRelease", event)

    def close(self, queues, allocations):
        for queue in queues:
            self("QueueFinish", queue)
            self("QueueRelease", queue)
        for memory in allocations:
            self("USMFree", self.context, memory)
        self("ContextRelease", self.context)
