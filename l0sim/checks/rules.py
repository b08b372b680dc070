"""The rules of the Level Zero API and of the host."""

from l0sim.core.findings import Rule, Severity


def _rule(name: str, summary: str, severity: Severity = "error", *, limit: str = "") -> Rule:
    return Rule(name, severity, summary, limit=limit)


def _adapters(name: str, summary: str, severity: Severity = "error", *, limit: str = "") -> Rule:
    """Return a rule on what a UR program never handles, so that it is the adapter's to keep."""
    return Rule(name, severity, summary, blame="adapter", limit=limit)


def _pedantic(name: str, summary: str, why: str) -> Rule:
    return _rule(name, summary, "warning", limit=f"Reported only with `--pedantic`: {why}")


HANDLE_STALE = _rule("ZE-HANDLE-STALE", "A destroyed handle is not used or destroyed again")
HANDLE_NULL = _rule("ZE-HANDLE-NULL", "Required handles and pointers are not null")
WAITLIST_NULL = _adapters(
    "ZE-WAITLIST-NULL",
    "A count of events above 0 comes with an array",
    limit="Only a native program can break it, as a Python sequence has no separate count.",
)
FLAGS_UNDEFINED = _rule("ZE-FLAGS-UNDEFINED", "A descriptor holds only defined flags and values")
CONTEXT_MIX = _rule(
    "ZE-CONTEXT-MIX", "A list shares a context with its queue, events, kernels and USM", "warning"
)
CONTEXT_CHILDREN = _rule("ZE-CONTEXT-CHILDREN", "A context outlives its objects")
LEAK = _rule("ZE-LEAK", "Every driver object is destroyed")
GROWTH = _adapters(
    "ZE-GROWTH",
    "Driver objects do not pile up while the program holds no more",
    limit="It takes a few hundred rounds to show. The events that one call makes are a burst, "
    "and no growth by themselves. v2 destroys its events with their context, so one that "
    "it leaks shows only here.",
)

LIST_THREADS = _adapters(
    "ZE-LIST-THREADS",
    "One thread at a time changes a list",
    limit="Found only in a schedule in which the calls overlap, as native locks are invisible.",
)
LIST_FLAGS = _adapters(
    "ZE-LIST-FLAGS", "A list is not both IN_ORDER and RELAXED_ORDERING", "warning"
)
LIST_APPEND_CLOSED = _rule("ZE-LIST-APPEND-CLOSED", "Nothing is appended to a closed list")
LIST_EXEC_OPEN = _adapters("ZE-LIST-EXEC-OPEN", "A list is closed before it is executed")
LIST_EXEC_IMMEDIATE = _adapters("ZE-LIST-EXEC-IMMEDIATE", "Only regular lists are executed")
LIST_EXEC_IN_FLIGHT = _rule("ZE-LIST-EXEC-IN-FLIGHT", "A list is not executed while it runs")
LIST_RESET_IN_USE = _adapters("ZE-LIST-RESET-IN-USE", "A list is not reset while it runs")
LIST_DESTROY_IN_USE = _rule("ZE-LIST-DESTROY-IN-USE", "A list is not destroyed while it runs")
LIST_SYNC_REGULAR = _adapters("ZE-LIST-SYNC-REGULAR", "Calls for immediate lists get one")
LIST_NEVER_SUBMITTED = _adapters("ZE-LIST-NEVER-SUBMITTED", "A list whose signal is awaited is run")
QUEUE_ORDINAL = _adapters("ZE-QUEUE-ORDINAL", "A list runs on a queue of its own ordinal")
QUEUE_RANGE = _rule("ZE-QUEUE-RANGE", "A queue's ordinal and index exist")
QUEUE_DESTROY_IN_USE = _rule("ZE-QUEUE-DESTROY-IN-USE", "A queue outlives its work and fences")
FENCE_QUEUE = _adapters("ZE-FENCE-QUEUE", "A fence is submitted on its own queue")
FENCE_UNSUBMITTED = _adapters("ZE-FENCE-UNSUBMITTED", "A fence is submitted before it is awaited")
FENCE_IN_USE = _adapters("ZE-FENCE-IN-USE", "A fence is not reset or destroyed while its work runs")

POOL_COUNT = _adapters("ZE-POOL-COUNT", "An event pool has at least one slot")
POOL_INDEX_RANGE = _adapters("ZE-POOL-INDEX-RANGE", "An event's index lies inside its pool")
POOL_INDEX_ALIAS = _adapters("ZE-POOL-INDEX-ALIAS", "A slot holds one live event")
POOL_DESTROY_LIVE = _rule("ZE-POOL-DESTROY-LIVE", "A pool outlives its events")
EVENT_DESTROY_IN_USE = _rule("ZE-EVENT-DESTROY-IN-USE", "An event outlives its signals and waits")
EVENT_RESET_IN_USE = _adapters(
    "ZE-EVENT-RESET-IN-USE", "A reset follows the event's signals and waits"
)
EVENT_REUSE_NO_RESET = _adapters(
    "ZE-EVENT-REUSE-NO-RESET", "An event is reset before it is signalled again", "warning"
)
EVENT_WRITE_PENDING = _adapters(
    "ZE-EVENT-WRITE-PENDING",
    "An adapter reuses or resets an event only after the device has written its timestamp",
    limit="The timestamp is taken to lie in the adapter's event, as it does in Intel's v2. A "
    "program's own calls are not judged.",
)
EVENT_NEVER_SIGNALLED = _rule(
    "ZE-EVENT-NEVER-SIGNALLED",
    "Every wait has a signaller",
    limit="A loop that polls may give up by itself. It is ended after 2,000,000 polls in which "
    "nothing changed, or sooner if it has no way out. Under `exec`, another thread first "
    "gets `--grace` to signal: six times that if it sleeps, and as long as it computes.",
)
EVENT_CYCLE = _rule("ZE-EVENT-CYCLE", "Commands do not wait for each other in a circle")
EVENT_DEVICE = _rule(
    "ZE-EVENT-DEVICE",
    "An event is used on the devices of its pool",
    limit="An error only where the device cannot reach the pool's memory. Otherwise reported only "
    "with `--pedantic`, as a warning: v2 waits for the events of other devices.",
)
EVENT_HOST_VISIBLE = _pedantic(
    "ZE-EVENT-HOST-VISIBLE",
    "The host uses only events that are HOST_VISIBLE",
    "the driver makes it work, and v1 relies on that.",
)
EVENT_SCOPE = _pedantic(
    "ZE-EVENT-SCOPE",
    "An event's scopes cover whoever waits for it",
    "v1 uses scope 0 across lists. Caches are not modelled, so data is never stale, and the "
    "scopes of events with no pool are not looked at.",
)
SIGNAL_ORDER = _pedantic(
    "ZE-SIGNAL-ORDER",
    "A signal or reset that must follow earlier work has a barrier or wait before it",
    "the driver supplies that barrier. It is not known whether the order was needed.",
)
TS_EARLY = _pedantic(
    "ZE-TS-EARLY",
    "Timestamps are read after a wait for their event",
    "the driver answers NOT_READY, or waits for a counter-based event's stamps.",
)
TS_NO_FLAG = _rule("ZE-TS-NO-FLAG", "Timestamps are read only from timestamp events")
CB_HOST_RESET = _adapters("ZE-CB-HOST-RESET", "The host does not reset a counter-based event")
CB_HOST_SIGNAL = _adapters("ZE-CB-HOST-SIGNAL", "The host does not signal a counter-based event")
CB_APPEND_RESET = _adapters("ZE-CB-APPEND-RESET", "No list resets a counter-based event")
CB_OUT_OF_ORDER = _adapters("ZE-CB-OUT-OF-ORDER", "Only in-order lists signal counter-based events")
CB_LIST_KIND = _adapters(
    "ZE-CB-LIST-KIND", "A counter-based event's flags allow its signalling list"
)
CB_WAIT_UNBOUND = _pedantic(
    "ZE-CB-WAIT-UNBOUND",
    "A counter-based event's signal is appended before a wait for it",
    "adapters hand out such events as complete ones. If the wait was needed, ZE-MEM-RACE tells.",
)
CB_PEER = _rule(
    "ZE-CB-PEER", "A counter-based event's waiter has peer access to its signaller", "warning"
)
CB_FLAGS = _adapters(
    "ZE-CB-FLAGS", "A counter-based event has at most one of IPC and the stamp flags"
)

MEM_FREE_IN_USE = _rule("ZE-MEM-FREE-IN-USE", "Memory outlives the commands that use it")
MEM_FREE_UNKNOWN = _rule("ZE-MEM-FREE-UNKNOWN", "Only live USM is freed")
MEM_SIZE = _rule("ZE-MEM-SIZE", "An allocation's size is above 0 and within the device's limit")
MEM_ALIGNMENT = _rule("ZE-MEM-ALIGNMENT", "An allocation's alignment is a power of two", "warning")
VIRTUAL_RANGE = _rule(
    "ZE-VIRTUAL-RANGE", "A mapping is whole pages, inside its reservation and its physical memory"
)
VIRTUAL_OVERLAP = _rule("ZE-VIRTUAL-OVERLAP", "An address is unmapped before it is mapped again")
IPC_HANDLE = _rule(
    "ZE-IPC-HANDLE", "An IPC handle is of live USM or of an IPC pool, and only imports are closed"
)
MEM_ACCESS = _rule(
    "ZE-MEM-ACCESS",
    "An access is in bounds, by the host or a device that can reach the memory",
)
MEM_RACE = _rule(
    "ZE-MEM-RACE",
    "Accesses to the same bytes, one of them a write, are ordered",
    limit="Order comes from in-order lists, barriers, host functions, events and the host's "
    "waits, never from timing. Two atomics do not race. The host is one observer, so races "
    "between its threads are not found, nor are those between the work-items of one "
    "kernel. A poll by the adapter that finds work complete orders it for that run. A wait "
    "that is not ordered after an appended reset is found only if it passes first, which "
    "`--schedule lazy` looks for. In a log, a race that an unlogged wait could order is a "
    "warning.",
)
_IN_A_LOG = "In a log, a kernel counts as using each block that it is given a pointer to."
USM_USE_AFTER_FREE = Rule(
    "USM-USE-AFTER-FREE",
    "error",
    "A block of USM is not used after its free",
    blame="program",
    limit="Once its bytes are handed out again, a use that is submitted later counts as the new "
    f"owner's. {_IN_A_LOG}",
)
USM_FREE_IN_USE = Rule(
    "USM-FREE-IN-USE",
    "error",
    "A block of USM is freed only after the commands that use it",
    blame="program",
    limit="SYCL makes that the program's duty, and urUSMFree the adapter's. "
    f"A free in a queue's order must follow them there. {_IN_A_LOG}",
)
USM_DOUBLE_FREE = Rule(
    "USM-DOUBLE-FREE",
    "error",
    "A block of USM is freed once",
    blame="program",
    limit="If its address was handed out again in between, the second free counts as the new "
    "owner's.",
)
USM_INVALID_FREE = Rule(
    "USM-INVALID-FREE", "error", "A free is given the start of a block of USM", blame="program"
)
USM_OUT_OF_BOUNDS = Rule(
    "USM-OUT-OF-BOUNDS",
    "error",
    "An access stays inside its block of USM",
    blame="program",
    limit="One that lies wholly in another live block is found only if it came through a kernel's "
    "argument that is a block's start. That is a warning where the pointer may be an offset one.",
)
USM_UNWRITTEN = Rule(
    "USM-UNWRITTEN",
    "warning",
    "A kernel reads only device memory that something has written",
    blame="program",
    limit="Not reported for bytes that the same kernel writes, for gaps that may be a structure's "
    "padding, or for UR's buffers.",
)
COPY_OVERLAP = _rule("ZE-COPY-OVERLAP", "A copy's source and destination are disjoint")
FILL_PATTERN_MAX = _rule("ZE-FILL-PATTERN-MAX", "A fill's pattern fits its engine")
FILL_SHAPE = _rule("ZE-FILL-SHAPE", "A fill's pattern is a power of two that divides its size")

COOP_COUNT = _rule("ZE-COOP-COUNT", "A cooperative launch has no more groups than can run at once")
COOP_PLAIN = _rule("ZE-COOP-PLAIN", "A kernel that synchronizes its groups launches cooperatively")
LAUNCH_CLUSTER = _rule("ZE-LAUNCH-CLUSTER", "A cluster divides the groups and fits the device")
LAUNCH_MEMORY = _rule("ZE-LAUNCH-MEMORY", "A launch's work-group memory fits the device")

MUTABLE_COMMAND = _adapters(
    "ZE-MUTABLE-COMMAND", "An update changes only what its command was declared to allow"
)
MUTABLE_IN_USE = _adapters("ZE-MUTABLE-IN-USE", "A list is not updated while it runs")
MUTABLE_UNCLOSED = _adapters("ZE-MUTABLE-UNCLOSED", "An updated list is closed before it runs")

GRAPH_BEGIN = _rule(
    "ZE-GRAPH-BEGIN", "A capture begins on an idle asynchronous immediate list, in an empty graph"
)
GRAPH_HOST_SYNC = _rule("ZE-GRAPH-HOST-SYNC", "The host waits for no capturing list or its events")
GRAPH_FORK_KIND = _rule("ZE-GRAPH-FORK-KIND", "Captures fork only to asynchronous immediate lists")
GRAPH_MERGE = _rule("ZE-GRAPH-MERGE", "A capture does not wait for an event of another one")
GRAPH_INTERNAL_EVENT = _rule(
    "ZE-GRAPH-INTERNAL-EVENT", "A captured counter-based event stays inside, unless it is external"
)
GRAPH_UNJOINED = _rule("ZE-GRAPH-UNJOINED", "Every fork is joined, after the last of its work")
GRAPH_END_IDLE = _rule("ZE-GRAPH-END-IDLE", "Only a capturing list ends a capture")
GRAPH_END_FORK = _rule("ZE-GRAPH-END-FORK", "A capture ends on the list that began it")
GRAPH_INSTANTIATE_OPEN = _rule("ZE-GRAPH-INSTANTIATE-OPEN", "Only ended captures are instantiated")
GRAPH_NESTED = _rule("ZE-GRAPH-NESTED", "No graph is replayed inside a capture")
GRAPH_DESTROY_IN_USE = _rule(
    "ZE-GRAPH-DESTROY-IN-USE", "A graph outlives its capture, its instances and their replays"
)

ENGINE_STALLED = _rule("ZE-ENGINE-STALLED", "No wait depends on an engine that a fault has stopped")
HOST_DEADLOCK = _rule(
    "HOST-DEADLOCK",
    "Threads do not wait for each other's locks for ever",
    limit="In native code it is judged by real time: every thread inside UR waits for a lock, "
    "and none has moved for `--grace`, or for 5 s in a scenario.",
)
