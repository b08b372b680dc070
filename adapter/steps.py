"""Steps: the functions of an adapter that a defect or a preset may replace.

A step is declared where its behaviour is, and called through the adapter's table:

    @step
    def may_hand_out(last: Event) -> bool:
        return last.for_program

    if steps[may_hand_out](last): ...

`may_hand_out.replaced_by(function)` passes mypy only if `function` has that signature.
"""

import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, TypeVarTuple

from l0sim import InputError

F = TypeVar("F", bound=Callable[..., object])
Arguments = TypeVarTuple("Arguments")
R = TypeVar("R")


class Step(Generic[F]):
    """It cannot be called, so the adapter cannot go round a replacement by mistake."""

    def __init__(self, correct: F) -> None:
        self.correct = correct
        """What the correct adapter does. A replacement may call it."""
        self.name = correct.__name__
        self.module = correct.__module__

    def __repr__(self) -> str:
        return self.name

    def replaced_by(self, function: F) -> "Replacement":
        return Replacement(self, function)


class Replacement(NamedTuple):
    """Make one with `Step.replaced_by`, which is what mypy checks."""

    step: Step[Any]
    function: Callable[..., object]


def step(correct: Callable[[*Arguments], R]) -> Step[Callable[[*Arguments], R]]:
    """Declare a step. Its arguments go by position, so a replacement may name them as it likes."""
    return Step(correct)


class Steps(dict[Step[Any], Any]):
    """The function that one adapter uses for each step. A later replacement wins."""

    if TYPE_CHECKING:
        # At run time the lookup is `dict`'s own, which costs no Python call.
        def __getitem__(self, key: Step[F], /) -> F: ...

    def __missing__(self, key: Step[Any]) -> Any:
        return self.setdefault(key, key.correct)


@cache
def steps_of(adapter: str) -> Sequence[Step[Any]]:
    """Return each step that a defect of `v1` or `v2` can replace, the SYCL layer's included."""
    packages = [import_module(f"adapter.{name}") for name in ("common", adapter, "sycl")]
    return [
        each
        for package in packages
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
        for each in declared_in(import_module(module.name))
    ]


def declared_in(module: ModuleType) -> list[Step[Any]]:
    steps = (value for value in vars(module).values() if isinstance(value, Step))
    return [each for each in steps if each.module == module.__name__]


def combine(changes: Mapping[str, Iterable[Replacement]]) -> list[Replacement]:
    """Return the replacements of all owners. Two of the same step raise `InputError`."""
    owners: dict[Step[Any], str] = {}
    combined = []
    for owner, replacements in changes.items():
        for replacement in replacements:
            replaced = replacement.step
            if owners.setdefault(replaced, owner) != owner:
                raise InputError(f"{owners[replaced]} and {owner} both replace the step {replaced}")
            if inspect.isfunction(replacement.function):
                _require_same_arguments(owner, replacement)
            combined.append(replacement)
    return combined


@cache
def _require_same_arguments(owner: str, replacement: Replacement) -> None:
    """For code that mypy has not seen, whose mistake would surface in the middle of a run."""
    names = list(inspect.signature(replacement.step.correct).parameters)
    try:
        inspect.signature(replacement.function).bind(*names)
    except TypeError:
        change = f"{owner} replaces {replacement.step}"
        raise InputError(f"{change}, so its function must take ({', '.join(names)})") from None
