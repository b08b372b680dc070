"""The built-in profiles, the fields of a profile, and the costs of `pvc`."""

import re
from importlib.resources import files
from typing import Any, get_args

import attrs

from l0lab.generate.manual.docstrings import attribute_docs, own_doc, table
from l0lab.reports.pages import Page, markdown
from l0sim import DEFAULT_DEVICE, Profile, built_in_profiles, load_profile

COST = re.compile(r"(?m)^(\w+) = (\d+)  # (measured|fitted|assumed)( \[\d\])?(?:: (.*))?$")


def page() -> Page:
    page = Page("Devices", "These are the built-in values of `--device`.", _built_in())
    profile = load_profile(DEFAULT_DEVICE)
    page.add("A profile's fields", "Without a `base`, each that has no default is required.")
    page.extend(_fields("At the top", profile))
    for name in "driver", "engines", "launch", "timer":
        page.extend(_fields(f"In `[{name}]`", getattr(profile, name)))
    text = files("l0sim.profiles").joinpath("pvc.toml").read_text("utf-8")
    _, costs, calls = re.split(r"(?m)^\[costs.*", text)
    page.add(
        "Costs",
        own_doc(type(profile.costs)),
        "*Measured* is a published figure for PVC, and *fitted* comes from "
        "[the calibration](calibration.md). On other cards, every cost is *assumed*.",
        _costs("In `[costs]`", costs),
        _costs("In `[costs.call_ns]`", calls),
    )
    page.add(
        "Sources", "\n".join(f"{n}. {s}." for n, s in re.findall(r"(?m)^# \[(\d)\] (.*)", text))
    )
    return page


def _built_in() -> str:
    rows = []
    for name in built_in_profiles():
        card = load_profile(name)
        engines = card.engines
        rows.append(
            (
                f"`{name}`",
                card.name
                + ", integrated" * card.integrated
                + ", no peer access" * (not card.peer_access),
                f"{card.tiles}, {card.hierarchy}" if card.tiles > 1 else "1",
                f"{card.tile_memory_bytes / 2**30:.1f}",
                f"{engines.compute}, {engines.main_copy}, {engines.link_copy}",
            )
        )
    return table(
        ("Name", "Card", "Tiles", "GiB a tile (assumed)", "Compute, main and link copy engines"),
        rows,
    )


def _fields(heading: str, part: Any) -> str:
    kind: type = type(part)
    docs = attribute_docs(kind)
    rows = (
        (f"`{each.name}`", _values(each), _shown(getattr(part, each.name)), docs[each.name])
        for each in attrs.fields(kind)
        if each.name != attrs.fields(Profile).beside.name and not attrs.has(each.type)
    )
    return table((heading, "Values", f"On `{DEFAULT_DEVICE}`", "Meaning"), rows)


def _values(field: "attrs.Attribute[Any]") -> str:
    if field.type is int:
        low, high = (each.bound for each in getattr(field.validator, "_validators", ()))
        values = f"{low} or more" if high == 2**64 else f"{low} to {high:,}"
    elif field.type in (str, bool):
        values = "a string" if field.type is str else "true or false"
    else:
        choices = get_args(field.type)
        values = "strings" if ... in choices else " or ".join(map(_shown, choices))
    if field.default is attrs.NOTHING:
        return values
    return f"{values}; {_shown(field.default) or 'empty'} by default"


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return f"{len(value)} names" * bool(value)
    return (
        str(value).lower()
        if isinstance(value, bool)
        else f"{value:,}"
        if isinstance(value, int)
        else str(value)
    )


def _costs(heading: str, section: str) -> str:
    rows = [
        [f"`{name}`", f"{int(value):,}", mark + source, note[:1].upper() + note[1:]]
        for name, value, mark, source, note in COST.findall(section)
    ]
    return markdown([[heading, "Value", "Mark", "Meaning"], *rows], "<><<")
