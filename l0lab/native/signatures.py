"""What each parameter of a UR function stands for, from the names that the program's UR gives."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from adapter import Buffer, Event, Queue, UsmPool
from adapter.api.handles import Handle
from adapter.contract.records import Role
from adapter.intel.interface import FORMS, Form
from adapter.ur.declaration import C_ARGUMENTS, C_OUTPUTS, Function, Spellings
from adapter.ur.functions import FUNCTIONS
from l0lab.replay.call import split_arguments

_NEWEST_FORMS = {name: form for forms in FORMS.values() for name, form in forms.items()}
_OTHER_INPUTS = {
    **{names[0]: kind for kind, names in C_ARGUMENTS.items() if issubclass(kind, Handle)},
    "hPool": UsmPool,
    **dict.fromkeys(("hMem", "hMemory", "hSrcMem", "hDstMem"), Buffer),
}
_OTHER_OUTPUTS = {
    **{names[0]: kind for kind, names in C_OUTPUTS.items() if issubclass(kind, Handle)},
    "phMem": Buffer,
    "phSignalEvent": Event,
}
"""These two serve what no declaration names. To UR, an image is counted as a buffer is."""


class Slot(NamedTuple):
    """A parameter that takes or gives a handle."""

    name: str
    kind: Any


class Signature(NamedTuple):
    function: str
    role: Role
    places: Mapping[str, int]
    """That of each parameter, by its name. Empty if they are not known."""
    inputs: tuple[Slot, ...]
    """The subject comes first."""
    output: Slot | None


@cache
def signature_of(function: str, printed: str) -> Signature:
    """`printed` are some arguments as UR logs them. With none, the newest release's are assumed."""
    form = tuple(split_arguments(printed)) or _NEWEST_FORMS.get(function, ())
    declared = FUNCTIONS.get(function)
    output = next(_outputs(form, declared), None)
    inputs = dict(_inputs(form, declared))
    slots = tuple(Slot(*each) for each in inputs.items() if each != output)
    role = declared.role if declared else _role_of_another(function, form, slots)
    return Signature(function, role, {name: at for at, name in enumerate(form)}, slots, output)


def _inputs(form: Form, declared: Function | None) -> Iterator[Slot]:
    named = set()
    for parameter in declared.parameters if declared else ():
        for slot in _slots(form, parameter.logged, parameter.handle):
            named.add(slot.name)
            yield slot
    for name in form:
        if name in _OTHER_INPUTS and name not in named:
            yield Slot(name, _OTHER_INPUTS[name])


def _outputs(form: Form, declared: Function | None) -> Iterator[Slot]:
    if declared:
        yield from _slots(form, declared.output, declared.makes)
    for name in form:
        if name in _OTHER_OUTPUTS and (not declared or _OTHER_OUTPUTS[name] is Event):
            yield Slot(name, _OTHER_OUTPUTS[name])


def _slots(form: Form, names: Spellings, kind: type[Handle] | None) -> list[Slot]:
    return [Slot(name, kind) for name in names if kind and name in form]


def _role_of_another(function: str, form: Form, inputs: tuple[Slot, ...]) -> Role:
    if function.startswith("urCommandBufferAppend"):
        return Role.RECORDING
    enqueues = "phEventWaitList" in form and inputs and inputs[0].kind is Queue
    return Role.COMMAND if enqueues else Role.PLAIN
