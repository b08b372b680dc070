"""The rules for the Python adapter's own host objects, which no check outside it can see."""

from l0sim import Rule

FREED_WHILE_HELD = Rule(
    "UR-HEAP-FREED-WHILE-HELD",
    "error",
    "The adapter keeps an object while the program holds it",
    blame="adapter",
)
OVER_RELEASED = Rule(
    "UR-HEAP-OVER-RELEASED", "error", "No reference count drops below zero", blame="adapter"
)
USE_AFTER_FREE = Rule(
    "UR-HEAP-USE-AFTER-FREE",
    "error",
    "The adapter does not touch an object that it has destroyed",
    blame="adapter",
    limit="The UR-HEAP rules see only the Python adapters. A C++ build needs AddressSanitizer.",
)
STALE_READ = Rule(
    "UR-HEAP-STALE-READ",
    "error",
    "The adapter does not read what it has freed of an object that lives on",
    blame="adapter",
    limit="On Intel's binary such a read goes unseen, until that memory holds other data.",
)
