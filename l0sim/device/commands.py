"""Commands, the streams that they run in, and the flags that they wait on and set."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from attrs import define, evolve, field

from l0sim.core.calls import Call
from l0sim.core.findings import Side
from l0sim.core.scheduler import Tenant
from l0sim.device.engines import Engine
from l0sim.device.intents import Intent
from l0sim.device.memory import Access
from l0sim.device.ordering import Chain, Node, Unseen
from l0sim.device.topology import Device
from l0sim.profiles.schema import Timer
from l0sim.spec.types import KernelTimestamp

if TYPE_CHECKING:
    from l0sim.device.objects import CommandList, Event, Handle

_NO_STAMPS = KernelTimestamp(0, 1)  # The driver has marks of the event's state in their place.


@define(eq=False)
class Flag:
    """A word that the device polls: an event's slot, a counter's value or a fence's tag."""

    owner: object
    is_set: bool = False
    source: "Command | None" = None
    """The command that set it. None if the host did."""
    set_at: int = 0
    """The host's step when it was set."""
    pending_resets: int = 0
    setters: dict["Command", None] = field(factory=dict)
    """Submitted commands that have yet to set it, oldest first."""
    waiters: list[Callable[[], None]] = field(factory=list)
    users: Unseen["Point"] = field(factory=Unseen)
    """The signals, waits and resets that the host has not seen pass."""
    span_ns: tuple[int, int] = (0, 0)
    """When its last signaller ran."""
    timer: Timer | None = None
    """The timer that measured that. None while it has no timestamps."""
    cleared_by: Call | None = None
    failed_polls: int = 0
    awaited: bool = False
    """Whether a command has been told to wait for it since the host last reset it."""

    @property
    def stamps(self) -> KernelTimestamp:
        return KernelTimestamp.of(self.span_ns, self.timer) if self.timer else _NO_STAMPS


@define(eq=False, repr=False)
class Op:
    """What an append records. Each execution of it is a `Command`."""

    kind: str
    cost_ns: int
    is_work: bool = False
    """A copy, fill, kernel or host function. The rest only order, signal or hint."""
    on_host: bool = False
    """A host function. Other work may overlap later commands; all else holds them back."""
    after_all: bool = False
    """Starts once all earlier commands of its stream have ended."""
    skips_gap: bool = False
    """Starts the moment that what it depends on has ended."""
    on_cpu: bool = False
    """A copy that the driver does itself. It keeps its place in the list, but needs no engine."""
    engine: Engine | None = None
    """Where it runs, if not on its list's engine."""
    waits_on_pool: bool = False
    """Whether it waits for an event's slot, which is slower than waiting for a counter."""
    effect: Callable[[], object] | None = None
    accesses: Sequence[Access] = ()
    """Those that are known at the append."""
    late_effect: Callable[["Command"], None] | None = None
    """In place of `effect`, one that has more accesses, and tells `Executor.touch` as it runs."""
    call: Call = field(init=False)
    home: "CommandList | None" = None
    handles: Sequence["Handle"] = ()
    """The events and the kernel that must be alive when it is submitted."""
    signal_event: "Event | None" = None
    signal: Flag | None = None
    rearms_signal: bool = False
    is_stamped: bool = False
    """Whether its signal takes timestamps."""
    waits: Sequence[Flag] = ()
    resets: Flag | None = None
    latest: "Command | None" = None
    """Its last execution. Checks ask for it after that has ended, so the two stay a cycle."""
    intent: Intent | None = None
    """That of its call or, if `call` only recorded it, of the latest call to run it."""
    recorded: Intent | None = None
    """Its place among the work that was recorded with it."""

    def __repr__(self) -> str:
        return f"the {self.kind}" + (f" in {self.home}" if self.home else "")

    def copy_for(self, call: Call) -> "Op":
        """Return an op that does the same, as part of `call`, and has never run."""
        op = evolve(self, latest=None, intent=None, recorded=None)
        op.call = call
        return op

    @property
    def origin(self) -> Side:
        return Side("appended", self.call)

    def retire(self) -> None:
        """It has run for the last time. Its waits would keep all earlier commands alive."""
        self.effect = self.late_effect = None
        self.waits = ()

    @property
    def ordered_before_host(self) -> bool:
        """Whether the host has waited for something that its latest execution precedes."""
        command = self.latest
        return command is not None and command.seen and command.ended

    def why_unordered(self) -> str:
        """Return a sentence on where this op stands, if it is not ordered before the host."""
        command = self.latest
        if command is None and self.home and self.home.stream:
            return f"The {self.kind} was captured from {self.home}, so it runs only in a replay."
        if command is None:
            state = "closed but" if self.home and self.home.closed else "still open and"
            return f"The {self.kind} is in {self.home}, which is {state} was never submitted."
        if command.seen and not command.ended:
            return f"{self._sentence_start} was lost with the device."
        if command.ended and self.on_cpu:
            luck = "had ended by luck: the driver does not always leave such a copy to the CPU"
            return f"{self._sentence_start} {luck}."
        if command.ended:
            luck = "had ended by luck: nothing that the host waited for is ordered after it"
            return f"{self._sentence_start} {luck}."
        return f"{self._sentence_start} {'is running' if command.started else 'has yet to start'}."

    @property
    def _sentence_start(self) -> str:
        return "T" + repr(self)[1:]


@define(eq=False, repr=False)
class HostStep(Node):
    """A read or write by a thread of the program."""

    function: str
    call: Call


@define(eq=False, repr=False)
class Point(Node):
    """A node that belongs to an op: its end, or the moment at which its waits have passed."""

    op: Op


@define(eq=False, repr=False)
class Command(Point):
    """One execution of an op. As a node, it stands for the command's end."""

    stream: "Stream"
    position: int
    submitted_ns: int
    start_ns: int = 0
    least_stamp_ns: int = 0
    """The latest end that was stamped before it started."""
    entry: Point | None = None
    """Where its waits are passed, if later commands follow that but not its end."""
    waits_passed: int = 0
    started: bool = False
    ended: bool = False
    ending: Flag | None = None

    @property
    def asked(self) -> Intent | None:
        return self.intent or self.op.intent

    @property
    def call(self) -> Call:
        """The call that asked for this execution."""
        intent = self.asked
        return intent.call if intent else self.op.call

    def follows_within_call(self, other: Node) -> bool:
        ours, theirs = self.op.recorded, other.op.recorded if isinstance(other, Command) else None
        return not (ours and theirs) or ours is theirs or ours.follows(theirs)

    def ending_flag(self) -> Flag:
        """Return a flag that is set when this command, which has not ended, does."""
        if self.ending is None:
            self.ending = Flag(self.op, setters={self: None})
        return self.ending


def after_all_of(commands: Iterable[Command], action: Callable[[], None]) -> None:
    """Call `action` once those commands have ended, which may be now."""
    pending = list(commands)

    def go_on() -> None:
        while pending and pending[-1].ended:
            pending.pop()
        if pending:
            pending[-1].ending_flag().waiters.append(go_on)
        else:
            action()

    go_on()


@define(eq=False, repr=False)
class Stream:
    """The commands of one queue or immediate list. They start in order and may end in any."""

    device: Device
    engine: Engine
    tenant: Tenant
    queued: deque[Command] = field(factory=deque)
    running: dict[Command, None] = field(factory=dict)
    holding: Command | None = None
    """The running command that later ones may not overlap."""
    last_waiter: Command | None = None
    """The latest command that waits for a flag."""
    stalled_on: Flag | None = None
    gate: Node | None = None
    """What the next command is ordered after, barriers aside."""
    tail: Unseen[Command] = field(factory=Unseen)
    """The commands that no later one is known to follow."""
    gates: Chain = field(factory=Chain)
    barriers: Chain = field(factory=Chain)
    unplaced: int = 0
    submitted: int = 0
    last_start_ns: int = 0

    def blocker(self) -> Command | Flag | None:
        """Return what keeps the first queued command from starting."""
        return self.stalled_on or self.holding or next(iter(self.running), None)
