"""How each launch must be built for the CPU, for its kernel to behave as on a GPU.

Each measure makes code several times slower, so only the kernels that could tell get it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from enum import Flag, auto
from typing import NamedTuple

from l0sim.compiled.opcodes import UNCHANGING, Op, Storage
from l0sim.compiled.spirv import EntryPoint, Image

SUB_GROUP_SIZE = 16
"""That of a kernel that names none. A card may also choose 32, which AVX2 runs 10 times slower."""

_USE_A_POINTER = frozenset({55, 61, 65, 66, 67, 70, 117, 121, 124})
_BARRIERS = frozenset({224, 260, 6142, 6143})
_COLLECTIVES = frozenset({259, *range(261, 272), *range(6401, 6409)})
_OF_SUB_GROUPS = frozenset({*range(333, 367), *range(4421, 4433), *range(5571, 5582)})
_SUB_GROUP_SCOPE = 3
_GROUP_VALUES = frozenset({24, 25, 26, 27, 29, 32})
_SUB_GROUP_VALUES = frozenset({*range(36, 42), *range(4416, 4421)})


class Style(NamedTuple):
    packed: bool = False
    """Sub-groups run on across the rows of a group. Else the CPU starts one at each row."""
    lock_step: bool = False
    """No work-item runs ahead of its sub-group, as the optimizer would let it."""


class _Use(Flag):
    NOTHING = 0
    SUB_GROUPS = auto()
    LOCAL_MEMORY = auto()
    BARRIERS = auto()
    GROUP_SIZE = auto()


class Styles:
    """Those of modules that are linked together."""

    def __init__(self, images: Sequence[Image]) -> None:
        self._images = images
        self._own: defaultdict[Hashable, _Use] = defaultdict(lambda: _Use.NOTHING)
        self._refers: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
        self._has_state = False
        for image in images:
            self._read(image)
        self._spread()
        self._uses = {
            entry: self._own[image, entry.function]
            | (_Use.SUB_GROUPS if entry.sub_group_size else _Use.NOTHING)
            for image in images
            for entry in image.entry_points
        }

    def modules(self) -> list[bytes]:
        """Return them, with a size for each kernel that could tell that of its sub-groups."""
        chosen = {entry for entry, uses in self._uses.items() if _Use.SUB_GROUPS in uses}
        return [image.for_the_cpu(SUB_GROUP_SIZE, chosen) for image in self._images]

    def of_variables(self) -> Style:
        """Two builds would each have their own variables, so one has to serve every launch."""
        uses = self._uses.values() if self._has_state else ()
        return Style(any(_Use.SUB_GROUPS in each for each in uses), any(map(_in_lock_step, uses)))

    def of_launch(self, entry: EntryPoint, group_size: Sequence[int]) -> Style:
        if self._has_state:
            return self.of_variables()
        uses, (row, *rows) = self._uses[entry], group_size
        is_ragged = math.prod(rows) > 1 and row % (entry.sub_group_size or SUB_GROUP_SIZE) > 0
        return Style(is_ragged and _Use.SUB_GROUPS in uses, _in_lock_step(uses))

    def has_groups(self, entry: EntryPoint) -> bool:
        """If not, the CPU may cut the range as suits it."""
        return bool(self._uses[entry] or entry.group_size)

    def _read(self, image: Image) -> None:
        own, refers = self._own, self._refers
        for number, name in image.imports.items():
            refers[image, number].add(name)
            if re.search(rb"(?i)sub_?group", name):
                own[name] |= _Use.SUB_GROUPS
            elif re.search(rb"(?i)group|local|barrier", name):
                own[name] |= _Use.GROUP_SIZE
        for number, name in image.exports.items():
            refers[name].add((image, number))
        function: Hashable = None
        sub_group_scopes, unchanging = set(), set()
        for opcode, operands in image.instructions():
            first, second, third = (*operands[:3], 0, 0, 0)[:3]
            if opcode in _USE_A_POINTER:
                refers[function] |= {(image, first), (image, third)}
            elif opcode == Op.STORE:
                refers[function] |= {(image, first), (image, second)}
            elif opcode == Op.CALL:
                refers[function] |= {(image, number) for number in operands}
            elif opcode == Op.FUNCTION:
                function = image, second
            elif opcode in _OF_SUB_GROUPS or opcode == Op.INDIRECT_CALL:
                own[function] |= _Use.SUB_GROUPS
            elif opcode in _BARRIERS:
                own[function] |= _Use.BARRIERS
                if first in sub_group_scopes:
                    own[function] |= _Use.SUB_GROUPS
            elif opcode in _COLLECTIVES:
                own[function] |= _Use.SUB_GROUPS if third in sub_group_scopes else _Use.BARRIERS
            elif opcode == Op.CONSTANT and third == _SUB_GROUP_SCOPE:
                sub_group_scopes.add(second)
            elif opcode == Op.CONSTANT_EXPRESSION:
                refers[image, second] |= {(image, number) for number in operands[3:4]}
            elif opcode == Op.POINTER and second == Storage.WORKGROUP:
                own[image, first] |= _Use.LOCAL_MEMORY
            elif opcode == Op.DECORATE and second in UNCHANGING:
                unchanging.add(first)
                if third in _SUB_GROUP_VALUES:
                    own[image, first] |= _Use.SUB_GROUPS
                elif third in _GROUP_VALUES:
                    own[image, first] |= _Use.GROUP_SIZE
            elif opcode == Op.VARIABLE and third == Storage.WORKGROUP:
                own[image, second] |= _Use.LOCAL_MEMORY
            elif opcode == Op.VARIABLE and third == Storage.CROSS_WORKGROUP:
                self._has_state |= second not in unchanging

    def _spread(self) -> None:
        """Give each function the uses of all that it refers to."""
        users = defaultdict(list)
        for user, things in self._refers.items():
            for thing in things:
                users[thing].append(user)
        changed = [*self._own]
        while changed:
            uses = self._own[thing := changed.pop()]
            for user in users[thing]:
                if uses not in self._own[user]:
                    self._own[user] |= uses
                    changed.append(user)


def _in_lock_step(uses: _Use) -> bool:
    """Whether a sub-group seems to share memory with no barrier, which works on a GPU."""
    return uses & ~_Use.GROUP_SIZE == _Use.SUB_GROUPS | _Use.LOCAL_MEMORY
