"""How a UR function is declared, and what follows from that and from its method's signature."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin

from attrs import field, frozen

from adapter.api import handles
from adapter.api.handles import Device, Event, Handle
from adapter.contract.records import COMMANDS, Role
from l0sim import Declaration, Declared, Pointer

OutEvent = Event | Any
"""The command's event if the caller asked for one, else None. `Any` spares callers a check."""

Spellings = tuple[str, ...]
"""The names that a parameter has in C, and so in a log. They may differ between releases."""

BLOCKING: Spellings = ("blocking", "blockingRead", "blockingWrite", "blockingMap")
_NOUNS: Mapping[type, str] = {
    Device: "Device",
    handles.Context: "Context",
    handles.Queue: "Queue",
    Event: "Event",
    handles.Buffer: "Buffer",
    handles.Program: "Program",
    handles.Kernel: "Kernel",
    handles.CommandBuffer: "CommandBuffer",
    handles.Graph: "Graph",
    handles.ExecutableGraph: "ExecutableGraph",
}
C_ARGUMENTS: Mapping[type, Spellings] = {
    **{kind: (f"h{noun}",) for kind, noun in _NOUNS.items()},
    handles.UsmPool: ("pool", "pPool", "hPool"),
}
"""What a parameter that takes each kind of object is usually called."""
C_OUTPUTS: Mapping[type, Spellings] = {
    **{kind: (f"ph{noun}",) for kind, noun in _NOUNS.items()},
    handles.UsmPool: ("ppPool", "pPool"),
}
_LINKS: Mapping[str, Spellings] = {
    "wait": ("phEventWaitList",),
    "event": ("phEvent",),
    "blocking": BLOCKING,
    "pool": C_ARGUMENTS[handles.UsmPool],
}
_USUAL_NAMES = {"destination": "pDst", "source": "pSrc", "pattern": "patternSize"}


@frozen(eq=False)
class UrFunction(Declaration):
    """Makes a method of a part an entry point of UR.

    Before the method runs, each parameter that is typed as a handle, a device, a pointer or a list
    of events is checked. The handle that it returns, if so typed, becomes the program's.
    """

    role: Role = Role.PLAIN
    logged: Mapping[str, str | Spellings] = field(factory=dict, kw_only=True)
    """The C names of parameters, and of the `return`, that the tables above do not foretell.

    A parameter with a default is read from a log only if it is named here, or is one of `_LINKS`.
    """
    also: tuple[str, ...] = field(default=(), kw_only=True)
    """Other functions, of some release, that mean the same here."""


class Parameter(NamedTuple):
    name: str
    type: Any
    logged: Spellings
    """Empty if a log does not give it."""

    @property
    def handle(self) -> type[Handle] | None:
        """The kind of handle that it takes, if it takes just one."""
        return _handle_in(self.type) if _is_a(self.type, Handle) else None


@frozen(eq=False)
class Function:
    """All that is known of a UR function."""

    name: str
    also: tuple[str, ...]
    role: Role
    method: str
    """Its name in `Ur`."""
    parameters: tuple[Parameter, ...]
    positional: tuple[str, ...]
    makes: type[Handle] | None
    """The kind of handle that it may give the program."""
    output: Spellings
    """Where a log gives that."""

    @classmethod
    def of(cls, declared: Declared[UrFunction]) -> "Function":
        declaration, signature = declared.declaration, inspect.signature(declared.method)
        listed = list(signature.parameters.values())[1:]
        logged = {
            name: (names,) if isinstance(names, str) else names
            for name, names in declaration.logged.items()
        }
        makes = _handle_in(signature.return_annotation)
        output = logged.pop("return", C_OUTPUTS[makes] if makes else ())
        parameters = tuple(
            Parameter(name, kind, logged.pop(name, _usual_names(name, kind, is_required)))
            for name, kind, is_required in _spelt_out(listed)
        )
        if logged:
            raise TypeError(f"{declaration.name} has no parameter {', '.join(logged)}")
        return cls(
            declaration.name,
            declaration.also,
            declaration.role,
            declared.method.__name__,
            parameters,
            tuple(each.name for each in listed if each.kind is each.POSITIONAL_OR_KEYWORD),
            makes,
            output,
        )

    @property
    def enqueues(self) -> bool:
        return self.role in COMMANDS

    @property
    def subject(self) -> Any:
        """The type of its first parameter."""
        return self.parameters[0].type if self.parameters else None

    @property
    def objects(self) -> tuple[tuple[int, Any], ...]:
        """The place and type of each pointer, and then of each handle, as UR validates them."""
        return tuple(
            (self.positional.index(each.name), each.type)
            for family in (Pointer, Handle | Device)
            for each in self.parameters
            if _is_a(each.type, family) and each.name in self.positional
        )

    @property
    def optional_handle(self) -> Parameter | None:
        """The keyword that takes a handle or None."""
        keywords = (each for each in self.parameters if each.name not in self.positional)
        return next((each for each in keywords if _is_a(each.type, Handle)), None)

    @property
    def event_list(self) -> tuple[int, str] | None:
        """The place and name of the parameter with the events to follow or to wait for."""
        lists = (
            (place, each.name)
            for place, each in enumerate(self.parameters)
            if each.type == Sequence[Event]
        )
        return next(lists, None)


def _spelt_out(parameters: Sequence[inspect.Parameter]) -> Iterator[tuple[str, Any, bool]]:
    """Yield each name and type, those in `**options: Unpack[...]` too, and whether it is needed."""
    for each in parameters:
        if each.kind is each.VAR_KEYWORD:
            options = inspect.get_annotations(get_args(each.annotation)[0])
            yield from ((name, kind, False) for name, kind in options.items())
        else:
            yield each.name, each.annotation, each.default is each.empty


def _usual_names(name: str, kind: Any, is_required: bool) -> Spellings:
    # A log holds no code, so a function's address is of no use.
    if not is_required or get_origin(kind) is Callable:
        return _LINKS.get(name, ())
    return C_ARGUMENTS.get(kind) or (_USUAL_NAMES.get(name, name),)


def _is_a(annotation: Any, family: Any) -> bool:
    """Return whether it is a class of that family, or such a class or None."""
    kind = get_args(annotation)[0] if isinstance(annotation, UnionType) else annotation
    return isinstance(kind, type) and issubclass(kind, family)


def _handle_in(annotation: Any) -> type[Handle] | None:
    if isinstance(annotation, type) and issubclass(annotation, Handle):
        return annotation
    return next(filter(None, map(_handle_in, get_args(annotation))), None)
