"""The functions that are added to a module, for marks that take a look-up or a loop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

from l0sim.compiled.marking.editor import Code, Editor
from l0sim.compiled.opcodes import Op, Storage
from l0sim.compiled.worker import layout
from l0sim.compiled.worker.layout import Word

_INLINE = 1
_ALIGNED = 2


class Routines:
    """Each is added on first use. All parameters are 64-bit numbers."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.code = Code(editor)
        self._label = 0

    @cached_property
    def shift(self) -> int:
        """From a pointer's address to the shift of all that is computed from it. No branch."""
        editor, code = self._editor, self.code
        function, (pointer,) = self._begin(editor.integer(), 1)
        # As constant memory, the table is read once for all the work-items of a group.
        word_pointer = editor.pointer(editor.integer(), Storage.CONSTANT)
        table = code.make(Op.U_TO_PTR, word_pointer, editor.constant(layout.TABLE_ADDRESS))

        def read(index: int) -> int:
            at = code.make(Op.PTR_ACCESS_CHAIN, word_pointer, table, index)
            return code.compute(Op.LOAD, at, _ALIGNED, 8)

        def word(number: int) -> int:
            return read(editor.constant(number))

        high_bits = code.compute(Op.AND, pointer, editor.constant(-layout.SINK_BYTES))
        shift = code.compute(Op.SUBTRACT, word(Word.SINK_ADDRESS), high_bits)
        for first in (Word.VARIABLES, Word.USM):
            offset = code.compute(Op.SUBTRACT, pointer, word(first))
            is_within = code.test(Op.LESS, offset, word(first + 1))
            shift = code.compute(Op.SELECT, is_within, word(first + 2), shift)
        product = code.compute(Op.MULTIPLY, pointer, word(Word.MULTIPLIER))
        slot = code.compute(Op.SHIFT_RIGHT, product, editor.constant(64 - layout.SLOT_BITS))
        index = code.plus(code.times(slot, 2), Word.SLOTS)
        has_a_window = code.test(Op.EQUAL, read(index), pointer)
        shift = code.compute(Op.SELECT, has_a_window, read(code.plus(index, 1)), shift)
        code += [[Op.RETURN_VALUE, shift], [Op.FUNCTION_END]]
        return function

    @cached_property
    def rows(self) -> int:
        """Takes the first address in the shadow, a width, a pitch, a count of rows and a mark."""
        code = self.code
        function, (start, width, pitch, count, mark) = self._begin(self._editor.type(Op.VOID), 5)
        with self._counting(lambda row: code.test(Op.LESS, row, count)) as row:
            first = code.compute(Op.ADD, start, code.compute(Op.MULTIPLY, row, pitch))
            with self._counting(lambda column: code.test(Op.LESS, column, width)) as column:
                self._store_byte(first, column, mark)
        code += [[Op.RETURN], [Op.FUNCTION_END]]
        return function

    @cached_property
    def text(self) -> int:
        """Takes the address in the shadow, that of a C string, a limit on its size and a mark."""
        editor, code = self._editor, self.code
        function, (start, text, limit, mark) = self._begin(editor.type(Op.VOID), 4)
        done = editor.new_id()
        with self._counting(lambda index: code.test(Op.LESS, index, limit)) as index:
            self._store_byte(start, index, mark)
            byte = editor.integer(1)
            at = code.pointer_to(byte, code.compute(Op.ADD, text, index))
            is_last = code.test(Op.EQUAL, code.make(Op.LOAD, byte, at), editor.constant(0, 1))
            code.append([Op.BRANCH_IF, is_last, done, more := editor.new_id()])
            self._enter(more)
        code += [[Op.RETURN], [Op.LABEL, done], [Op.RETURN], [Op.FUNCTION_END]]
        return function

    def _begin(self, result: int, count: int) -> tuple[int, list[int]]:
        editor, code = self._editor, self.code
        signature = editor.type(Op.FUNCTION_TYPE, result, *[editor.integer()] * count)
        function = code.make(Op.FUNCTION, result, _INLINE, signature)
        parameters = [code.compute(Op.PARAMETER) for _ in range(count)]
        self._enter(editor.new_id())
        return function, parameters

    def _enter(self, label: int) -> None:
        self.code.append([Op.LABEL, label])
        self._label = label

    @contextmanager
    def _counting(self, goes_on: Callable[[int], int]) -> Iterator[int]:
        """Make the block's instructions the body of a loop, and yield its counter."""
        editor, code, before = self._editor, self.code, self._label
        head, body, after = (editor.new_id() for _ in range(3))
        code.append([Op.BRANCH, head])
        self._enter(head)
        counter = code.compute(Op.PHI, editor.constant(0), before)
        phi = code[-1]
        code.append([Op.BRANCH_IF, goes_on(counter), body, after])
        self._enter(body)
        yield counter
        phi += code.plus(counter, 1), self._label
        code.append([Op.BRANCH, head])
        self._enter(after)

    def _store_byte(self, start: int, index: int, mark: int) -> None:
        code, byte = self.code, self._editor.integer(1)
        first = code.pointer_to(byte, start)
        at = code.make(Op.PTR_ACCESS_CHAIN, self._editor.pointer(byte), first, index)
        code.append([Op.STORE, at, code.make(Op.U_CONVERT, byte, mark)])
