"""Hands each call of another process to what answers it."""

from collections.abc import Callable

from attrs import define, field

from l0sim.core.calls import Call
from l0sim.core.scheduler import Scheduler, Thread
from l0sim.native import protocol
from l0sim.native.clients import Client
from l0sim.native.links import Link
from l0sim.native.process import Fault
from l0sim.native.xpti import UrListener
from l0sim.spec.types import ZeResult

_PLACELESS = protocol.GOODBYE, protocol.CLOCK


@define(eq=False)
class Answers:
    _scheduler: Scheduler
    _listener: UrListener
    _test_of: Callable[[int], str | None]
    _latest: Thread | None = field(init=False, default=None)

    @property
    def last_call(self) -> Call | None:
        """The latest driver call of any thread."""
        if (thread := self._latest) and thread.location:
            return Call(thread.driver_function, thread.driver_subject, thread.location)
        return None

    def of(self, client: Client, link: Link) -> int:
        """Make the link's call on the running thread, and return what C gets."""
        function, slots, thread = link.function, link.slots, self._scheduler.current
        if function not in _PLACELESS:
            thread.location = client.backtraces.of(link.place, self._test_of(client.pid))
        if function < protocol.HELLO:
            self._latest = thread
            return client.dispatcher.dispatch(function, slots, thread.location)
        try:
            if function == protocol.UR_CALL:
                return self._listener.hear(client, *slots)
            return self._of_the_shims_own(client, function, slots)
        except Fault:
            return ZeResult.INVALID_ARGUMENT * (function == protocol.OCLOC)

    def _of_the_shims_own(self, client: Client, function: int, slots: tuple[int, ...]) -> int:
        thread = self._scheduler.current
        if function == protocol.UR_FORM:
            return self._listener.describe(client, *slots)
        if function == protocol.OCLOC:
            thread.driver_function, thread.driver_subject = "oclocInvoke", None
            return client.ocloc.invoke(*slots[:5])
        if function == protocol.OCLOC_OUTPUTS:
            client.ocloc.deliver(*slots[:3])
        elif function == protocol.GOODBYE:
            client.life.exit_status = slots[0] & 0xFF
        elif function == protocol.CLOCK:
            client.process.store(slots[0], "Q", *divmod(self._scheduler.now_ns, 10**9))
        elif function == protocol.LOG_TEXT:
            self._listener.take_log(client, client.process.read(*slots).decode(errors="replace"))
        return 0
