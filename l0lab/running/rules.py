"""What a scenario, a log or a program can get wrong, beyond the rules of the two APIs."""

from l0sim import Rule

# A generated program is valid by construction.
WRONG_BYTES = Rule(
    "PROGRAM-WRONG-BYTES",
    "error",
    "A generated program reads what it would in order",
    blame="adapter",
)

# These blame nobody: they see only a symptom, which a wrong program and a wrong adapter give alike.
EXPECTATION = Rule("SCENARIO-EXPECTATION", "error", "What a scenario expects or asserts holds")
CALL_FAILED = Rule(
    "SCENARIO-CALL-FAILED", "error", "A scenario catches the error that a call gives"
)
VARIABLE_MISREAD = Rule(
    "SETUP-VARIABLE-MISREAD",
    "warning",
    "A variable's value means to Intel's release what it seems to mean",
)
RESULT_DIFFERS = Rule("REPLAY-RESULT-DIFFERS", "warning", "A replayed call gives its logged result")
PROGRAM_CRASHED = Rule(
    "PROGRAM-CRASHED",
    "error",
    "A native program does not crash",
    limit="Touching device memory from the host crashes, as on a GPU. A bad instruction in the "
    "user's own code is blamed on the program, and an abort is not.",
)
PROGRAM_FAILED = Rule("PROGRAM-FAILED", "error", "An explored program exits with 0")
