"""What only a search judges."""

from l0lab.running.result import ReportedFinding
from l0sim import Rule

PROGRAM_FAILED = Rule("PROGRAM-FAILED", "error", "An explored program exits with 0")


def failed_program(status: int, at_ns: int) -> ReportedFinding:
    message = f"the program exited with status {status}"
    return ReportedFinding(PROGRAM_FAILED.id, PROGRAM_FAILED.severity, message, [], at_ns, [], 1)
