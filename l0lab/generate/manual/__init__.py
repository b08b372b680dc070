"""The reference pages of docs/, which come from the code."""

from collections.abc import Callable
from pathlib import Path

from l0lab.generate.manual import (
    catalogue,
    commands,
    devices,
    formats,
    pooling,
    python_api,
    rules,
    variables,
)
from l0lab.reports.pages import Page

REFERENCE = Path(__file__).parents[3] / "docs/reference"
PAGES: dict[str, Callable[[], Page]] = {
    "catalogue.md": catalogue.page,
    "commands.md": commands.page,
    "devices.md": devices.page,
    "formats.md": formats.page,
    "pooling.md": pooling.page,
    "python-api.md": python_api.page,
    "rules.md": rules.page,
    "variables.md": variables.page,
}


def text_of(name: str) -> str:
    return PAGES[name]().render("make generate")
