"""The whole UR API, as one object."""

from collections import Counter

from adapter.api.handles import Backend, Event, Queue
from adapter.contract.checker import Checker
from adapter.contract.leaks import report_leaks
from adapter.steps import Steps
from adapter.ur.entry import Entrance
from adapter.ur.methods import UrMethods
from adapter.ur.parts.buffers import Buffers
from adapter.ur.parts.command_buffers import CommandBuffers
from adapter.ur.parts.contexts import Contexts
from adapter.ur.parts.events import Events
from adapter.ur.parts.graphs import Graphs
from adapter.ur.parts.kernels import Kernels
from adapter.ur.parts.launches import Launches
from adapter.ur.parts.native import NativeHandles
from adapter.ur.parts.queues import Queues
from adapter.ur.parts.usm import Usm
from l0sim import Call, Holdings, Machine, Pointer


class Ur(UrMethods):
    """Unified Runtime over one adapter. Get one as `sim.ur`, or from `open_adapter`.

    `urQueueFinish` is `queue_finish`, and so on. Outputs are return values, and an error result
    raises `UrError`. An enqueue takes `wait=[events]`, and returns its event if `event=True`. Every
    launch takes `local_size=` and `offset=`, and its `properties` are a list of `(LaunchProperty,
    value)`. An append to a command buffer takes `after=[sync points]`, and returns its own if
    `sync_point=True`. Getting a native handle never passes on ownership.
    """

    def __init__(self, machine: Machine, backend: Backend) -> None:
        self.adapter = self.kind = backend.name
        """`open_adapter` makes the first the name that was asked for. The second stays plain."""
        self.calls: Counter[str] = Counter()
        """How often each function was called, by its real name."""
        self.layer_steps = Steps()
        """What the chosen defects replace in the layers above UR."""
        holdings = Holdings(
            cleanup_interval=backend.cleanup_interval, lends_events=backend.lends_events
        )
        machine.judge_growth_against(holdings)
        self._machine = machine
        self._checker = checker = Checker(machine, holdings)
        launches = Launches(machine, checker.ledger)
        parts = (
            Contexts(machine, backend),
            Queues(),
            Events(backend, checker.callbacks),
            Usm(),
            Buffers(),
            Kernels(),
            launches,
            CommandBuffers(launches),
            Graphs(),
            NativeHandles(),
        )
        self._entrance = Entrance(machine, checker, parts, self.calls)

    def finish(self, under_sycl: bool = False) -> None:
        """End a program that ran to its end: join its threads, and report what it leaked."""
        # What a SYCL runtime caches is no leak, if the calls were made `under_sycl`.
        machine, checker = self._machine, self._checker
        machine.join_threads()
        if not machine.faults.device_lost:
            checker.report_lost_work()
        machine.finish(
            report_leaks(checker.ledger, machine.findings, under_sycl) if machine.checks else ()
        )

    def unfinished(self, handle: Event | Queue) -> list[Call]:
        """Return the calls whose work a wait for `handle` would still have to see end.

        Only the checks know that. Without them the answer is empty.
        """
        return self._checker.unfinished(handle)

    def holds_usm(self, pointer: Pointer) -> bool:
        """Return whether the program has yet to free it. The driver may keep it for longer."""
        return pointer in self._checker.ledger.usm
