"""Before b1b0c60c4, the queue reset the events that start an execution, then waited for its end."""

from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.run_by_events import RunnerByEvents, await_end
from l0sim import ZeCommandList


def reset_first(runner: RunnerByEvents, target: ZeCommandList) -> None:
    driver = runner.driver
    for event in (runner.start, runner.all_reset):
        driver.command_list_append_event_reset(target, event.ze)
    driver.command_list_append_barrier(target, None, [runner.end.ze])
    if runner.end in runner.reset_by_queue:
        driver.command_list_append_event_reset(target, runner.end.ze)


DEFECT = Defect(
    "command-buffer-start-reset-early",
    ["v1"],
    [await_end.replaced_by(reset_first)],
    shipped=seen(FIRST, "2025.1.1"),
)
