"""A build of UR, loaded into this process with a machine as its driver."""

import ctypes
import os
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from adapter.api.types import Crash, UrError, UrResult
from adapter.common.settings import RUNTIME_PREFIXES
from adapter.contract import rules
from adapter.intel.builds import Build
from adapter.intel.preloading import require_preloaded
from adapter.intel.releases import selecting
from l0sim import InputError, Machine, Pointer
from l0sim.native import NativeCrash, NativeDriver

_REGISTERS = 6
_NO_SLABS = {"UR_L0_USM_ALLOCATOR": "1;0;host:0;device:0;shared:0;read_only_shared:0"}

Block = ctypes.Array[ctypes.c_char]

_CALLBACK = ctypes.CFUNCTYPE(None)
"""A C function may ignore whatever arguments it is given."""
_callbacks: list[object] = []
"""A graph may call one at any time, so they last as long as the process."""


def block(data: bytes | int) -> Block:
    """Return C memory that holds `data`, or that many zeros."""
    return ctypes.create_string_buffer(data, data if isinstance(data, int) else len(data))


def array(code: str, values: Sequence[int] | None) -> bytes | None:
    """Return a C array of the type that `struct` knows as `code`. An empty one is null."""
    if not values:
        return None
    mask = (1 << 8 * struct.calcsize(code)) - 1
    return struct.pack(f"{len(values)}{code}", *(value & mask for value in values))


def number_in(output: Block) -> int:
    return int.from_bytes(output.raw, "little")


def _words(values: Iterable[object]) -> list[object]:
    """A tuple is a structure of three words, which System V puts on the stack in its turn."""
    in_registers: list[object] = []
    on_stack: list[object] = []
    for value in values:
        if isinstance(value, tuple):
            on_stack += value
        else:
            (in_registers if len(in_registers) < _REGISTERS else on_stack).append(value)
    return in_registers + on_stack


class Library:
    """Calls take the names of UR's own parameters. One that is left out is 0 or null.

    A value is an integer, a `Pointer`, a handle with its `foreign`, or memory: bytes or a `Block`.
    """

    entering: ClassVar[list[Callable[[], None]]] = []
    """Each is called before every call into the library."""
    crashed: ClassVar[list[Callable[[], None]]] = []
    _latest: ClassVar["Library | None"] = None

    def __init__(self, machine: Machine, build: Build, env: Mapping[str, str]) -> None:
        self.forms = build.forms
        require_preloaded(build)
        self.known: dict[tuple[str, int], Any] = {}
        """The handles that the program holds, by kind and address."""
        self.failure: BaseException | None = None
        """What a callback raised, which cannot pass through C."""
        self._machine = machine
        self._crash: Crash | None = None
        self._choices = build, dict(env), machine.profile
        if previous := Library._latest:
            if previous._choices != self._choices or previous._crash:
                raise InputError(
                    "this process has already loaded Intel's adapter with other choices, or it "
                    "has crashed. l0lab.run_scenario gives each run a process of its own"
                )
            previous.driver.close()
        self.driver: NativeDriver = NativeDriver(machine, with_stacks=not build.release)
        self._sanitizer = self.driver.take_sanitizer_log() if build.sanitizer else None
        _set_environment(build, env)
        Library._latest = self
        self._loader = _load(build)
        self._addresses: dict[str, int] = {}

    def has(self, function: str, parameter: str | None = None) -> bool:
        return function in self.forms and (parameter is None or parameter in self.forms[function])

    def __call__(self, function: str, **arguments: object) -> None:
        if self._crash:
            raise self._crash
        address = self._addresses.get(function) or self._look_up(function)
        memory: list[Block] = []
        slots = [
            self._slot(value, memory) for value in _words(map(arguments.get, self.forms[function]))
        ]
        for observer in self.entering:
            observer()
        try:
            result = self.driver.call_guarded(address, slots)
        except NativeCrash as crash:
            raise self._crashed(function, crash) from None
        if self._sanitizer:
            self._sanitizer.report(caller=self._machine.scheduler.caller)
        if self.failure:
            failure, self.failure = self.failure, None
            raise failure
        if result == UrResult.UNINITIALIZED and function.endswith("Exp"):
            # The loader's answer for a function that the adapter left out of its table.
            result = UrResult.UNSUPPORTED_FEATURE
        if result:
            known = UrResult.UNKNOWN
            with suppress(ValueError):
                known = UrResult(result)
            raise UrError(known, f"Intel's {function} returned {result}")

    def fetch(self, function: str, output: str, **arguments: object) -> int:
        """Return the handle, address or number that the call stores through `output`."""
        value = block(8)
        self(function, **arguments, **{output: value})
        return number_in(value)

    def query(self, function: str, handle: object, info: int, size: int) -> int:
        subject = {self.forms[function][0]: handle}
        return self.fetch(function, "pPropValue", **subject, propName=info, propSize=size)

    def enumerate(self, function: str, names: str, **arguments: object) -> list[int]:
        """Return the handles of a call that is made twice. `names`: its room, array and count."""
        room, output, total = names.split()
        if not (count := self.fetch(function, total, **arguments)):
            return []
        handles = block(8 * count)
        self(function, **arguments, **{room: count, output: handles})
        return list(struct.unpack(f"{count}P", handles.raw))

    def callback(self, function: Callable[[], object]) -> int | None:
        """Return the address of a C function that calls `function`."""

        def run() -> None:
            try:
                function()
            except BaseException as error:
                self.failure = self.failure or error

        _callbacks.append(callback := _CALLBACK(run))
        return ctypes.cast(callback, ctypes.c_void_p).value

    def _look_up(self, function: str) -> int:
        if function not in self.forms or not hasattr(self._loader, function):
            raise UrError(UrResult.UNSUPPORTED_FEATURE, f"this build of UR has no {function}")
        address = ctypes.cast(getattr(self._loader, function), ctypes.c_void_p).value or 0
        self._addresses[function] = address
        return address

    def _slot(self, value: Any, memory: list[Block]) -> int:
        if value is None or isinstance(value, int):
            return value or 0
        if isinstance(value, Pointer):
            return self.driver.address_of(value)
        if isinstance(value, bytes):
            memory.append(value := block(value))
        if isinstance(value, ctypes.Array):
            return ctypes.addressof(value)
        if not hasattr(value, "foreign"):
            raise TypeError(f"UR wants a whole number or one of its handles, not {value!r}")
        return int(value.foreign.address)

    def _crashed(self, function: str, crash: NativeCrash) -> Crash:
        for observer in self.crashed:
            observer()
        scheduler = self._machine.scheduler
        call, latest = scheduler.caller(), scheduler.current.driver_function
        message = f"{call} crashed: Intel's {function} died of {crash.signal.name}"
        details = [f"The thread's latest driver call was {latest}."] if latest else []
        if not (self._sanitizer and self._sanitizer.report(caller=scheduler.caller)):
            self._machine.findings.add(rules.CRASH, call, message, *details, within=crash.within)
        self._crash = Crash(message)
        return self._crash


def _set_environment(build: Build, env: Mapping[str, str]) -> None:
    for name in [name for name in os.environ if name.startswith(RUNTIME_PREFIXES)]:
        del os.environ[name]
    # Without the search path, an adapter on the shell's library path would come before this one.
    # Without slabs, each block of USM has its own bounds, races and end, as under a sanitizer.
    ours = {"UR_ADAPTERS_SEARCH_PATH": str(build.files.libraries), **_NO_SLABS}
    for name, value in {**ours, **env, **selecting(build.adapter)}.items():
        try:
            os.environ[name] = str(value)
        except (ValueError, OSError):
            raise InputError(f"{name!r} with that value cannot be a variable") from None


def _load(build: Build) -> ctypes.CDLL:
    try:
        for dependency in filter(os.path.exists, build.files.dependencies):
            ctypes.CDLL(str(dependency))
        return ctypes.CDLL(str(build.files.loader))
    except OSError as error:
        raise InputError(f"cannot load the build of UR: {error}") from None
