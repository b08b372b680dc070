"""The forms in which a command that reports findings can write its report."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from attrs import astuple, frozen

from l0lab.commands.options import json_option, output_path
from l0lab.reports.digest import Digest
from l0lab.running.rulebook import all_rules

_HELP = {
    "junit": "Write the report as JUnit XML, for a CI system.",
    "sarif": "Write the findings as SARIF, for code scanning.",
    "html": "Write the report as one page, to attach to a bug.",
}


@frozen
class Outputs:
    """Each is a path, or `-` for standard output."""

    json: str | None = None
    junit: str | None = None
    sarif: str | None = None
    html: str | None = None

    @property
    def by_option(self) -> dict[str, str | None]:
        return dict(zip(("--json", "--junit", "--sarif", "--html"), astuple(self), strict=True))

    @property
    def take_stdout(self) -> bool:
        return "-" in astuple(self)

    def render(self, digest: Callable[[], Digest]) -> dict[str, str]:
        """Return the contents of each but the JSON, by its path. Most commands want none."""
        if (self.junit, self.sarif, self.html) == (None, None, None):
            return {}
        from l0lab.reports.html import render_html
        from l0lab.reports.junit import render_junit
        from l0lab.reports.sarif import render_sarif

        found, rules = digest(), all_rules()
        forms: list[tuple[str | None, Callable[[], str]]] = [
            (self.junit, lambda: render_junit(found)),
            (self.sarif, lambda: render_sarif(found, rules)),
            (self.html, lambda: render_html(found, rules)),
        ]
        return {path: render() for path, render in forms if path is not None}


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add an option for each form. They arrive as one `outputs`."""

    @wraps(command)
    def with_outputs(json_path: str | None, **arguments: Any) -> None:
        paths = {name: arguments.pop(name) for name in _HELP}
        command(outputs=Outputs(json_path, **paths), **arguments)

    for name, text in reversed(_HELP.items()):
        click.option(f"--{name}", metavar="FILE", callback=output_path, help=text)(with_outputs)
    return json_option(with_outputs)
