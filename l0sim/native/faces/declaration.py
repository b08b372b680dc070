"""How a method of a face is declared. Its C arguments are written as a driver function's are."""

from attrs import frozen

from l0sim.core.declarations import Declaration
from l0sim.ze.declaration import CArguments, Descriptor, ZeFunction, queries


@frozen(eq=False)
class ByHand(Declaration):
    c_arguments: CArguments


def converts(name: str, *c_arguments: str | Descriptor) -> ByHand:
    """The method converts for a driver function that is `BY_HAND`, and calls it."""
    return ByHand(name, c_arguments)


def answers(name: str, *c_arguments: str) -> ZeFunction:
    """The method is the whole function, which only C can call and no injected fault can strike."""
    return queries(name, *c_arguments, c_only=True)
