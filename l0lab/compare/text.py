"""Two adapters' driver calls as people read them."""

from collections.abc import Sequence
from itertools import groupby

from l0lab.compare.calls import DriverCall
from l0lab.compare.difference import Comparison
from l0lab.reports.text import verdict
from l0sim import plural

_DIED = "died, and its calls are not known"


def render_comparison(comparison: Comparison, context: int) -> str:
    left, right = (side.run for side in comparison.sides)
    names = f"{left.adapter} and {right.adapter}"
    shared = plural(comparison.shared, "driver call")
    if comparison.same:
        lines = [f"{names} make the same {shared}."]
    else:
        lines = [f"{names} part after {shared}.", "", *_listing(comparison.before(context), " ")]
        for mark, side in zip("-+", comparison.sides, strict=True):
            own = _listing(comparison.after(side, context), mark)
            lines += [
                "",
                f"{mark * 3} {side.run.adapter}",
                *(own or [f"{mark} {'makes no more calls' if side.is_whole else _DIED}"]),
            ]
    lines.append("")
    for side in comparison.sides:
        run = side.run
        rules = ", ".join(dict.fromkeys(finding.rule for finding in run.findings))
        outcome = verdict(run) + f" ({rules})" * bool(rules)
        lines.append(f"{run.adapter}, {run.schedule} schedule: {outcome}")
    return "\n".join(lines)


def _listing(calls: Sequence[DriverCall], mark: str) -> list[str]:
    lines = []
    for (under, location), group in groupby(calls, lambda call: (call.under, call.location)):
        lines += [f"{mark} {under} at {location}", *(f"{mark}     {call.text}" for call in group)]
    return lines
