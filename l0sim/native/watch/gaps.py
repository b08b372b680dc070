"""What the report says when some of the program's own accesses were not seen."""

from l0sim.native.watch.board import PATIENCE_S, Stop

_OWN = "the program's own accesses"
HOT = f"{_OWN} to pages that it touched too often while the device was using them"
RACED = f"{_OWN} to memory on which a loop had already raced"
OPAQUE = f"{_OWN} to pages on which it used an instruction that l0sim cannot follow"
SCATTERED = f"{_OWN} to some pages, as the device was using too many separate ranges"
IMPORTED = f"{_OWN} to memory that it opened through an IPC handle"
PARTLY = "the program's vector reads that only partly overlap what unfinished work writes"
UNRUN = f"{_OWN} under work that had not run when the process ended"
STOPPED = {
    stop: f"{_OWN} in a process {reason}"
    for stop, reason in {
        Stop.SANITIZED: "that is built with a sanitizer",
        Stop.NOT_PRELOADED: "in which l0sim's shim was not preloaded",
        Stop.NO_SECCOMP: "that may not install a seccomp filter",
        Stop.REFUSED: "to which the system refused a mapping",
        Stop.UNANSWERED: f"that l0sim kept waiting for {PATIENCE_S} s, as a long kernel does",
        Stop.MASKED_THREADS: "for which the C library starts threads with all signals blocked",
        Stop.PROTECTED: "that calls mprotect on USM",
        Stop.UNFOLLOWED_CALL: "that makes a system call which l0sim cannot follow",
    }.items()
}
LARGE_COPY = "the program's writes to plain host memory past the first {} of an unfinished copy"
