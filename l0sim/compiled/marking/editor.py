"""A module taken apart, so that instructions can be looked up and added."""

from array import array
from collections.abc import Iterator, Sequence

from l0sim.compiled.opcodes import TYPES, UNCHANGING, VARIABLES, Op, Storage
from l0sim.compiled.spirv import HEADER_WORDS, Image, text_of

Instruction = list[int]
"""The opcode, without the count of words, and then the operands."""

_BOUND = 3
_INT_64, _INT_16, _INT_8, _VECTOR_16 = 11, 22, 39, 7
_CONSTANTS = range(41, Op.CONSTANT_EXPRESSION + 1)
_MAKE_A_VALUE = frozenset({Op.UNDEF, Op.EXT_INST, Op.FUNCTION_ADDRESS, *_CONSTANTS, *VARIABLES})


class Editor:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.types: dict[int, Instruction] = {}
        self.values: dict[int, Instruction] = {}
        """What defines each of those outside functions. Word 1 is its type."""
        self.texts: dict[int, bytes] = {}
        """Strings, and the names of the sets of extended instructions."""
        self.unchanging: set[int] = set()
        """The variables that are constant, or that stand for a work-item's numbers."""
        self._next_id = image.words[_BOUND]
        self._known: dict[tuple[int, ...], int] = {}
        self._declared, self._functions = array("I"), array("I")
        self._code_start = self._read_declarations()

    def functions(self) -> Iterator[list[Instruction]]:
        """Yield each, with whatever stands between it and the one before."""
        function = []
        for instruction in _instructions(self.image.words, self._code_start):
            function.append(instruction)
            if instruction[0] == Op.FUNCTION_END:
                yield function
                function = []
        self.add_code(function)

    def add_code(self, instructions: Sequence[Instruction]) -> None:
        _encode(instructions, self._functions)

    def result(self) -> bytes:
        """Return the module, with no other functions than those that were added."""
        words = self.image.words
        head = words[:HEADER_WORDS]
        head[_BOUND] = self._next_id
        _encode([[Op.CAPABILITY, each] for each in (_INT_64, _INT_16, _INT_8, _VECTOR_16)], head)
        declarations = words[HEADER_WORDS : self._code_start] + self._declared
        return (head + declarations + self._functions).tobytes()

    def new_id(self) -> int:
        self._next_id += 1
        return self._next_id - 1

    def type(self, opcode: int, *operands: int) -> int:
        """Return that type, which is declared if it is new."""
        if (key := (opcode, *operands)) not in self._known:
            number = self._known[key] = self.new_id()
            self.types[number] = [opcode, number, *operands]
            _encode([self.types[number]], self._declared)
        return self._known[key]

    def integer(self, size: int = 8) -> int:
        return self.type(Op.INT, 8 * size, 0)

    def pointer(self, pointee: int, storage: int = Storage.CROSS_WORKGROUP) -> int:
        return self.type(Op.POINTER, storage, pointee)

    def constant(self, value: int, size: int = 8) -> int:
        words = (value & 0xFFFF_FFFF, value >> 32 & 0xFFFF_FFFF) if size == 8 else (value,)
        return self.value(Op.CONSTANT, self.integer(size), *words)

    def value(self, opcode: int, kind: int, *operands: int) -> int:
        """Return that constant, which is declared if it is new."""
        if (key := (opcode, kind, *operands)) not in self._known:
            number = self._known[key] = self.new_id()
            self.values[number] = [opcode, kind, number, *operands]
            _encode([self.values[number]], self._declared)
        return self._known[key]

    def number_in(self, value: int) -> int | None:
        """Return the number that an id stands for, if that is a constant."""
        match self.values.get(value):
            case [Op.CONSTANT, _, _, low, *high]:
                return low | (high[0] << 32 if high else 0)
            case [Op.CONSTANT_NULL, *_]:
                return 0
        return None

    def storage_of(self, kind: int) -> int | None:
        """Return None unless it is the type of a pointer."""
        declared = self.types.get(kind)
        is_pointer = declared and declared[0] in (Op.POINTER, Op.UNTYPED_POINTER)
        return declared[2] if declared and is_pointer else None

    def lanes_of(self, kind: int) -> tuple[int, int]:
        """Return the type of a vector's parts and their number. Any other type is its own part."""
        declared = self.types.get(kind)
        return (declared[2], declared[3]) if declared and declared[0] == Op.VECTOR else (kind, 1)

    def holds_a_pointer(self, kind: int) -> bool:
        declared = self.types.get(kind, [0])
        if declared[0] in (Op.VECTOR, Op.ARRAY):
            return self.holds_a_pointer(declared[2])
        if declared[0] == Op.STRUCT:
            return any(map(self.holds_a_pointer, declared[2:]))
        return self.storage_of(kind) is not None

    def _read_declarations(self) -> int:
        position = HEADER_WORDS
        for instruction in _instructions(self.image.words, position):
            opcode = instruction[0]
            if opcode == Op.FUNCTION:
                break
            position += len(instruction)
            if opcode in TYPES:
                self.types[instruction[1]] = instruction
                self._known.setdefault((opcode, *instruction[2:]), instruction[1])
            elif opcode in (Op.STRING, Op.EXT_INST_IMPORT):
                self.texts[instruction[1]] = text_of(array("I", instruction[2:]))
            elif opcode == Op.DECORATE:
                if instruction[2] in UNCHANGING:
                    self.unchanging.add(instruction[1])
            elif opcode in _MAKE_A_VALUE:
                self.values[instruction[2]] = instruction
        return position


class Code(list[Instruction]):
    """New instructions. Its arithmetic is that of unsigned 64-bit numbers."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor

    def make(self, opcode: int, kind: int, *operands: int) -> int:
        """Add an instruction with a result of that type, and return the result."""
        self.append([opcode, kind, number := self.editor.new_id(), *operands])
        return number

    def compute(self, opcode: int, *operands: int) -> int:
        return self.make(opcode, self.editor.integer(), *operands)

    def test(self, opcode: int, *operands: int) -> int:
        return self.make(opcode, self.editor.type(Op.BOOL), *operands)

    def plus(self, value: int, number: int) -> int:
        return self.compute(Op.ADD, value, self.editor.constant(number)) if number else value

    def times(self, value: int, number: int) -> int:
        return self.compute(Op.MULTIPLY, value, self.editor.constant(number))

    def pointer_to(self, kind: int, address: int) -> int:
        return self.make(Op.U_TO_PTR, self.editor.pointer(kind), address)


def _instructions(words: "array[int]", position: int) -> Iterator[Instruction]:
    end = len(words)
    while position < end:
        instruction = words[position : (position := position + (words[position] >> 16))].tolist()
        instruction[0] &= 0xFFFF
        yield instruction


def _encode(instructions: Sequence[Instruction], words: "array[int]") -> None:
    for instruction in instructions:
        at = len(words)
        words.extend(instruction)
        words[at] |= len(instruction) << 16
