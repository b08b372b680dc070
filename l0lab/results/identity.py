"""What stays of a finding when lines move, objects are renumbered and timing changes."""

import re
from typing import NamedTuple

_NUMBERS = re.compile(
    r"[+-]?(?:0x[0-9a-f]+|\d[\d,]*(?:\.\d+)?)(?: (?:bytes?|[KMGT]iB|[num]?s)\b)?(?: more are)?"
)
_BY_LUCK = re.compile(r"was known to have(?= run)|had(?= run)|(?<=\]) (is|and #)(?= still alive)")
_POSITION = re.compile(r"(:\d+|\+0x[0-9a-f]+)$")


class Identity(NamedTuple):
    rule: str
    severity: str
    test: str | None
    message: str

    @classmethod
    def of(cls, rule: str, severity: str, test: str | None, message: str) -> "Identity":
        return cls(rule, severity, test, _BY_LUCK.sub("", _NUMBERS.sub("#", message)))


def file_of(location: str) -> str:
    """Return the source file or the library of a place, as a report prints that."""
    return _POSITION.sub("", location)
