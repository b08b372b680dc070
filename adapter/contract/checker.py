"""The one way into the contract checks: what is done before and after a call of each role."""

from collections.abc import Callable
from typing import NamedTuple

from adapter.api.handles import Buffer, CommandBuffer, Event, Queue, UsmPool
from adapter.api.types import UrError
from adapter.contract.callbacks import CallbackCheck
from adapter.contract.capture import CaptureCheck
from adapter.contract.events import EventCheck
from adapter.contract.inventory import Inventory
from adapter.contract.ledger import Ledger
from adapter.contract.ordering import OrderCheck
from adapter.contract.polls import PollCheck
from adapter.contract.pools import PoolCheck
from adapter.contract.promises import PromiseCheck
from adapter.contract.recordings import Recordings
from adapter.contract.records import COMMANDS, Record, Role
from adapter.contract.times import TimesCheck
from adapter.contract.usm import UsmCheck
from adapter.contract.waits import WaitCheck, unfinished_under
from l0sim import Call, Holdings, Machine

Step = Callable[[Record], None]


class Steps(NamedTuple):
    before: tuple[Step, ...] = ()
    """Once the arguments are known, and before the adapter acts."""
    after: tuple[Step, ...] = ()
    """Once it has succeeded, and the ledger has the handle that it made."""
    on_failure: tuple[Step, ...] = ()


class Checker:
    """A caller runs `steps` around each call or, if it only observes that, `begin` and `end`."""

    def __init__(self, machine: Machine, holdings: Holdings) -> None:
        findings = machine.findings
        self.ledger = Ledger(findings, holdings, Inventory(machine), machine.checks)
        self._order = OrderCheck(machine)
        self._events = EventCheck(machine)
        self._times = TimesCheck(findings, self._events)
        self._capture = CaptureCheck(findings)
        self._waits = WaitCheck(findings, self._order.watched)
        self._promises = PromiseCheck(
            machine, self._order, self._events, self._capture, self._waits
        )
        self._recordings = Recordings(machine, self._promises, self._order)
        self._pools = PoolCheck(findings, self.ledger)
        self._usm = UsmCheck(machine, self._follow_buffers)
        self._polls = PollCheck(machine)
        self.callbacks = CallbackCheck(machine, self._promises)
        self._open: dict[Call, None] = {}
        self.ledger.on_last_release = {
            Buffer.kind: (self._promises.lineage.note_end_of_memory,),
            Event.kind: (self._events.forget,),
            Queue.kind: (self._promises.forget, self._capture.forget),
            CommandBuffer.kind: (self._recordings.forget, self._promises.lineage.forget),
            UsmPool.kind: (self._pools.judge_end,),
        }
        self.steps = dict.fromkeys(Role, Steps())
        self._add_steps(self._accounts())
        if machine.checks:
            self._add_steps(self._checks())
            self._take_stock(self.ledger.inventory)
            refusal = Steps(on_failure=(self._usm.judge_failure,))
            self._add_steps(dict.fromkeys((*COMMANDS, Role.RECORDING), refusal))

    @property
    def open_calls(self) -> list[Call]:
        return list(self._open)

    def begin(self, record: Record) -> None:
        """Take the steps before a call. If they would have refused it, it gets no others."""
        self._open[record.call] = None
        try:
            for step in self.steps[record.role].before:
                step(record)
        except UrError:
            record.role = Role.PLAIN

    def end(self, record: Record) -> None:
        del self._open[record.call]
        if record.made is not None:
            self.ledger.hand_out(record.made, record.call)
        steps = self.steps[record.role]
        for step in steps.after if record.error is None else steps.on_failure:
            step(record)

    def unfinished(self, handle: Event | Queue) -> list[Call]:
        """Return the calls whose work a wait for `handle` would still have to see end."""
        if isinstance(handle, Queue):
            return unfinished_under(self._promises.of_queue(handle))
        return unfinished_under(self._promises.of_events((handle,)))

    def report_lost_work(self) -> None:
        self._order.report_lost_work()
        self.callbacks.report_uncalled()

    def _add_steps(self, table: dict[Role, Steps]) -> None:
        for role, steps in table.items():
            self.steps[role] = _both(self.steps[role], steps)

    def _take_stock(self, inventory: Inventory) -> None:
        allocation = Steps(after=(inventory.note_allocation,))
        free = (inventory.note_free,)
        command = Steps((), (inventory.note_command,), (inventory.note_command,))
        self._add_steps({Role.ALLOCATION: allocation, Role.ORDERED_ALLOCATION: allocation})
        self._add_steps({Role.FREE: Steps((), free, free), Role.ORDERED_FREE: Steps(after=free)})
        inventory.on_first_buffer = lambda: self._add_steps(dict.fromkeys(COMMANDS, command))

    def _follow_buffers(self) -> None:
        self._add_steps(
            dict.fromkeys((*COMMANDS, Role.RECORDING), Steps((self._usm.note_buffers,)))
        )

    def _accounts(self) -> dict[Role, Steps]:
        """The API needs these with or without the checks."""
        ledger, usm = self.ledger, self._usm
        allocation = Steps(after=(ledger.allocated, usm.note_allocation))
        return {
            Role.PLAIN: Steps(after=(usm.note_other_call,)),
            Role.RETAIN: Steps((ledger.retain,)),
            Role.RELEASE: Steps((ledger.release,)),
            Role.EVENT_QUERY: Steps(after=(self._polls.judge,)),
            Role.QUEUE_QUERY: Steps(after=(self._polls.judge,)),
            Role.EVENT_CREATION: Steps(after=(ledger.note_reusable,)),
            Role.BARRIER: Steps((ledger.require_reusable,)),
            Role.ALLOCATION: allocation,
            Role.ORDERED_ALLOCATION: allocation,
            Role.FREE: Steps((usm.begin_free, ledger.free), (usm.end_free,), (usm.end_free,)),
            Role.ORDERED_FREE: Steps(
                (usm.begin_ordered_free, ledger.free),
                (usm.end_ordered_free,),
                (usm.end_ordered_free, ledger.undo_free),
            ),
        }

    def _checks(self) -> dict[Role, Steps]:
        promises, waits, events = self._promises, self._waits, self._events
        capture, recordings, pools = self._capture, self._recordings, self._pools
        lineage = promises.lineage
        recorded = recordings.end, lineage.end_recording
        command = Steps((promises.begin,), (promises.commit,), (promises.abandon,))
        execution = Steps(
            (recordings.before_execution,),
            (recordings.after_execution,),
            (recordings.abandon_execution,),
        )
        return dict.fromkeys(COMMANDS, command) | {
            Role.EXECUTION: _both(command, execution),
            Role.BARRIER: _both(command, Steps((events.unbind_given,))),
            Role.ALLOCATION: Steps(after=(pools.note_allocation,)),
            # The ledger has let go of the memory even if the adapter then fails.
            Role.FREE: Steps((), (pools.note_free, lineage.note_end_of_memory), (pools.note_free,)),
            Role.ORDERED_FREE: _both(command, Steps(after=(pools.note_free,))),
            Role.PLAIN: Steps((lineage.note_other_call,)),
            Role.RECORDING: Steps((recordings.begin, lineage.begin_recording), recorded, recorded),
            Role.EVENT_IMPORT: Steps(after=(events.note_import,)),
            Role.CAPTURE_START: Steps(after=(capture.note_start,)),
            Role.CAPTURE_END: Steps((capture.note_end,)),
            # From here on the program may end a capture without UR's knowledge.
            Role.QUEUE_EXPORT: Steps((capture.note_end, lineage.note_other_call)),
            Role.WAIT: Steps((promises.cover_events,), (waits.judge_wait,)),
            Role.FINISH: Steps((promises.cover_queue,), (waits.judge_wait,)),
            Role.EVENT_QUERY: Steps(
                (promises.cover_event,), (waits.judge_status, events.judge_queue)
            ),
            Role.QUEUE_QUERY: Steps((promises.cover_emptiness,), (waits.judge_emptiness,)),
            Role.TIME_QUERY: Steps((), (events.judge_time,), (self._times.judge_refusal,)),
            Role.CAPTURE_QUERY: Steps(after=(capture.judge_query,)),
        }


def _both(first: Steps, second: Steps) -> Steps:
    return Steps(*map(tuple.__add__, first, second))
