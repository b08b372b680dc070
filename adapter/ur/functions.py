"""The parts of the API, and the table of the functions that they declare."""

from collections.abc import Mapping

from adapter.contract.records import Role
from adapter.ur.declaration import Function, UrFunction
from adapter.ur.parts.buffers import Buffers
from adapter.ur.parts.command_buffers import CommandBuffers
from adapter.ur.parts.contexts import Contexts
from adapter.ur.parts.events import Events
from adapter.ur.parts.graphs import Graphs
from adapter.ur.parts.kernels import Kernels
from adapter.ur.parts.launches import Launches
from adapter.ur.parts.native import NativeHandles
from adapter.ur.parts.queues import Queues
from adapter.ur.parts.usm import Usm
from l0sim import declared_by

_PARTS = (
    Contexts,
    Queues,
    Events,
    Usm,
    Buffers,
    Kernels,
    Launches,
    CommandBuffers,
    Graphs,
    NativeHandles,
)
DECLARED = declared_by(_PARTS, UrFunction)
FUNCTIONS: Mapping[str, Function] = {
    name: function
    for function in map(Function.of, DECLARED.values())
    for name in (function.name, *function.also)
}
"""By real name. What knows of a function by its name alone looks up the rest here."""
METHODS: Mapping[str, Function] = {function.method: function for function in FUNCTIONS.values()}
"""The same, by their names in `Ur`."""


def role_of(name: str) -> Role | None:
    """Return the role of the function with that real name, if it is declared."""
    return FUNCTIONS[name].role if name in FUNCTIONS else None


def _by_kind(role: Role) -> dict[str, str]:
    return {each.subject.kind: each.method for each in FUNCTIONS.values() if each.role is role}


RETAINED_BY = _by_kind(Role.RETAIN)
RELEASED_BY = _by_kind(Role.RELEASE)
"""The method of `Ur` that gives back each kind of handle."""
