"""Tells the user of a variable whose value means something else to Intel's adapter."""

from collections.abc import Mapping

from adapter.intel.releases import RELEASES, selecting
from adapter.intel.variables import Value, values_in
from l0lab.running.adapter_names import plain_adapter, release_of
from l0lab.running.rules import VARIABLE_MISREAD
from l0sim import Findings


def misread(environment: Mapping[str, str], name: str | None) -> list[tuple[str, Value]]:
    """Return each such value, with a sentence on it. An unknown release passes for the latest."""
    release, adapter = release_of(name), plain_adapter(name)
    # A choice of v1 or v2 by name outranks the variables that select.
    heeded = {key: text for key, text in environment.items() if key not in selecting(adapter)}
    reader = f"Intel's {release or 'adapter'}"
    values = values_in(heeded, release or RELEASES[-1], adapter)
    return [
        (value.explained(reader), value)
        for value in values
        if value.misleads and (release or value.reading)
    ]


def warn_of_misreadings(
    findings: Findings, environment: Mapping[str, str], name: str | None
) -> None:
    for message, value in misread(environment, name):
        advice = filter(None, [value.remedy])
        findings.add(VARIABLE_MISREAD, None, message, *advice, cause=value.name)


def remarks_on(environment: Mapping[str, str], name: str | None) -> list[str]:
    return [f"{message}. {value.remedy}".strip() for message, value in misread(environment, name)]
