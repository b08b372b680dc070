"""What a release makes of the variables, and where that is not what their values seem to say."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from attrs import evolve

from adapter.common.settings import (
    Settings,
    Unreadable,
    Variable,
    all_variables,
    as_number,
    read_settings,
    require_known,
    understood,
)
from adapter.intel.readings import Reading, readings_of
from adapter.intel.releases import RELEASES

_NO_MEANING = object()


class Value(NamedTuple):
    """A variable that is set, as one release reads it."""

    variable: Variable
    name: str
    """The spelling that counts."""
    text: str
    reading: Reading | None
    """None if the release does not know the variable."""
    taken_as: str | None
    """What says the same to a plain adapter. None leaves the default."""
    throws: bool

    @property
    def misleads(self) -> bool:
        default = self.variable.default
        seems = self._meaning(as_number(self.text))
        if self.reading is None:
            return bool(seems) != bool(default)
        is_taken = default if self.taken_as is None else self._meaning(self.taken_as)
        # A value that no Python adapter takes may still be read just as it is written.
        is_as_written = self.taken_as == self.text
        return self.throws or not (is_as_written or seems == is_taken is not _NO_MEANING)

    def explained(self, reader: str) -> str:
        """Return what `reader`, a release, makes of it, as a sentence without its full stop."""
        given = f"{self.name}={self.text[:40]!r}"
        if self.reading is None:
            return f"{reader} does not read {self.name}"
        if self.throws and self.reading.at_load:
            return f"{reader} aborts as it loads, because {given} is no number to it"
        if self.throws:
            return f"{reader} fails the calls that read {given}, which is no number to it"
        if self.taken_as is None:
            return f"{reader} ignores {given}"
        return f"{reader} reads {given} as {self.taken_as}"

    @property
    def remedy(self) -> str:
        """How to say what it seems to, or else nothing."""
        if self.reading is None:
            return ""
        meant = as_number(self.text)
        if self._meaning(meant) is _NO_MEANING:
            return f"It takes {self.variable.expected}."
        for text in (meant, "1", "0"):
            other = _read(self.variable, self.name, text, self.reading)
            if self._meaning(text) == self._meaning(meant) and not other.misleads:
                return f"Write {self.name}={text}."
        return "Leave it unset."

    def _meaning(self, text: str) -> object:
        with suppress(ValueError):
            return self.variable.parse(text.strip())
        return _NO_MEANING


def values_in(environment: Mapping[str, str], release: str, adapter: str | None) -> Iterator[Value]:
    """`adapter` is `v1` or `v2`, or None if that is not known."""
    for variable in all_variables():
        name = next((each for each in variable.names if each in environment), None)
        if name and (readings := readings_of(variable.names[0])):
            reading = next((each for each in readings if each.holds_for(release, adapter)), None)
            yield _read(variable, name, str(environment[name]), reading)


def _read(variable: Variable, name: str, text: str, reading: Reading | None) -> Value:
    try:
        taken = reading.read(text) if reading else None
    except ValueError:
        return Value(variable, name, text, reading, None, True)
    taken = int(taken) if isinstance(taken, bool) else taken
    return Value(variable, name, text, reading, None if taken is None else str(taken), False)


def settings_of_preset(environment: Mapping[str, str], release: str, adapter: str) -> Settings:
    """Raises `InputError` for an unknown name, and for a choice that is not modelled."""
    require_known(environment)
    values = list(values_in(environment, release, adapter))
    settings = read_settings(_plainly(values))
    for value in values:
        if value.throws and value.reading and value.reading.at_load:
            return evolve(settings, fatal=Unreadable(value.name))
        if value.throws and value.variable.setting:
            settings = evolve(settings, **{value.variable.setting: Unreadable(value.name)})  # type: ignore[arg-type]
    return settings


def settings_of_binary(environment: Mapping[str, str], release: str | None = None) -> Settings:
    """Return as much as we know of what it makes of them. An unknown release is the latest."""
    values = list(values_in(environment, release or RELEASES[-1], None))
    settings = read_settings(understood(_plainly(values)))
    if release and release.startswith("2025.2."):
        # Its loader takes v2 only when asked to, whatever the device.
        return evolve(settings, loader_v2=bool(settings.loader_v2))
    return settings


def _plainly(values: list[Value]) -> dict[str, str]:
    return {value.name: value.taken_as for value in values if value.taken_as is not None}
