"""Traces each pointer of a function back to the one that it was computed from."""

from l0sim.compiled.marking.editor import Editor, Instruction
from l0sim.compiled.opcodes import SOURCE_OPERAND, VARIABLES, Op, Storage

_NEVER_USM = frozenset({None, Storage.INPUT, Storage.WORKGROUP, Storage.PRIVATE, Storage.FUNCTION})
_MOST_MERGED = 256
_NOTHING = [0, 0, 0]


class Roots:
    def __init__(self, editor: Editor, function: list[Instruction]) -> None:
        self._editor = editor
        self._function = function
        types = editor.types
        # Within a function, only an instruction with a result begins with a type.
        self.positions = {
            each[2]: position
            for position, each in enumerate(function)
            if len(each) > 2 and each[1] in types
        }
        self._roots: dict[int, int | None] = {}

    def definition(self, value: int) -> Instruction:
        if value in self.positions:
            return self._function[self.positions[value]]
        found = self._editor.values.get(value, _NOTHING)
        return [found[3], *found[1:3], *found[4:]] if found[0] == Op.CONSTANT_EXPRESSION else found

    def type_of(self, value: int) -> int:
        return self.definition(value)[1]

    def root_of(self, pointer: int) -> int | None:
        """Return None if it cannot point to memory that another command might touch."""
        if self._editor.storage_of(self.type_of(pointer)) in _NEVER_USM:
            return None
        source = self.source_of(pointer)
        if source not in self._roots:
            self._roots[source] = self._merged(source)
        root = self._roots[source]
        # An offset from nothing is the whole address.
        is_null = root and self.definition(root)[0] in (Op.CONSTANT_NULL, Op.UNDEF)
        return pointer if is_null else root

    def source_of(self, pointer: int) -> int:
        """Return what is left of it without offsets and casts."""
        for _ in range(len(self.positions) + _MOST_MERGED):  # Dead code may refer to itself.
            made = self.definition(pointer)
            if made[0] not in SOURCE_OPERAND:
                break
            source = made[SOURCE_OPERAND[made[0]]]
            if self._editor.storage_of(self.type_of(source)) is None:
                break
            pointer = source
        return pointer

    def _merged(self, source: int) -> int | None:
        """Look through choices. One between different roots is a root itself."""
        leaves, met, pending = set(), {source}, [source]
        while pending:
            if len(met) > _MOST_MERGED:
                return source
            made = self.definition(value := pending.pop())
            if made[0] in (Op.PHI, Op.SELECT):
                options = made[3::2] if made[0] == Op.PHI else made[4:6]
                fresh = {self.source_of(option) for option in options} - met
                met |= fresh
                pending += fresh
            else:
                leaves.add(value)
        if all(map(self._is_unshared, leaves)):
            return None
        only = leaves.pop()
        return source if leaves or self.definition(only)[0] == Op.CONSTANT_NULL else only

    def _is_unshared(self, pointer: int) -> bool:
        opcode, kind, *_ = self.definition(pointer)
        storage = self._editor.storage_of(kind)
        if opcode in VARIABLES and (
            storage == Storage.CONSTANT
            or pointer in self._editor.unchanging
            or self._editor.image.imports.get(pointer, b"").startswith(b"__spirv_BuiltIn")
        ):
            return True
        return storage is not None and storage in _NEVER_USM
