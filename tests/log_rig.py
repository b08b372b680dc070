"""Recorded logs, and a writer of new ones in the shapes that ur_print.hpp gives."""

import gzip
from itertools import count
from pathlib import Path

from l0lab import Setup, replay_log

DATA = Path(__file__).parent / "data"
EXAMPLE_LOG = Path(__file__).parents[1] / "examples/mixed-kinds-2025.0.3.log"
NULL = "nullptr"
STACK = "0x7ffc00001000"


def text_of(name):
    return gzip.decompress((DATA / f"{name}.gz").read_bytes()).decode()


def replay_text(folder, text, rank=None, name="app.log", **setup):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    if "defects" not in setup:
        setup.setdefault("adapter", "v1")
    return replay_log(path, Setup(**setup), rank=rank)


def rules_of(run):
    return [finding.rule for finding in run.findings]


def at(value):
    """A pointer, printed with its target."""
    return f"{STACK} ({value})"


def braced(kind, name, **members):
    inside = ", ".join(f".{member} = {value}" for member, value in members.items())
    return f"({kind} ur_{name}_t){{{inside}}}"


def struct(name, chained=NULL, **members):
    stype = f"UR_STRUCTURE_TYPE_{name.upper()}"
    return braced("struct", name, stype=stype, pNext=chained, **members)


class Log:
    """A program's log. It starts with a context, and `end` gives back what is still `owned`."""

    def __init__(self, release="2026.2", devices=1):
        self.release = release
        self.lines = []
        self.owned = []
        self._addresses = count(0x55AA00000000, 2**36)
        self.devices = [self.address() for _ in range(devices)]
        self.device, listed = self.devices[0], self.array(self.devices)
        self.call(
            "DeviceGet",
            hPlatform=self.address(),
            DeviceType="UR_DEVICE_TYPE_GPU",
            NumEntries=devices,
            phDevices=listed,
            pNumDevices=NULL,
        )
        self.context = self.make(
            "ContextCreate", "phContext", DeviceCount=devices, phDevices=listed, pProperties=NULL
        )

    @property
    def text(self):
        return "".join(f"{line}\n" for line in self.lines)

    def address(self):
        return hex(next(self._addresses))

    def array(self, items):
        inside = f"{{{', '.join(items)}}}"
        return inside if self.release == "2025.0" else f"{STACK} {inside}" if items else NULL

    def begin(self, name):
        self.lines.append(f"---> ur{name}" if self.release == "2025.0" else f"   ---> ur{name}")

    def call(self, function, /, result="SUCCESS", **arguments):
        inside = ", ".join(f".{name} = {value}" for name, value in arguments.items())
        rest = f"({inside}) -> UR_RESULT_{result};"
        self.begin(function)
        if self.release == "2025.0":
            self.lines[-1] += rest
        else:
            self.lines.append(f"   <--- ur{function}{rest}")

    def make(self, function, output, **arguments):
        handle = self.address()
        self.call(function, **arguments, **{output: at(handle)})
        return handle

    def own(self, handle, function, argument, **before):
        self.owned.append((function, {**before, argument: handle}))
        return handle

    def waits(self, events=()):
        return {"numEventsInWaitList": len(events), "phEventWaitList": self.array(events)}

    def enqueue(self, name, queue, wait=(), tail=None, **arguments):
        """Log a command, and return its event. `tail` follows the wait list."""
        event = self.own(self.address(), "EventRelease", "hEvent")
        ending = {**self.waits(wait), **(tail or {}), "phEvent": at(event)}
        self.call(f"Enqueue{name}", hQueue=queue, **arguments, **ending)
        return event

    def queue(self, *flags, device=None):
        named = " | ".join(f"UR_QUEUE_FLAG_{flag}" for flag in flags) or 0
        where = {"hContext": self.context, "hDevice": device or self.device}
        properties = at(struct("queue_properties", flags=named))
        queue = self.make("QueueCreate", "phQueue", **where, pProperties=properties)
        return self.own(queue, "QueueRelease", "hQueue")

    def usm(self, size=64):
        where = {"hContext": self.context, "hDevice": self.device}
        memory = self.make("USMDeviceAlloc", "ppMem", **where, pUSMDesc=NULL, pool=NULL, size=size)
        return self.own(memory, "USMFree", "pMem", hContext=self.context)

    def buffer(self, size=64, flags="UR_MEM_FLAG_READ_WRITE", host=NULL):
        properties = at(struct("buffer_properties", pHost=host))
        described = {"flags": flags, "size": size, "pProperties": properties}
        buffer = self.make("MemBufferCreate", "phBuffer", hContext=self.context, **described)
        return self.own(buffer, "MemRelease", "hMem")

    def kernel(self):
        source = {"pIL": STACK, "length": 20, "pProperties": NULL}
        program = self.make("ProgramCreateWithIL", "phProgram", hContext=self.context, **source)
        self.own(program, "ProgramRelease", "hProgram")
        self.call("ProgramBuild", hContext=self.context, hProgram=program, pOptions=NULL)
        kernel = self.make("KernelCreate", "phKernel", hProgram=program, pKernelName=at("_ZTS1K"))
        return self.own(kernel, "KernelRelease", "hKernel")

    def fill(self, queue, memory, wait=(), size=64):
        pattern = {"patternSize": 1, "pPattern": STACK}
        return self.enqueue("USMFill", queue, wait, pMem=memory, **pattern, size=size)

    def wait(self, *events):
        self.call("EventWait", numEvents=len(events), phEventWaitList=self.array(events))

    def end(self):
        for function, arguments in self.owned:
            if function == "QueueRelease":
                self.call("QueueFinish", **arguments)
        while self.owned:
            function, arguments = self.owned.pop()
            self.call(function, **arguments)
        self.call("ContextRelease", hContext=self.context)
        self.call("AdapterRelease", hAdapter=self.address())
        return self.text
