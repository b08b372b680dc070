"""The marks that people put where they have taken a stretch out of a log.

A program's own output must not pass for one, so a mark with words has only words about a cut.
"""

import re

_DOTS = r"(?:\.{2,}|\.(?: \.){2,}|[\u2026\u22ee\u22ef]+)"
_BARE = re.compile(rf"[\[<({{]? ?{_DOTS} ?[\]>)}}]?|{_DOTS} [^.]+ {_DOTS}|[- ]*8<[- ]*|--")
_DECORATION = re.compile(r"[-\[\]<>(){}=*~.,:\u2026\s]+")
_CUTS = {"snip", "snipped", "cut", "omitted", "elided", "truncated", "trimmed", "redacted"}
_HINTS = {"skipped", "skipping", "removed", "deleted", "repeated", "repeats", "more", "etc", "so"}
_OF_A_LOG = {"line", "lines", "call", "calls", "log", "output"}
_FILLERS = {
    *("a", "and", "brevity", "few", "for", "here", "hundreds", "identical", "lots", "many"),
    *("middle", "of", "on", "rest", "same", "several", "similar", "some", "the", "thousands"),
    *("times", "ur"),
}
_INSIDE_A_CALL = re.compile(
    r"[\[<](?:\.{3}|\u2026|snip)[\]>]|, (?:\.{3}|\u2026)|(?:\.{3}|\u2026)\s*$", re.IGNORECASE
)
_MAX_CHARS = 400

PIECES_OF_MARKS = (
    *("..", ". .", *"\u2026\u22ee\u22ef]>)", "--", "==", "**", "~~", "8<"),
    *("nip", "NIP", "line", "call", "omit", "truncat", "elid"),
)
"""Text with none of these holds no mark."""


def is_a_mark(text: str) -> bool:
    """Whether a line, less its prefix, is nothing but such a mark."""
    text = text.strip().lstrip("#/| \t")
    if len(text) > _MAX_CHARS or _BARE.fullmatch(text):
        return len(text) <= _MAX_CHARS
    words = {word for word in _DECORATION.split(text.lower()) if word and not word.isdecimal()}
    if not words or words - _CUTS - _HINTS - _OF_A_LOG - _FILLERS:
        return False
    has_dots = "..." in text or "\u2026" in text
    return bool(words & _CUTS) or has_dots + bool(words & _HINTS) + bool(words & _OF_A_LOG) > 1


def has_a_mark(arguments: str) -> bool:
    """Whether some of a call's arguments have given way to such a mark."""
    may_have = "..." in arguments or "\u2026" in arguments or "snip" in arguments
    return may_have and bool(_INSIDE_A_CALL.search(arguments))
