"""An API's functions, each declared once: by a decorator on the method that does its work.

Nothing registers itself. An API names its parts, `declared_by` reads their methods, and
`add_methods` gives the facade one for each. `make generate` writes the facade's stub.
"""

from collections.abc import Callable, Iterable
from functools import update_wrapper
from typing import Any, Generic, TypeVar

from attrs import frozen

F = TypeVar("F", bound=Callable[..., Any])
D = TypeVar("D", bound="Declaration")


@frozen(eq=False)
class Declaration:
    """What an API knows of a function beyond its method's signature. Use it as a decorator."""

    name: str
    """The real one, as in C."""

    def __call__(self, method: F) -> F:
        vars(method).setdefault("declarations", []).append(self)
        return method


@frozen(eq=False)
class Declared(Generic[D]):
    declaration: D
    part: type
    method: Callable[..., Any]
    """Unbound: its first argument is an instance of `part`."""


def declared_by(parts: Iterable[type], kind: type[D]) -> dict[str, Declared[D]]:
    """Return the functions that the methods of `parts` declare, by their real names."""
    functions: dict[str, Declared[D]] = {}
    for part in parts:
        for method in vars(part).values():
            for declaration in getattr(method, "declarations", ()):
                if isinstance(declaration, kind):
                    if declaration.name in functions:
                        raise TypeError(f"{declaration.name} is declared twice")
                    functions[declaration.name] = Declared(declaration, part, method)
    return functions


def add_methods(
    facade: type,
    functions: Iterable[Declared[D]],
    entered: Callable[[Declared[D]], Callable[..., Any]],
) -> None:
    """Give `facade` the method that `entered` makes of each function, under the part's name."""
    for function in functions:
        method = update_wrapper(entered(function), function.method)
        # Python tunes code to the objects that it meets, so each function gets its own copy.
        method.__code__ = method.__code__.replace()  # type: ignore[attr-defined]
        method.__qualname__ = f"{facade.__name__}.{method.__name__}"
        setattr(facade, method.__name__, method)
