"""What only a native program can draw."""

from l0sim.core.findings import Rule

UNSUPPORTED = Rule(
    "SIM-UNSUPPORTED",
    "warning",
    "The program calls only what l0sim models",
    limit="The call gives UNSUPPORTED_FEATURE.",
)
HOST_FUNCTION_STUCK = Rule(
    "HOST-FUNCTION-STUCK",
    "error",
    "A host function returns",
    limit="It gets `--grace`, but at least 5 s, and up to 60 times that while it computes.",
)
SANITIZER_MEMORY = Rule(
    "SANITIZER-MEMORY", "error", "Code that is built with AddressSanitizer draws no report"
)
SANITIZER_THREAD = Rule(
    "SANITIZER-THREAD",
    "error",
    "Code that is built with ThreadSanitizer draws no report",
    limit="It sees a race only between UR calls that overlap in time, as what l0sim does between "
    "calls orders them.",
)
