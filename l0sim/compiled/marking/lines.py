"""Follows a module's debug information, to tell the user's own line at each instruction."""

import os
import re

from l0sim.compiled.marking.editor import Editor, Instruction
from l0sim.compiled.opcodes import Op
from l0sim.core.authorship import is_library_header
from l0sim.core.places import Location

_FUNCTION, _BLOCK, _DISCRIMINATOR, _SCOPE, _NO_SCOPE, _INLINED_AT = range(20, 26)
_SOURCE, _LINE, _NO_LINE = 35, 103, 104
_OF_LINES = frozenset({Op.LINE, Op.NO_LINE, Op.LABEL})
_SOURCE_OPERAND = {_FUNCTION: 2, _BLOCK: 0, _DISCRIMINATOR: 0}


class Lines:
    """It reads OpLine, OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.sets = {
            number: name.startswith(b"NonSemantic.")
            for number, name in editor.texts.items()
            if re.fullmatch(rb"(NonSemantic\.Shader|OpenCL)\.DebugInfo\.\d+|SPIRV\.debug", name)
        }
        """The sets of debug instructions, and whether each gives its numbers as constants."""
        self._file = self._line = self._inlined_at = 0

    def tells_of_lines(self, instruction: Instruction) -> bool:
        """Whether it is for `read`: a debug instruction, or a label, which ends a line."""
        opcode = instruction[0]
        return instruction[3] in self.sets if opcode == Op.EXT_INST else opcode in _OF_LINES

    def read(self, instruction: Instruction) -> None:
        match instruction:
            case [Op.LINE, file, line, *_]:
                self._file, self._line = file, line
            case [Op.EXT_INST, _, _, _, number, *operands]:
                if number == _LINE:
                    self._file, self._line = operands[0], self._editor.number_in(operands[1]) or 0
                elif number == _NO_LINE:
                    self._line = 0
                elif number in (_SCOPE, _NO_SCOPE):
                    self._inlined_at = operands[1] if len(operands) > 1 else 0
            case [Op.NO_LINE]:
                self._line = 0
            case _:
                self._line = self._inlined_at = 0

    def current(self) -> Location | None:
        """Return the innermost line outside libraries' headers, through inlined calls."""
        file, line, inlined_at = self._file, self._line, self._inlined_at
        for _ in self._editor.values:  # A malformed module may go round in a circle.
            if (path := self._path_of(file)) and not is_library_header(path):
                return Location(path, line) if line else None
            if (call := self._debug(inlined_at)) is None or call[4] != _INLINED_AT:
                break
            has_a_column = self._debug(call[6]) is None  # Only version 200 has.
            line, (file, inlined_at, *_) = call[5], (*call[6 + has_a_column :], 0)
            if self.sets[call[3]]:
                line = self._editor.number_in(line) or 0
        return None

    def _debug(self, number: int) -> Instruction | None:
        found = self._editor.values.get(number)
        return found if found and found[0] == Op.EXT_INST and found[3] in self.sets else None

    def _path_of(self, number: int) -> str:
        """It is a scope, a source or a string."""
        if (scope := self._debug(number)) and scope[4] in _SOURCE_OPERAND:
            number = scope[5 + _SOURCE_OPERAND[scope[4]]]
        if (source := self._debug(number)) and source[4] == _SOURCE:
            number = source[5]
        path = self._editor.texts.get(number, b"").decode(errors="replace")
        return path and os.path.normpath(path)
