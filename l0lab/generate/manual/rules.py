"""What `l0sim rules` shows."""

from l0lab.examples import examples_as_markdown
from l0lab.generate.manual.docstrings import table
from l0lab.reports.pages import Page
from l0lab.running.rulebook import all_rules


def page() -> Page:
    rules = all_rules().values()
    rows = ((f"[`{r.id}`](#{r.id.lower()})", r.severity, r.summary) for r in rules)
    page = Page(
        "Rules",
        "Each finding names the rule that was broken. Ids are stable across releases. "
        "In an example, a line with `-` is wrong and one with `+` is right.",
        table(("Rule", "Severity", "What it demands"), rows),
    )
    for rule in rules:
        page.add(rule.id, f"{rule.summary}.", rule.limit, examples_as_markdown(rule.id))
    return page
