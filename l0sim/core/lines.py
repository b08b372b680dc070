"""The line that a frame is at. Python's own way to find it takes longer the further down it is."""

from bisect import bisect_right
from types import CodeType, FrameType

NEAR_BYTES = 1024
"""Up to this offset into a function's code, `f_lineno` is quick."""
_MOST_TABLES = 64

_tables: dict[int, tuple[CodeType, list[int], list[int]]] = {}
"""By the code's id, as to hash it takes as long. Each keeps its code, and so that id."""


def file_and_line(frame: FrameType) -> tuple[str, int]:
    """Return the file and the line."""
    code = frame.f_code
    if frame.f_lasti <= NEAR_BYTES:
        return code.co_filename, frame.f_lineno
    if id(code) not in _tables:
        if len(_tables) >= _MOST_TABLES:
            _tables.clear()
        ranges = list(code.co_lines())
        _tables[id(code)] = code, [each[0] for each in ranges], [each[2] or 0 for each in ranges]
    _, starts, lines = _tables[id(code)]
    return code.co_filename, lines[bisect_right(starts, frame.f_lasti) - 1]
