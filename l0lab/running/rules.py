"""What a scenario or a log can get wrong, beyond the rules of the two APIs."""

from l0sim import Rule

EXPECTATION = Rule("SCENARIO-EXPECTATION", "error", "What a scenario expects or asserts holds")
CALL_FAILED = Rule(
    "SCENARIO-CALL-FAILED", "error", "A scenario catches the error that a call gives"
)
RESULT_DIFFERS = Rule("REPLAY-RESULT-DIFFERS", "warning", "A replayed call gives its logged result")
