"""From a test's markers and pytest's options to the runs of that test."""

import itertools
import os
from collections.abc import Collection
from typing import Any, NamedTuple

import pytest
from attrs import evolve

from adapter import Defect
from adapter.common.settings import understood
from adapter.defects import find_defect
from adapter.intel.releases import RELEASES, names_a_build
from l0lab.running.adapter_names import of_the_kind, plain_adapter, python_adapter
from l0lab.running.rulebook import all_rules
from l0lab.running.setup import Setup
from l0sim import InputError

_AXES = ("adapter", "device", "schedule", "pool")
_FIXED = ("env", "defects", "faults", "suppress")
_KEYWORDS = (*_AXES, *_FIXED, "schedules", "expect")


class Variant(NamedTuple):
    label: str
    setup: Setup
    expected: tuple[str, ...] | None = None
    """The rules that must be broken. Empty asks for any error, and None for none."""


def variants_of(node: pytest.Item) -> list[Variant]:
    try:
        return _variants(node)
    except InputError as error:
        pytest.fail(f"{node.nodeid}: {error}", pytrace=False)


def _variants(node: pytest.Item) -> list[Variant]:
    given: dict[str, Any] = {}
    # The closest comes last, so a function's keyword overrides that of its class or module.
    for marker in reversed(list(node.iter_markers("l0sim"))):
        for name in (*map(str, marker.args), *marker.kwargs):
            if marker.args or name not in _KEYWORDS:
                raise InputError.unknown("keyword of the l0sim marker", name, _KEYWORDS)
        given |= marker.kwargs
    option = node.config.getoption
    axes = {
        axis: _listed(given.get(axis)) or option(f"l0sim_{axis}", None) or [None] for axis in _AXES
    }
    if count := given.get("schedules", 0 if "schedule" in given else option("l0sim_schedules")):
        named = [schedule or "timed" for schedule in axes["schedule"]]
        axes["schedule"] = list(dict.fromkeys([*named, *(f"random:{n}" for n in range(count))]))
    fixed = Setup(**{name: given[name] for name in _FIXED if name in given})
    expected = _rules(given.get("expect")) or None
    variants = []
    for values in itertools.product(*axes.values()):
        varying = (v for v, axis in zip(values, axes.values(), strict=True) if len(axis) > 1)
        label = "-".join(getattr(value, "__name__", value) for value in varying)
        variants.append(
            Variant(label, fixed | Setup(**dict(zip(_AXES, values, strict=True))), expected)
        )
    regression = node.get_closest_marker("l0sim_regression")
    return variants if regression is None else _before_and_after(variants, regression)


def _before_and_after(variants: list[Variant], marker: pytest.Mark) -> list[Variant]:
    given = dict(marker.kwargs)
    rules = _rules(given.pop("expect", None))
    if not marker.args and "before" in given and given.keys() <= {"before", "after"}:
        before, after = (_adapter(given.get(side)) for side in ("before", "after"))
        return _across_adapters(variants, before, after, rules)
    if len(named := [*marker.args, *given.values()]) != 1 or given.keys() - {"defect"}:
        raise InputError(
            "l0sim_regression takes before= and after=, each a release, a preset or a build, or "
            "else a defect's name or a Defect; and optionally expect=RULE"
        )
    return _across_a_defect(variants, named[0], rules)


def _across_adapters(
    variants: list[Variant], before: str | None, after: str | None, rules: tuple[str, ...]
) -> list[Variant]:
    """With no `after`, the test's own adapters are that."""
    if before is None or before == after:
        raise InputError("l0sim_regression needs a `before` that is not its `after`")
    pairs: dict[str, Variant] = {}
    for label, setup, expected in variants:
        # The adapter comes first in a label, and a side that names its own has no use for it.
        shared = label.removeprefix(setup.adapter or "").lstrip("-")
        # Each side is the same adapter, or the `after` run would prove nothing.
        later = of_the_kind(after or setup.adapter, plain_adapter(before)) or plain_adapter(before)
        for name, adapter, wanted in (
            (f"{shared}-before", of_the_kind(before, plain_adapter(after)), rules),
            (f"{shared if after else label}-after", later, expected),
        ):
            env = setup.env if names_a_build(adapter) else understood(setup.env)
            side = evolve(setup, adapter=adapter, env=env if names_a_build(before) else setup.env)
            pairs.setdefault(name, Variant(name.lstrip("-"), side, wanted))
    return list(pairs.values())


def _adapter(given: object) -> str | None:
    if isinstance(given, os.PathLike):
        return os.path.abspath(str(given))
    if not isinstance(given, str | None):
        raise InputError(f"l0sim_regression takes an adapter's name or a path, not {given!r}")
    return f"intel:{given}" if given and given.partition(":")[0] in RELEASES else given


def _across_a_defect(
    variants: list[Variant], named: str | Defect, rules: tuple[str, ...]
) -> list[Variant]:
    defect, homes, pairs = Setup(defects=(named,)), find_defect(named).adapters, []
    home = next(iter(homes))
    takers = [v for v in variants if python_adapter(v.setup.adapter or home) in homes]
    for variant in variants:
        label, setup, expected = variant
        setup = Setup(adapter=home) | setup
        # Without a run that has the defect, nothing shows that the test can fail.
        if variant in takers or not takers:
            before = setup if takers else _on_the_model(setup, homes)
            pairs.append(Variant(f"{label}-before".lstrip("-"), before | defect, rules))
        pairs.append(Variant(f"{label}-after".lstrip("-"), setup, expected))
    return pairs


def _on_the_model(setup: Setup, homes: Collection[str]) -> Setup:
    """Return `setup` on a Python adapter that can take the defect, of the same kind if one can."""
    kind = plain_adapter(setup.adapter)
    adapter = kind if kind in homes else next(iter(homes))
    return evolve(setup, adapter=adapter, env=understood(setup.env))


def _rules(expect: object) -> tuple[str, ...]:
    for rule in _listed(expect):
        if rule not in all_rules():
            raise InputError.unknown("rule", str(rule), all_rules())
    return tuple(_listed(expect))


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
