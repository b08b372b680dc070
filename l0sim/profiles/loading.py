"""Reading built-in profiles and users' TOML files."""

import os
import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import attrs
import cattrs

from l0sim.core.errors import InputError
from l0sim.core.inputs import read_toml
from l0sim.profiles.schema import MAX_CARDS, Profile

DEFAULT_DEVICE = "pvc"
_BUILT_IN = {
    entry.name.removesuffix(".toml"): entry
    for entry in sorted(files("l0sim.profiles").iterdir(), key=lambda entry: Path(entry.name).stem)
    if entry.name.endswith(".toml")
}
_OTHER_FORMS = "NAME:CARDS", "FILE.toml", "NAME,NAME"
_TYPE_NAMES = {int: "a whole number", str: "a string", bool: "true or false"}

Table = dict[str, Any]


def built_in_profiles() -> list[str]:
    return list(_BUILT_IN)


def load_profile(name: str | Path) -> Profile:
    """Return the built-in profile `name`, or the one in that TOML file.

    `pvc:4` is four cards of `pvc`, and `bmg,lnl` is one of each. Raises `InputError`.
    """
    name = str(name)
    first, *others = map(_kind, card_names(name))
    if not others:
        return first
    profile = attrs.evolve(first, beside=tuple(others))
    if len(profile.each_card) > MAX_CARDS:
        raise InputError(f"device {name!r}: a machine has at most {MAX_CARDS} cards")
    return profile


def card_names(name: str) -> list[str]:
    """Return the parts of a value of `--device`. A file's own name may hold a comma."""
    if "," not in name or os.path.isfile(name) or os.path.isfile(name.rpartition(":")[0]):
        return [name]
    parts = [part.strip() for part in name.split(",")]
    if not all(parts):
        raise InputError(f"device {name!r}: a name is missing. Write it as in bmg,lnl")
    return parts


def _kind(name: str) -> Profile:
    if counted := re.fullmatch(r"(.+):([0-9]{1,9})", name):
        cards = int(counted[2])
        if not 1 <= cards <= MAX_CARDS:
            raise InputError(f"device {name!r}: the number of cards must be 1 to {MAX_CARDS}")
        return attrs.evolve(_kind(counted[1]), cards=cards)
    if name in _BUILT_IN:
        return _built_in(name)
    if not name.endswith(".toml") and not os.path.isfile(name):
        raise InputError.unknown("device", name, [*_BUILT_IN, *_OTHER_FORMS])
    advice = f"Give a TOML file or one of: {', '.join(_BUILT_IN)}"
    return read_toml(name, "device profile", _parse, advice)


@cache
def _built_in(name: str) -> Profile:
    return _parse(_built_in_table(name))


def _built_in_table(name: str) -> Table:
    return tomllib.loads(_BUILT_IN[name].read_text("utf-8"))


def _parse(table: Table) -> Profile:
    if "beside" in table:
        raise ValueError("a file holds one kind of card. Join several as in --device a.toml,lnl")
    try:
        return _converter().structure(_with_base(table), Profile)
    except cattrs.BaseValidationError as error:
        problems = cattrs.transform_error(error, "", _explain)
        raise ValueError("; ".join(re.sub(r" @ \.?$", "", p) for p in problems)) from None


@cache
def _converter() -> cattrs.Converter:
    def exactly(value: object, wanted: type) -> object:
        if type(value) is not wanted:
            raise ValueError(f"expected {_TYPE_NAMES[wanted]}, found {value!r}")
        return value

    def strings(value: object, _: object) -> tuple[object, ...]:
        if not isinstance(value, list):
            raise ValueError(f"expected a list of strings, found {value!r}")
        return tuple(exactly(item, str) for item in value)

    attrs.resolve_types(Profile)
    converter = cattrs.Converter(forbid_extra_keys=True)
    for primitive in _TYPE_NAMES:
        converter.register_structure_hook(primitive, exactly)
    converter.register_structure_hook_func(lambda wanted: wanted == tuple[str, ...], strings)
    return converter


def _explain(error: BaseException, wanted: Any) -> str:
    if isinstance(error, cattrs.ForbiddenExtraKeysError):
        return str(InputError.unknown("key", min(error.extra_fields), attrs.fields_dict(error.cl)))
    if isinstance(error, KeyError):
        return "a key is missing"
    if isinstance(error, ValueError):
        return str(error.args[0])
    if choices := get_args(wanted) if get_origin(wanted) is Literal else None:
        return f"expected {' or '.join(map(repr, choices))}"
    return "expected a table"


def _with_base(table: Table) -> Table:
    version = table.get("format", 1)
    if type(version) is not int or version != 1:
        raise ValueError(f"this release reads only `format = 1`, found {version!r}")
    if "base" not in table:
        if "format" not in table:
            raise ValueError('it needs `format = 1`, and usually a base such as `base = "pvc"`')
        return table
    base = str(table.pop("base"))
    if base not in _BUILT_IN:
        raise InputError.unknown("base", base, _BUILT_IN)
    return _overlay(_with_base(_built_in_table(base)), table)


def _overlay(base: Table, changes: Table) -> Table:
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        base[key] = _overlay(base[key], value) if both_tables else value
    return base
