"""The SYCL programs of the bugs that default settings can meet. `sycl/` has the heart of each."""

import re
from collections.abc import Mapping
from importlib.resources import files

from l0lab.reports.templates import render_template
from l0lab.reproducers.listing import string

_SHOWN_BY = {"buffer-stuck-without-peer-access": "buffer-staged-by-wrong-device"}
"""The entries that another's program meets too."""


def as_sycl(name: str, title: str, variables: Mapping[str, str]) -> str | None:
    """Return the program of that entry, if there is one."""
    heart = files(__package__) / "sycl" / f"{_SHOWN_BY.get(name, name)}.cpp"
    if not heart.is_file():
        return None
    body = heart.read_text("utf-8")
    return render_template(
        __package__,
        "reproducer.cpp.jinja",
        title=title,
        body=body,
        used=set(re.findall(r"\w+", body)),
        variables={string(name): string(value) for name, value in variables.items()},
    )
