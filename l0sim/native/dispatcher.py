"""The one way from a C call to the Python driver, whichever process the caller is in."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from l0sim.checks import rules as ze_rules
from l0sim.core.declarations import declared_by
from l0sim.core.places import Stack
from l0sim.machine import Machine
from l0sim.native import rules
from l0sim.native.caller import Caller
from l0sim.native.conversion import Conversion
from l0sim.native.exports import Exports
from l0sim.native.faces.commands import CommandFace
from l0sim.native.faces.declaration import ByHand
from l0sim.native.faces.devices import DeviceFace
from l0sim.native.faces.driver import DriverFace
from l0sim.native.faces.ipc import IpcFace
from l0sim.native.faces.kernels import KernelFace
from l0sim.native.faces.management import ManagementFace
from l0sim.native.faces.modules import ModuleFace
from l0sim.native.faces.mutable_lists import MutableFace
from l0sim.native.faces.usm import UsmFace
from l0sim.native.faces.virtual_memory import VirtualMemoryFace
from l0sim.native.process import Fault, Process
from l0sim.spec.interface import FUNCTIONS
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.declaration import BY_HAND, ZeFunction
from l0sim.ze.entry import entry_point
from l0sim.ze.functions import ZE_FUNCTIONS, gives_work

_FACES = (
    DriverFace,
    DeviceFace,
    ManagementFace,
    CommandFace,
    UsmFace,
    VirtualMemoryFace,
    IpcFace,
    ModuleFace,
    KernelFace,
    MutableFace,
)


class _Served(NamedTuple):
    conversion: Conversion
    body: Callable[..., Any]
    face: type | None = None
    """The face whose method `body` is. Without one, it is an entry point of the dispatcher."""


def _served() -> dict[str, _Served]:
    faces, served = declared_by(_FACES, ByHand), {}
    for name, function in (ZE_FUNCTIONS | declared_by(_FACES, ZeFunction)).items():
        if function.declaration.c_arguments == (BY_HAND,):
            face = faces[name]
            conversion = Conversion(face.method, face.declaration.c_arguments)
            served[name] = _Served(conversion, face.method, face.part)
        else:
            conversion = Conversion(function.method, function.declaration.c_arguments)
            served[name] = _Served(conversion, entry_point(function))
    return served


SERVED = _served()
_GIVE_WORK = frozenset(filter(gives_work, SERVED))


class Dispatcher:
    """There is one for each process."""

    def __init__(
        self, machine: Machine, process: Process, exports: Exports, one_driver: bool = False
    ) -> None:
        """With `one_driver`, all cards share a handle, so that a context can span families."""
        self.caller = caller = Caller(machine, process, one_driver)
        self.modules = ModuleFace(machine, caller)
        self._ipc = IpcFace(machine, caller, exports)
        devices = DeviceFace(machine, caller)
        faces = (
            DriverFace(machine, caller, SERVED),
            devices,
            ManagementFace(machine, caller, devices),
            CommandFace(machine, caller),
            UsmFace(machine, caller),
            VirtualMemoryFace(machine, caller, exports),
            self._ipc,
            self.modules,
            KernelFace(machine, caller),
            MutableFace(machine, caller),
        )
        self._faces = {type(face): face for face in faces}
        entrance = machine.ze.entrance
        self.entrance = entrance._replace(parts={**entrance.parts, **self._faces})
        self._machine = machine
        machine.hooks.destroying.append(caller.handles.retire)
        machine.hooks.released += self._ipc.hide, caller.addresses.release

    def close(self) -> None:
        """Let go of a process that has ended."""
        caller, hooks = self.caller, self._machine.hooks
        caller.process.close()
        with suppress(ValueError):
            hooks.destroying.remove(caller.handles.retire)
            hooks.released.remove(self._ipc.hide)
            hooks.released.remove(caller.addresses.release)

    def dispatch(self, number: int, slots: Sequence[int], stack: Stack | None) -> int:
        """Make a call on the current simulated thread, and return what C gets."""
        machine, name = self._machine, FUNCTIONS[number]
        thread = machine.scheduler.current
        thread.driver_function, thread.driver_subject, thread.within = name, None, stack
        if (call := thread.call) and (name in _GIVE_WORK or not call.gave_work):
            call.within, call.gave_work = stack, name in _GIVE_WORK
        try:
            if name not in SERVED:
                return self._refuse(name)
            conversion, body, face = SERVED[name]
            return conversion.run(self.caller, slots, body, self._faces[face] if face else self)
        except ZeError as error:
            return error.result
        except Fault:
            result = ZeResult.INVALID_ARGUMENT
            if not self.caller.process.ended:
                problem = "was given an address at which the program has no memory"
                machine.report(ze_rules.MEM_ACCESS, problem, f"The call returned {result.name}.")
            return result
        finally:
            thread.within = None

    def _refuse(self, name: str) -> int:
        self._machine.ze.calls[name] += 1
        problem = "is not modelled, and returned UNSUPPORTED_FEATURE"
        self._machine.report(rules.UNSUPPORTED, problem, blame="unknown")
        return ZeResult.UNSUPPORTED_FEATURE
