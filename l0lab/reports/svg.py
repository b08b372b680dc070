"""The pieces that plots are drawn from."""

from collections.abc import Callable, Iterable
from html import escape

from l0lab.reports.xml_text import legal_in_xml

INK, GRID, MUTED = "#1c2430", "#dfe3e8", "#5c6673"
# Each differs in shape too, for readers who cannot tell the colours apart.
_MARKS = (
    (INK, "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0"),
    ("#0072b2", "M-4 -4h8l-4 8z"),
    ("#d55e00", "M-4 4h8l-4-8z"),
    ("#009e73", "M-3.2 -3.2h6.4v6.4h-6.4z"),
    ("#b04f93", "M0 -4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z"),
    ("#8a6d00", "M-4 -4l8 4l-8 4z"),
)


def figure(title: str, width: int, height: int, parts: Iterable[str], *, fits: bool = True) -> str:
    heading = text(12, 22, title, "start", style='font-weight="600" font-size="15"')
    background = box(0, 0, width, height, "#fff")
    return picture(title, width, height, [background, heading, *parts], fits=fits)


def picture(title: str, width: int, height: int, parts: Iterable[str], *, fits: bool = True) -> str:
    """Return a figure with no heading and no background. Unless it `fits`, a browser scrolls it."""
    size = f'viewBox="0 0 {width} {height}"' + ("" if fits else f' width="{width}"')
    return legal_in_xml(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" '
        f'font-family="system-ui, sans-serif" font-size="12.5"><title>{escape(title)}</title>\n'
        + "\n".join([*parts, "</svg>\n"])
    )


def stacked(title: str, width: int, panels: Iterable[tuple[int, Iterable[str]]]) -> str:
    """Return a figure with one panel below another. Each comes with its height."""
    top, parts = 22, []
    for height, drawn in panels:
        parts += [f'<g transform="translate(0 {top})">', *drawn, "</g>"]
        top += height
    return figure(title, width, top, parts)


def colour_of(index: int) -> str:
    """Return the colour of the mark of that number. No two of the first 36 marks are alike."""
    return _MARKS[index % len(_MARKS)][0]


def scale(low: float, high: float, left: int, right: int) -> Callable[[float], float]:
    return lambda value: left + (value - low) / (high - low) * (right - left)


def tick_step(span: float, most_steps: int, least_power: int = 0) -> float:
    """Return the least of 1, 2, 5, 10, 20 and so on that covers `span` in that many steps."""
    steps: Iterable[float] = (n * 10**power for power in range(least_power, 20) for n in (1, 2, 5))
    return next(step for step in steps if step * most_steps >= span)


def mark(index: int, x: float, y: float, tip: str) -> str:
    colour, (_, shape) = colour_of(index), _MARKS[(index + index // len(_MARKS)) % len(_MARKS)]
    place = f'transform="translate({x:.1f} {y:.1f})"'
    return f'<path d="{shape}" {place} fill="{colour}"><title>{escape(tip)}</title></path>'


def text(x: float, y: float, text: str, anchor: str, colour: str = INK, style: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}" {style}>{escape(text)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<path d="M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z" fill="{colour}"/>'


def arrow(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    """Return one that leaves and arrives pointing to the right."""
    bend = (x1 + x2) / 2
    curve = f"M{x1:.1f} {y1:.1f}C{bend:.1f} {y1:.1f} {bend:.1f} {y2:.1f} {x2:.1f} {y2:.1f}"
    return f'<path d="{curve}m-6 -4l6 4l-6 4" fill="none" stroke="{colour}"/>'
