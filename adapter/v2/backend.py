"""The v2 adapter as a whole."""

from collections.abc import Sequence
from typing import cast

from adapter.api import handles
from adapter.common import backend
from adapter.common.settings import Settings
from adapter.steps import Steps
from adapter.v2.context import Context
from adapter.v2.event import Event, Waited
from l0sim import Machine

_LAUNCH_WITH_ARGUMENTS_DRIVER = (1, 14, 36035)


class Backend(backend.Backend):
    name = "v2"
    lends_events = True

    def __init__(self, machine: Machine, settings: Settings, steps: Steps) -> None:
        super().__init__(machine, settings, steps)
        self.launches_with_arguments = (
            self.driver.version >= _LAUNCH_WITH_ARGUMENTS_DRIVER
            and not settings.no_launch_with_arguments
        )

    def create_context(self, devices: Sequence[handles.Device]) -> Context:
        return Context(self, devices)

    def wait(self, events: Sequence[handles.Event]) -> None:
        for event in cast(Sequence[Waited], events):
            if isinstance(event, Event):
                event.ensure_submitted()
            self.ze.event_host_synchronize(event.ze)
