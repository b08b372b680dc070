"""Who took the references to one handle and who gave them back, and so which of them is left.

A release does not say which reference it returns. The counts decide that where they can.
Otherwise a function, or a pair of lines, that gave back as many as it took is taken to be even.
"""

import ast
import linecache
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress

from attrs import define

from l0sim import Call, Evidence, LogLine, Side, Stack

_MAX_SHOWN = 6


@define(eq=False)
class _Site:
    """The calls of one function from one place."""

    call: Call
    count: int = 0


class References:
    """Only a handle that has been retained needs this. It grows with places, not with calls."""

    def __init__(self, origin: Call) -> None:
        self._origin = origin
        self._taken: dict[Hashable, _Site] = {}
        self._returned: dict[Hashable, _Site] = {}
        self._since_a_release: dict[Hashable, _Site] = {}
        self.take(origin)

    def take(self, call: Call) -> None:
        _count(self._taken, call)
        _count(self._since_a_release, call)

    def give_back(self, call: Call) -> None:
        _count(self._returned, call)
        self._since_a_release.clear()

    def explain(self, handle: object) -> list[Evidence]:
        """Return a finding's lines on the references that are left."""
        taken, returned = _by_line(self._taken.values()), _by_line(self._returned.values())
        given = _total(returned)
        left = _total(taken) - given
        tally = f"Of {_total(taken):,} references to {handle}, {left:,} "
        tally += f"{'was' if left == 1 else 'were'} never released"
        if not given:
            return [f"{tally}:", *self._sides(taken)]
        for alike in (_function_of, _repeats):
            taken, returned = _without_even(taken, returned, alike)
        if len(taken) == 1 or not returned:
            reason = "The others pair off with releases, which leaves:"
            return [f"{tally}. {reason}", *self._sides(taken)]
        lines: list[Evidence] = [
            f"{tally}. Which cannot be told, as a release does not name one. It is among:",
            *self._sides(taken),
            *_sides("released", returned),
        ]
        if latest := _by_line(self._since_a_release.values()):
            lines += ["No release followed these, so they are left:", *self._sides(latest)]
        return lines

    def _sides(self, taken: list[_Site]) -> list[Evidence]:
        made = [site for site in taken if site.call is self._origin]
        return [*_sides("made", made), *_sides("retained", [s for s in taken if s not in made])]


def _count(sites: dict[Hashable, _Site], call: Call) -> None:
    # A log has a new line for each turn of a loop.
    key = call.function, None if isinstance(call.where, LogLine) else call.where
    site = sites.get(key) or sites.setdefault(key, _Site(call))
    site.count += 1


def _total(sites: Iterable[_Site]) -> int:
    return sum(site.count for site in sites)


def _by_line(sites: Iterable[_Site]) -> list[_Site]:
    """Several native stacks may lead to one line."""
    merged: dict[tuple[str, str], _Site] = {}
    for site in sites:
        line = site.call.function, str(site.call.location)
        merged.setdefault(line, _Site(site.call)).count += site.count
    return list(merged.values())


def _without_even(
    taken: list[_Site], returned: list[_Site], alike: Callable[[_Site], Hashable]
) -> tuple[list[_Site], list[_Site]]:
    """Drop each group of sites that took as many as it returned. None is no group."""
    groups = {site: alike(site) for site in (*taken, *returned)}
    balance: defaultdict[Hashable, int] = defaultdict(int)
    for site, group in groups.items():
        balance[group] += site.count if site in taken else -site.count
    uneven = {site for site, group in groups.items() if group is None or balance[group]}
    return [site for site in taken if site in uneven], [site for site in returned if site in uneven]


def _repeats(site: _Site) -> int | None:
    """Lines that ran equally often are likely in one loop. A log does not show lines."""
    return site.count if site.count > 1 and not isinstance(site.call.where, LogLine) else None


def _function_of(site: _Site) -> Hashable:
    """Return what stands for the program's function that made the call, if that is known."""
    place = site.call.location
    if isinstance(place, Stack):
        own = (frame for frame in place.frames if frame.source and frame.source == place.source)
        return next((frame.function for frame in own), None) or None
    if not isinstance(place, LogLine):
        with suppress(SyntaxError, ValueError):
            tree = ast.parse("".join(linecache.getlines(place.file)))
            starts = [
                node.lineno
                for node in ast.walk(tree)
                if isinstance(node, ast.FunctionDef)
                and node.lineno <= place.line <= (node.end_lineno or 0)
            ]
            return (place.file, max(starts)) if starts else None
    return None


def _sides(role: str, sites: list[_Site]) -> Iterator[Evidence]:
    for site in sites[:_MAX_SHOWN]:
        repeats = f", {site.count:,} times" * (site.count > 1)
        onwards = " from there on" * (site.count > 1 and isinstance(site.call.where, LogLine))
        yield Side(role, site.call, sentence=f"  {role} by {site.call.located}{repeats}{onwards}")
    if len(sites) > _MAX_SHOWN:
        yield f"  {role} at {len(sites) - _MAX_SHOWN:,} more lines"
