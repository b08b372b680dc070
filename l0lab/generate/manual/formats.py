"""The files that l0sim writes and reads."""

from l0lab.bench.hardware.families import FAMILIES
from l0lab.bench.pooling.results import Result
from l0lab.generate.manual.docstrings import key_table, own_doc, table
from l0lab.reports.pages import Page
from l0lab.results.finding import KnownBug, ReportedFinding, ReportedSide
from l0lab.results.live import Series
from l0lab.results.run import FORMAT, NOT_REPORTED, Run
from l0lab.running.suppressions import Suppression


def page() -> Page:
    page = Page(
        "File formats",
        f'Every JSON report has `"format": {FORMAT}`, and later releases may add keys. `run`, '
        "`replay` and `exec` give one run. [Each other command](commands.md) says what it gives.",
    )
    page.add("A run", key_table(Run, without={*NOT_REPORTED, "errors"}))
    page.add("A finding", key_table(ReportedFinding))
    page.add("One of its sides", key_table(ReportedSide))
    page.add("A known bug", key_table(KnownBug))
    page.add("A measure in `live`", key_table(Series))
    page.add("A row of `bench pooling`", own_doc(Result), key_table(Result))
    page.add("A suppression", own_doc(Suppression), key_table(Suppression))
    rows = (
        (
            f"`{name}`",
            ", ".join(["none"] * bool(each.direct) + ["v1", "v2"] * bool(each.through_adapter)),
            " ".join(f"`{key}={value.default}`" for key, value in each.parameters.items()),
            each.times,
        )
        for name, each in FAMILIES.items()
    )
    heading = "`benchmark`", "`adapter`", "`parameters`, with their defaults", "What is timed"
    page.add("The cases of `bench hardware`", table(heading, rows))
    return page
