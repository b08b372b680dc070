"""Turns a block of statements that repeats, with fresh names each time, into a loop."""

import re
from collections import Counter

from attrs import evolve

from l0lab.programs.lines import Line, parse
from l0lab.programs.periods import stretches

_MAX_PERIOD = 24


def fold(lines: list[Line]) -> list[Line]:
    mentions = Counter(name for line in lines for name in line.defines | line.uses)
    shapes = [(line.depth, re.sub(r"\b([a-z_]+)\d+\b", r"\1", line.text)) for line in lines]

    def repeats_at(start: int, period: int) -> int:
        end = start + period
        if shapes[start:end] != shapes[end : end + period]:
            return 1
        pattern = _pattern(lines[start:end], mentions)
        count = 1
        while pattern and _pattern(lines[end : end + period], mentions) == pattern:
            count, end = count + 1, end + period
        return count

    folded: list[Line] = []
    for first_round, repeats in stretches(len(lines), _MAX_PERIOD, repeats_at):
        body = lines[first_round]
        if repeats == 1:
            folded += body
        else:
            folded.append(parse(f"for _ in range({repeats}): pass", body[0].depth)[0])
            folded += [evolve(line, depth=line.depth + 1) for line in body]
    return folded


def _pattern(block: list[Line], mentions: Counter[str]) -> list[str] | None:
    """Return the block with its own names numbered, or None if it cannot be a loop's body."""
    if any(line.opens_block or line.jumps or line.depth != block[0].depth for line in block):
        return None
    own = list(dict.fromkeys(name for line in block for name in sorted(line.defines - {"_"})))
    inside = Counter(name for line in block for name in line.defines | line.uses)
    if not block or any(inside[name] != mentions[name] for name in own):
        return None
    numbers = {name: f"<{index}>" for index, name in enumerate(own)}
    return [
        f"{line.depth} " + re.sub(r"\w+", lambda word: numbers.get(word[0], word[0]), line.text)
        for line in block
    ]
