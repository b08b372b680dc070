"""How a Level Zero function is declared: by one of these decorators, on the method that does it.

After the real name come the C arguments, in order. They say how to make the method's parameters,
and are left out if C passes just those, all of them handles, and an address for the result.

| Written | In C |
|---|---|
| `event`, `wait` | What the annotation says: a handle, or a count and an array of them |
| `size:Q`, `index:I`, `offset:III` | Integers, with the codes of `struct`. Several make a tuple |
| `groups:*III` | The address of such integers |
| `source[size]`, `pattern[width]` | The address of that many bytes, for a `Pointer` or `bytes` |
| `count`, `array?` | For an `Address`: one that must not be null, and one that may |
| A `Layout` or a `Descriptor` | The address of a structure, whose fields are named as parameters |
| `-` | An argument that is ignored |
| `>`, `>I`, `>?` | Last, an address for the result: of its type, for an integer, or nullable |

`BY_HAND` stands for arguments that this cannot describe. `l0sim/native/faces` converts those.
"""

from enum import Enum, Flag, auto
from functools import partial

from attrs import frozen

from l0sim.core.declarations import Declaration
from l0sim.spec.structures import Layout

BY_HAND = "by hand"
EVENTS = "signal wait"
"""How most appends end."""


class Descriptor:
    """A structure and those that may be linked to it. With no first, the address may be null."""

    def __init__(self, first: Layout | None, *linked: Layout) -> None:
        self.first = first
        self.linked = linked


CArguments = tuple[str | Layout | Descriptor, ...]


class Role(Enum):
    QUERY = auto()
    """It tells what an object is, which no other call changes."""
    CREATE = auto()
    DESTROY = auto()
    APPEND = auto()
    ACT = auto()


class Needs(Flag):
    """What a function fails without, and so which injected faults can strike it."""

    NOTHING = 0
    DEVICE = auto()
    HOST_MEMORY = auto()
    DEVICE_MEMORY = auto()
    RESOURCES = auto()
    MEMORY = DEVICE | HOST_MEMORY | DEVICE_MEMORY
    EVERYTHING = MEMORY | RESOURCES


ON_HOST = Needs.DEVICE | Needs.HOST_MEMORY


@frozen(eq=False)
class ZeFunction(Declaration):
    role: Role
    needs: Needs
    c_arguments: CArguments
    in_python: bool
    """Whether `Driver` has it. A method's other declarations are its variants in C."""


def _declare(
    role: Role,
    name: str,
    *c_arguments: str | Layout | Descriptor,
    needs: Needs,
    c_only: bool = False,
) -> ZeFunction:
    return ZeFunction(name, role, needs, c_arguments, not c_only)


queries = partial(_declare, Role.QUERY, needs=Needs.NOTHING)
creates = partial(_declare, Role.CREATE, needs=Needs.MEMORY)
destroys = partial(_declare, Role.DESTROY, needs=Needs.NOTHING)
appends = partial(_declare, Role.APPEND, needs=Needs.MEMORY)
acts = partial(_declare, Role.ACT, needs=Needs.DEVICE)
