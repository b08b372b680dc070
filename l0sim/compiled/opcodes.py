"""The numbers of the SPIR-V specification that modules are read and rewritten by.

They are plain integers, as a module has millions of instructions and an enum is slow to look up.
"""

from typing import Final


class Op:
    UNDEF: Final = 1
    SOURCE: Final = 3
    STRING: Final = 7
    LINE: Final = 8
    EXT_INST_IMPORT: Final = 11
    EXT_INST: Final = 12
    ENTRY_POINT: Final = 15
    EXECUTION_MODE: Final = 16
    CAPABILITY: Final = 17
    VOID: Final = 19
    BOOL: Final = 20
    INT: Final = 21
    FLOAT: Final = 22
    VECTOR: Final = 23
    ARRAY: Final = 28
    STRUCT: Final = 30
    POINTER: Final = 32
    FUNCTION_TYPE: Final = 33
    FORWARD_POINTER: Final = 39
    CONSTANT: Final = 43
    CONSTANT_COMPOSITE: Final = 44
    CONSTANT_NULL: Final = 46
    SPEC_TRUE: Final = 48
    SPEC_FALSE: Final = 49
    SPEC_CONSTANT: Final = 50
    CONSTANT_EXPRESSION: Final = 52
    FUNCTION: Final = 54
    PARAMETER: Final = 55
    FUNCTION_END: Final = 56
    CALL: Final = 57
    VARIABLE: Final = 59
    LOAD: Final = 61
    STORE: Final = 62
    COPY: Final = 63
    COPY_SIZED: Final = 64
    PTR_ACCESS_CHAIN: Final = 67
    DECORATE: Final = 71
    SHUFFLE: Final = 79
    EXTRACT: Final = 81
    U_CONVERT: Final = 113
    PTR_TO_U: Final = 117
    U_TO_PTR: Final = 120
    BITCAST: Final = 124
    ADD: Final = 128
    SUBTRACT: Final = 130
    MULTIPLY: Final = 132
    NOT: Final = 168
    SELECT: Final = 169
    EQUAL: Final = 170
    LESS: Final = 176
    SHIFT_RIGHT: Final = 194
    AND: Final = 199
    ATOMIC_LOAD: Final = 227
    ATOMIC_STORE: Final = 228
    COMPARE_EXCHANGE: Final = 230
    COMPARE_EXCHANGE_WEAK: Final = 231
    PHI: Final = 245
    LABEL: Final = 248
    BRANCH: Final = 249
    BRANCH_IF: Final = 250
    RETURN: Final = 253
    RETURN_VALUE: Final = 254
    ASYNC_COPY: Final = 259
    NO_LINE: Final = 317
    FLAG_TEST_AND_SET: Final = 318
    FLAG_CLEAR: Final = 319
    UNTYPED_POINTER: Final = 4417
    UNTYPED_VARIABLE: Final = 4418
    UNTYPED_ASYNC_COPY: Final = 4434
    BLOCK_READ: Final = 5575
    BLOCK_WRITE: Final = 5576
    FUNCTION_ADDRESS: Final = 5600
    INDIRECT_CALL: Final = 5601
    ASSEMBLY: Final = 5610
    MASKED_GATHER: Final = 6428
    MASKED_SCATTER: Final = 6429


class Decoration:
    SPEC_ID: Final = 1
    PACKED: Final = 10
    BUILT_IN: Final = 11
    READ_ONLY: Final = 22
    LINKAGE: Final = 41


class Storage:
    CONSTANT: Final = 0
    INPUT: Final = 1
    WORKGROUP: Final = 4
    CROSS_WORKGROUP: Final = 5
    PRIVATE: Final = 6
    FUNCTION: Final = 7


TYPES = frozenset({*range(Op.VOID, Op.FORWARD_POINTER), Op.UNTYPED_POINTER})
VARIABLES = frozenset({Op.VARIABLE, Op.UNTYPED_VARIABLE})
UNCHANGING = Decoration.READ_ONLY, Decoration.BUILT_IN
"""Those of a variable that no kernel writes."""
SOURCE_OPERAND = {
    **dict.fromkeys((65, 66, 67, 70, 83, 121, 122, 123, Op.BITCAST, 5934, 5938), 3),
    **dict.fromkeys((4419, 4420, 4423, 4424), 4),
}
"""For access chains, copies and casts: which word is the pointer that the result comes from."""
