"""The v2 adapter as a whole."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

from adapter.api import handles
from adapter.common import backend
from adapter.common.settings import Settings
from adapter.v2.context import Context
from adapter.v2.event import Event
from adapter.v2.queue import Waited
from adapter.v2.steps import Steps
from l0sim import Machine

_LAUNCH_WITH_ARGUMENTS_DRIVER = (1, 14, 36035)


class Backend(backend.Backend):
    name = "v2"
    lends_events = True
    steps: Steps

    def __init__(self, machine: Machine, settings: Settings, steps: Steps) -> None:
        super().__init__(machine, settings, steps)
        self.launches_with_arguments = (
            self.driver.version >= _LAUNCH_WITH_ARGUMENTS_DRIVER
            and not settings.no_launch_with_arguments
        )

    @cached_property
    def has_graphs(self) -> bool:
        extensions = self.driver.extensions
        return self.steps.has_graphs and any("record_replay_graph" in name for name in extensions)

    def create_context(self, devices: Sequence[handles.Device]) -> Context:
        return Context(self, devices)

    def wait(self, events: Sequence[handles.Event]) -> None:
        for event in cast(Sequence[Waited], events):
            if isinstance(event, Event):
                event.ensure_submitted()
            self.ze.event_host_synchronize(event.ze)
