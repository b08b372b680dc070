"""Before 9e9148755, the queue's last command was looked for only if there was a wait list."""

from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.run_by_events import RunnerByEvents, signal_start
from adapter.v1.runner import Execution


def at_once_without_a_wait_list(runner: RunnerByEvents, execution: Execution) -> None:
    if execution.wait:
        runner.start_behind_dependencies(execution)
    else:
        runner.driver.event_host_signal(runner.start.ze)


DEFECT = Defect(
    "command-buffer-skips-in-order-queue",
    ["v1"],
    [signal_start.replaced_by(at_once_without_a_wait_list)],
    shipped=seen(FIRST, "2025.2.2"),
)
