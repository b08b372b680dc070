"""Answers l0sim's requests, one at a time, until it goes.

A request is a method of `Service` and its arguments. The answer is `done` and the result,
`refused` and the reason, or `signal` with the `last_words` of a worker that a signal ends.
"""

import ctypes
import os
import pickle
import resource
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from ctypes import c_void_p
from functools import cached_property
from io import BufferedReader

from .clang import to_spirv
from .memory import Memory, Range
from .messages import send
from .opencl import Argument, Kernel, Refusal, Runtime
from .shadow import Harvest, Shadow, View
from .signals import FatalSignals

_LOOK_S = 0.1


class Service:
    def __init__(self, library: str, signals: FatalSignals) -> None:
        self._library = library
        self._signals = signals
        self._memory = Memory()
        self._programs: dict[int, tuple[c_void_p, dict[bytes, Kernel]]] = {}
        self._shadow: Shadow | None = None
        self._aim: object = None
        self._flush = ctypes.CDLL(None).fflush

    @cached_property
    def _runtime(self) -> Runtime:
        try:
            return Runtime(self._library)
        except OSError as error:
            raise Refusal(str(error)) from None

    def build(self, images: Sequence[bytes], options: str) -> bytes:
        return self._runtime.build(images, options)

    def compile(self, source: bytes, options: str, own_options: str) -> tuple[bytes, bytes]:
        try:
            return to_spirv(self._library, source, options, own_options)
        except OSError as error:
            raise Refusal(str(error)) from None

    def start(self, arenas: Sequence[tuple[str, int, int]]) -> None:
        """Map each file at its address, before the runtime can take any of those."""
        for arena in arenas:
            self._memory.attach(*arena)
        _ = self._runtime

    def forget(self) -> None:
        """Let go of all that a process had, so that `start` can come again."""
        self.update((), (), (), [*self._programs])
        self._memory.detach()
        self._memory = Memory()

    def make_shadow(self, scanner: str) -> None:
        try:
            self._shadow = self._shadow or Shadow(scanner)
        except OSError as error:
            raise Refusal(error.strerror or str(error)) from None

    def locate(self, program: int, names: Sequence[bytes]) -> dict[bytes, Range]:
        """Return where a program has those variables, but for any that its build has dropped."""
        found = {}
        for name in names:
            with suppress(Refusal):
                found[name] = self._runtime.variable(self._programs[program][0], name)
        return found

    def load(self, program: int, binary: bytes) -> None:
        self._programs[program] = self._runtime.load(binary), {}
        self._signals.catch()  # The runtime's compiler puts in handlers of its own.

    def update(
        self,
        closed: Sequence[Range],
        opened: Sequence[Range],
        windows: Sequence[tuple[int, int, str, int, int]],
        gone: Sequence[int],
    ) -> None:
        """Follow the frees and allocations since last time, and let go of those programs."""
        for window in windows:
            self._memory.show(*window)
        self._memory.update(closed, opened)
        for number in gone:
            program, kernels = self._programs.pop(number)
            self._runtime.release(program, [each.handle for each in kernels.values()])

    def publish(self, program: int, name: bytes, address: int, size: int) -> None:
        """Copy a program's variable to the USM that stands for it."""
        own, own_size = self._runtime.variable(self._programs[program][0], name)
        ctypes.memmove(address, own, min(size, own_size))

    def run(
        self,
        number: int,
        name: bytes,
        arguments: Sequence[Argument],
        sizes: Sequence[Sequence[int]],
        variables: Sequence[tuple[bytes, int, int]],
        aim: tuple[View, View, dict[int, int]] | None,
    ) -> Harvest | None:
        """Run a kernel. Each of `variables` is in USM, and is copied in and out.

        One that was rewritten needs an `aim`, and its marks are returned.
        """
        shadow = self._shadow if aim else None
        if shadow and aim and aim != self._aim:
            shadow.aim(*aim)
            self._aim = aim
        runtime, (program, kernels) = self._runtime, self._programs[number]
        if name not in kernels:
            kernels[name] = runtime.kernel(program, name)
        copies = []
        for variable, address, size in variables:
            own, own_size = runtime.variable(program, variable)
            copies.append((own, address, min(size, own_size)))
            ctypes.memmove(*copies[-1])
        runtime.run(kernels[name], arguments, sizes)
        for own, address, size in copies:
            ctypes.memmove(address, own, size)
        self._flush(None)
        return shadow.harvest() if shadow else None

    def last_words(self, number: int, address: int | None) -> tuple[int, int | None, bytes]:
        """Add the marks at the address, which tell what touched it."""
        if address is None or self._shadow is None:
            return number, address, b""
        return number, address, self._shadow.marks_for(address)


def serve(library: str, socket: int, parent: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    link = open(socket, "r+b", 0)  # noqa: SIM115
    requests = BufferedReader(link)
    signals = FatalSignals(lambda *fault: send(link, ("signal", service.last_words(*fault))))
    service: Service = Service(library, signals)
    try:
        while True:
            method, arguments = pickle.load(requests)
            try:
                send(link, ("done", getattr(service, method)(*arguments)))
            except Refusal as refusal:
                send(link, ("refused", str(refusal)))
    except (EOFError, OSError):
        os._exit(0)


def _end_with(parent: int) -> None:
    """The kernel's own signal for this comes when the parent's thread ends, which is too soon."""
    while os.getppid() == parent:
        time.sleep(_LOOK_S)
    os._exit(0)
