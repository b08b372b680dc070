"""What only a native program can draw."""

from l0sim.core.findings import Rule

UNSUPPORTED = Rule("SIM-UNSUPPORTED", "warning", "The program calls only what l0sim models")
HOST_FUNCTION_STUCK = Rule("HOST-FUNCTION-STUCK", "error", "A host function returns")
