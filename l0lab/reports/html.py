"""A digest as one page to attach to a bug."""

from collections.abc import Mapping

from l0lab.reports import live, quotes, text
from l0lab.reports.digest import Digest
from l0lab.reports.templates import render_template
from l0sim import Rule, format_ns


def render_html(digest: Digest, rules: Mapping[str, Rule]) -> str:
    checks = digest.checks
    return render_template(
        "l0lab.reports",
        "report.html.jinja",
        digest=digest,
        failed=[check for check in checks if check.failure],
        skipped=[check for check in checks if check.skipped],
        passed=[check for check in checks if not (check.failure or check.skipped)],
        rules=rules,
        text=text,
        live=live,
        quotes=quotes,
        format_ns=format_ns,
    )
