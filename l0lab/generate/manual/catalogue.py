"""What `l0sim bugs` shows."""

from collections import Counter

from l0lab.catalogue import entries
from l0lab.catalogue.known import spelt
from l0lab.catalogue.observations import observations
from l0lab.catalogue.risk import Harm, Reach
from l0lab.generate.manual.docstrings import attribute_docs, table
from l0lab.reports.pages import Page, markdown


def page() -> Page:
    page = Page(
        "Known bugs",
        f"The catalogue has {len(entries())} entries. `l0sim bugs NAME` tells of each in full.",
    )
    page.add(
        "Not fixed in any release",
        "The harm is read from the specification, the driver and the adapter, and is "
        "model-labelled. Each workaround cleared the entry's triggers on Intel's binary.",
        _risks(),
    )
    for reach in Reach:
        meaning = attribute_docs(Reach)[reach.name]
        page.add(f"With {reach.value}", meaning, _unfixed(reach), level=3)
    page.add(
        "All entries",
        "*Seen* means that Intel's binary showed the bug on the simulated device. *Inferred* "
        "means that the range comes from upstream's tags and dates. An entry relies on *an "
        "expectation* if no general check can know it, and on *timing* if it needs one order.",
        _all(),
    )
    return page


def _all() -> str:
    rows = []
    for entry in entries().values():
        marks = {"an expectation": entry.needs_expectation, "timing": entry.timing_dependent}
        relies_on = " and ".join(mark for mark, applies in marks.items() if applies)
        rows.append((f"`{entry.name}`", entry.adapter, entry.title, entry.releases, relies_on))
    return table(("Entry", "Adapter", "What goes wrong", "Releases", "Relies on"), rows)


def _unfixed(reach: Reach) -> str:
    lines = []
    for entry in entries().values():
        if (risk := entry.risk) and risk.reach is reach:
            seen = observations()[entry.name]
            needs = "".join(f", and `{name}={value}`" for name, value in seen.variables.items())
            avoided = f" Workaround: `{spelt(seen.workarounds[0])}`." if seen.workarounds else ""
            lines.append(
                f"- `{entry.name}` takes {risk.takes}{needs}. Harm: {risk.harm.value}.{avoided}"
            )
    return "\n".join(lines)


def _risks() -> str:
    counts = Counter((e.risk.harm, e.risk.reach) for e in entries().values() if e.risk)
    rows = [(harm.value, *(str(counts[harm, reach] or "") for reach in Reach)) for harm in Harm]
    rows.append(("all", *(str(sum(counts[harm, reach] for harm in Harm)) for reach in Reach)))
    return markdown([("Harm", *(reach.value for reach in Reach)), *rows], "<" + ">" * len(Reach))
