"""An appended command buffer has a copy list, and both lists wait only if there is a wait list."""

from collections.abc import Iterator, Sequence
from functools import partial

from adapter.common.command_buffer import DriverCall
from adapter.defects.command_buffer_copies_on_wrong_engine import with_or_without_copy_engines
from adapter.defects.defect import LATEST, Defect, seen
from adapter.pooling.keys import EventKind, PooledEvent
from adapter.v1.run_appended import AppendedRunner, new_appended_runner
from adapter.v1.runner import Execution
from l0sim import ZeEvent


class OnTwoLists(AppendedRunner):
    def open_lists(self, kind: EventKind) -> None:
        self.lists.open(with_copy_list=True)
        self._copied = [self.lists.new_event(kind)] if self.lists.may_copy else []

    def own_events(self) -> Sequence[PooledEvent]:
        return self._copied

    def closing_calls(self) -> Iterator[DriverCall]:
        lists = self.lists
        if lists.copy and lists.copies:
            self.signalled += self._copied
            yield partial(self.driver.command_list_append_barrier, lists.copy, self._copied[0].ze)
            yield partial(
                self.driver.command_list_append_barrier, lists.compute, None, [self._copied[0].ze]
            )
        yield from super().closing_calls()

    def gather(self, execution: Execution) -> list[ZeEvent]:
        waits = super().gather(execution) if execution.wait else []
        if self.lists.copy and self.lists.copies:
            lists = execution.queue.lists
            with with_or_without_copy_engines():
                target = lists.acquire(True, False, execution.held)
            append = self.driver.command_list_immediate_append_command_lists_exp
            append(target.ze, [self.lists.copy], None, waits)
            lists.submit(target, False, False)
        return waits


DEFECT = Defect(
    "command-buffer-appended-out-of-order",
    ["v1"],
    [new_appended_runner.replaced_by(OnTwoLists)],
    shipped=seen("2025.1.0", LATEST),
)
