"""The rules of the UR API."""

from l0sim import Rule

BLOCKING_RETURNED_EARLY = Rule(
    "UR-BLOCKING-RETURNED-EARLY", "error", "A blocking call returns after its work", blame="adapter"
)
WAIT_RETURNED_EARLY = Rule(
    "UR-WAIT-RETURNED-EARLY",
    "error",
    "A wait or finish returns after the work that it covers",
    blame="adapter",
)
COMPLETE_TOO_EARLY = Rule(
    "UR-COMPLETE-TOO-EARLY",
    "error",
    "A query says complete or empty only after the work",
    blame="adapter",
)
USE_AFTER_RELEASE = Rule(
    "UR-USE-AFTER-RELEASE", "error", "A released handle is not used again", blame="program"
)
LEAK = Rule(
    "UR-LEAK",
    "error",
    "Every handle is released and all USM is freed",
    blame="program",
    limit="There is one finding for each root, which lists what it keeps alive. Under `exec`, "
    "leaks are judged only in a process that exits with 0 or runs all its tests, and not "
    "under Python, which need not free what is alive at exit. If a SYCL program calls "
    "`exit`, only its USM is judged. Under SYCL, a handle's blame is unknown, as the "
    "runtime may have lost it.",
)
CONTEXT_KEPT = Rule(
    "UR-CONTEXT-KEPT",
    "warning",
    "A context is released before the program ends",
    blame="runtime",
    limit="SYCL never releases its default context, nor the programs, kernels and queues that it "
    "caches there, with up to two events for each. Any other event, USM or buffer is a "
    "UR-LEAK. What an adapter leaks in such a context shows only as ZE-GROWTH.",
)
QUERY_WRONG = Rule(
    "UR-QUERY-WRONG", "error", "A query answers for the event's own command", blame="adapter"
)
ENDLESS_POLLING = Rule(
    "UR-ENDLESS-POLLING", "error", "A query that is repeated comes to say done", blame="adapter"
)
CRASH = Rule("UR-CRASH", "error", "The adapter does not crash", blame="adapter")
ORDER = Rule(
    "UR-ORDER", "error", "A command follows its wait list and its in-order queue", blame="adapter"
)
BARRIER = Rule(
    "UR-BARRIER",
    "error",
    "A command follows its queue's barrier",
    blame="adapter",
)
RUNS_ONCE = Rule("UR-RUNS-ONCE", "error", "Each command runs exactly once", blame="adapter")
EVENT_RECYCLED = Rule(
    "UR-EVENT-RECYCLED",
    "error",
    "A held event's driver event is not reset, reused or destroyed",
    blame="adapter",
)
CAPTURE = Rule(
    "UR-CAPTURE", "error", "A capturing queue records its commands, and says so", blame="adapter"
)
POOL_IN_USE = Rule(
    "UR-POOL-IN-USE",
    "error",
    "A pool's USM is freed before its last release",
    blame="program",
    limit="Blocks that were allocated in a queue's order are not counted.",
)
NOT_REUSABLE = Rule(
    "UR-EVENT-NOT-REUSABLE",
    "error",
    "A barrier is given only an event from urEventCreateExp to signal",
    blame="program",
)
CALLBACK = Rule(
    "UR-CALLBACK",
    "error",
    "An event's callback is called once, in time",
    blame="adapter",
    limit="Not judged under `exec`. Intel's v1 and v2 refuse callbacks.",
)
