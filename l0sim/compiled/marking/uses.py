"""Finds the loads that a compiler may have widened or hoisted, by what becomes of their values.

It may read what the source does not, where that cannot fault. Only what is used counts as read.
"""

from collections import defaultdict
from functools import cached_property

from l0sim.compiled.marking.editor import Instruction
from l0sim.compiled.marking.roots import Roots
from l0sim.compiled.marking.tools import Tools
from l0sim.compiled.opcodes import Op

_ARITHMETIC = range(109, 206)
_MOST_STEPS = 6
_ID_WORDS = {Op.LOAD: 4, Op.STORE: 3, Op.EXTRACT: 4, Op.SHUFFLE: 5}
"""Where the ids end in the commonest instructions that go on with plain numbers."""


class Uses:
    def __init__(self, tools: Tools, function: list[Instruction], roots: Roots) -> None:
        self._roots = roots
        self._tools = tools
        self._function = function

    def lanes_used(self, vector: int, lanes: int) -> set[int] | None:
        """Return None unless the vector is only ever taken apart."""
        used: set[int] = set()
        for position in self._users[vector]:
            match self._function[position]:
                case [Op.EXTRACT, _, _, source, lane] if source == vector:
                    used.add(lane)
                case [Op.SHUFFLE, _, _, first, second, *chosen] if first == vector != second:
                    used.update(lane for lane in chosen if lane < lanes)
                case [Op.SHUFFLE, _, _, first, second, *chosen] if first != vector == second:
                    before = self._tools.editor.lanes_of(self._roots.type_of(first))[1]
                    used.update(lane - before for lane in chosen if 0 <= lane - before < lanes)
                case _:
                    return None
        return used or None

    def choice_of(self, value: int) -> tuple[int, bool] | None:
        """If it only serves one side of a selection, return where that is, and if it is true's."""
        for _ in range(_MOST_STEPS if self._has_selections else 0):
            if len(users := self._users[value]) != 1:
                break
            user = self._function[users[0]]
            if user[0] == Op.SELECT and user.count(value) == 1 and value in user[4:]:
                return users[0], user[4] == value
            if user[0] not in _ARITHMETIC:
                break
            value = user[2]
        return None

    @cached_property
    def _has_selections(self) -> bool:
        return any(each[0] == Op.SELECT for each in self._function)

    @cached_property
    def _users(self) -> defaultdict[int, list[int]]:
        """A number that is no id may pass for a use, which errs towards the whole load."""
        users: defaultdict[int, list[int]] = defaultdict(list)
        types, is_debug = self._tools.editor.types, self._tools.lines.tells_of_lines
        for position, each in enumerate(self._function):
            if len(each) > 1 and not is_debug(each):
                operands = each[3 if each[1] in types else 1 : _ID_WORDS.get(each[0])]
                for operand in set(operands):
                    users[operand].append(position)
        return users
