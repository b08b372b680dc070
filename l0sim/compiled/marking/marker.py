"""Puts marks into one function."""

from collections import defaultdict
from typing import NamedTuple

from l0sim.compiled.marking.editor import Code, Instruction
from l0sim.compiled.marking.roots import Roots
from l0sim.compiled.marking.sites import Site, Survey
from l0sim.compiled.marking.tools import Tools
from l0sim.compiled.marking.uses import Uses
from l0sim.compiled.opcodes import VARIABLES, Op
from l0sim.compiled.worker.layout import PLANE_BYTES, SPARE_ADDRESS, Kind

_UNALIGNED = 2, 1
_STORE_SIZES = 128, 64, 32, 16, 8, 4, 2, 1
_MOST_STORED = 256
_CROSS_DEVICE = 0
_STAND_FIRST = frozenset({Op.PARAMETER, Op.PHI, *VARIABLES})


class Spot(NamedTuple):
    """Where an access leaves its mark."""

    address: int
    """The id of the address in the shadow."""
    mark: int


class Marker:
    def __init__(self, tools: Tools, function: list[Instruction]) -> None:
        self.tools = tools
        self.editor = editor = tools.editor
        self.function = function
        self.roots = Roots(editor, function)
        self.uses = Uses(tools, function, self.roots)
        self.survey = Survey()
        self.position = 0
        """That of the instruction which new code goes before."""
        (self.id,) = (each[2] for each in function if each[0] == Op.FUNCTION)
        self._shifts: dict[int, int] = {}
        self._look_ups: defaultdict[int, Code] = defaultdict(lambda: Code(editor))
        self._marking: defaultdict[int, Code] = defaultdict(lambda: Code(editor))

    @property
    def code(self) -> Code:
        return self._marking[self.position]

    def result(self) -> list[Instruction]:
        whole: list[Instruction] = []
        done = 0
        for position in sorted(self._look_ups.keys() | self._marking.keys()):
            whole += self.function[done:position]
            whole += self._look_ups.get(position, ())
            whole += self._marking.get(position, ())
            done = position
        return whole + self.function[done:]

    def watches(self, pointer: int) -> bool:
        return self.roots.root_of(pointer) is not None

    def miss(self, what: str) -> None:
        self.survey.unseen.add(what)

    def wide(self, value: int) -> int:
        """Return a whole number as one of 64 bits."""
        is_wide = self.roots.type_of(value) == self.editor.integer()
        return value if is_wide else self.code.compute(Op.U_CONVERT, value)

    def spot(self, pointer: int, kind: Kind, scope: int | None = None) -> Spot | None:
        """Return None if it needs no mark. An atomic has the id of its `scope`."""
        if (root := self.roots.root_of(pointer)) is None:
            return None
        opcode, image = self.roots.definition(root)[0], self.editor.image
        if opcode in VARIABLES and root not in image.exports and root not in image.imports:
            self.miss("a variable that has no name outside its module")
        is_traced = opcode in VARIABLES or (
            opcode == Op.PARAMETER and self.id in self.tools.kernels
        )
        address = self.code.compute(Op.PTR_TO_U, pointer)
        return self._spot(address, self._shift_of(root), kind, scope, is_traced)

    def spot_of_a_lane(self, pointers: int, lane: int, kind: Kind) -> Spot:
        """The same for one of a vector of pointers, which are not traced."""
        code, (pointer_type, _) = self.code, self.editor.lanes_of(self.roots.type_of(pointers))
        address = code.compute(Op.PTR_TO_U, code.make(Op.EXTRACT, pointer_type, pointers, lane))
        self.survey.finds_pointers = True
        return self._spot(address, code.compute(Op.CALL, self.tools.routines.shift, address), kind)

    def moved(self, spot: Spot, index: int, step: int) -> Spot:
        """Return the spot that lies `step` bytes on for each of the id `index`."""
        offset = self.code.times(self.wide(index), step)
        return Spot(self.code.compute(Op.ADD, spot.address, offset), spot.mark)

    def only_if(self, spot: Spot, condition: int) -> Spot:
        """Return the spot of a small access that may not happen."""
        spare = self.editor.constant(SPARE_ADDRESS)
        return Spot(self.code.compute(Op.SELECT, condition, spot.address, spare), spot.mark)

    def fill(self, spot: Spot | None, size: int | None, offset: int = 0) -> None:
        """Mark that many bytes. Plain stores of the same width let the compiler vectorize."""
        if spot is None:
            return
        if size is None:
            self.miss("a value of a type whose size is not known")
        elif size > _MOST_STORED:
            self.fill_rows(spot, self.editor.constant(size))
        else:
            for part in _STORE_SIZES:
                while size >= part:
                    kind, marks = self.marks(spot.mark, min(part, 8), max(part // 8, 1))
                    at = self.code.pointer_to(kind, self.code.plus(spot.address, offset))
                    self.code.append([Op.STORE, at, marks, *_UNALIGNED])
                    size, offset = size - part, offset + part

    def fill_rows(self, spot: Spot, width: int, pitch: int = 0, count: int = 0) -> None:
        """All are ids of 64-bit numbers. With no count there is one row."""
        one = self.editor.constant(1)
        self.call(self.tools.routines.rows, spot, width, pitch or one, count or one)

    def call(self, routine: int, spot: Spot, *operands: int) -> None:
        void, mark = self.editor.type(Op.VOID), self.editor.constant(spot.mark)
        self.code.make(Op.CALL, void, routine, spot.address, *operands, mark)

    def marks(self, mark: int, lane_size: int, lanes: int) -> tuple[int, int]:
        """Return the type and the id of a number or a vector that has the mark in every byte."""
        editor = self.editor
        kind = editor.integer(lane_size)
        value = editor.constant(int.from_bytes(bytes([mark]) * lane_size, "little"), lane_size)
        if lanes > 1:
            kind = editor.type(Op.VECTOR, kind, lanes)
            value = editor.value(Op.CONSTANT_COMPOSITE, kind, *[value] * lanes)
        return kind, value

    def _spot(
        self, address: int, shift: int, kind: Kind, scope: int | None = None, traced: bool = False
    ) -> Spot:
        may_join = scope is not None and self.editor.number_in(scope) in (_CROSS_DEVICE, None)
        line = self.tools.lines.current()
        # A function of a header takes its caller's line, which is found later.
        owner = self.id if self.tools.lines.sets and line is None else None
        mark = self.tools.marks.of((line, owner, may_join, traced))
        self.survey.sites.add(Site(int(kind), mark, line, may_join, traced))
        code = self.code
        return Spot(code.compute(Op.ADD, address, code.plus(shift, kind * PLANE_BYTES)), mark)

    def _shift_of(self, root: int) -> int:
        """It is looked up once, as soon as the root is there."""
        if root not in self._shifts:
            position = self.roots.positions.get(root, self.roots.positions[self.id]) + 1
            while self._stands_first(self.function[position]):
                position += 1
            code = self._look_ups[position]
            address = code.compute(Op.PTR_TO_U, root)
            self._shifts[root] = code.compute(Op.CALL, self.tools.routines.shift, address)
        return self._shifts[root]

    def _stands_first(self, instruction: Instruction) -> bool:
        return instruction[0] in _STAND_FIRST or self.tools.lines.tells_of_lines(instruction)
