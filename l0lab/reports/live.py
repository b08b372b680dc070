"""What was alive over time, in words and as small plots."""

from collections.abc import Sequence

from l0lab.reports import svg
from l0lab.results.live import Series, Share
from l0sim import format_bytes, format_ns

_BARS = "_.:-=+*#"
_BARS_IN_A_LINE = 32
_WIDTH, _HEIGHT = 300, 84
_TOP, _BOTTOM = 6, 66
_FILLS = {False: "#9cc3e0", True: "#eeb184"}
_NOUNS = {"usm": "USM block", "pool": "USM pool", "physical_memory": "physical allocation"}


def title_of(series: Series) -> str:
    noun = _NOUNS.get(series.kind, series.kind.replace("_", " "))
    return f"{'bytes in ' * (series.unit == 'bytes')}{noun}s"


def amount_of(series: Series, amount: int) -> str:
    if series.unit == "objects":
        return f"{amount:,}"
    for unit, scale in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if amount >= scale:
            return f"{amount / scale:,.1f}".removesuffix(".0") + f" {unit}"
    return format_bytes(amount)


def share_in_words(series: Series, share: Share) -> str:
    return f"{amount_of(series, share.amount)} made by {share.function} at {share.place}"


def render_piles(live: Sequence[Series]) -> list[str]:
    """Return a block for each kind that piled up. Of memory, the bytes tell more than the count."""
    by_kind = {(each.holder, each.kind): each for each in live if each.piles_up}
    return [_pile(series) for series in by_kind.values()]


def _pile(series: Series) -> str:
    whose = "the program's" if series.holder == "program" else "the driver's"
    peak, left = amount_of(series, series.peak), amount_of(series, series.at_end)
    lines = [
        f"piled up, which is no error: {whose} {title_of(series)}",
        f"[{_bars(series)}]  {peak} at {format_ns(series.peak_at_ns)}, and {left} at the end",
        *(share_in_words(series, share) for share in series.made_by),
    ]
    return "\n  ".join(lines)


def _bars(series: Series) -> str:
    samples = series.samples
    each = -(-len(samples) // _BARS_IN_A_LINE)
    highs = (max(samples[start : start + each]) for start in range(0, len(samples), each))
    return "".join(_BARS[high * (len(_BARS) - 1) // series.peak] for high in highs)


def plot(series: Series) -> str:
    """Return it as SVG. The line at the top is its peak."""
    samples = series.samples
    x, y = svg.scale(0, len(samples), 0, _WIDTH), svg.scale(0, series.peak, _BOTTOM, _TOP)
    steps = "".join(f"V{y(high):.1f}H{x(number + 1):.1f}" for number, high in enumerate(samples))
    parts = [
        svg.line(0, _TOP, _WIDTH, _TOP, svg.GRID),
        f'<path d="M0 {_BOTTOM}{steps}V{_BOTTOM}z" fill="{_FILLS[series.piles_up]}"/>',
        svg.line(0, _BOTTOM, _WIDTH, _BOTTOM, svg.MUTED),
        svg.text(0, _HEIGHT - 4, "0", "start", svg.MUTED),
        svg.text(_WIDTH, _HEIGHT - 4, format_ns(len(samples) * series.step_ns), "end", svg.MUTED),
    ]
    return svg.picture(f"{title_of(series)} over simulated time", _WIDTH, _HEIGHT, parts)
