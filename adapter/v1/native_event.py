"""v1's imported events."""

from adapter.api.types import NativeProperties
from adapter.common.context import Context
from adapter.common.failures import on_failure
from adapter.common.imported import ImportedEvent, owns_native_event
from adapter.pooling.keys import EventKey, EventKind
from adapter.steps import step
from l0sim import ZeEvent

# As upstream, an event that has no queue takes timestamps.
_SIGNALLED_KEY = EventKey(EventKind.REGULAR, True, True, False, None)


class NativeEvent(ImportedEvent):
    completed = False

    def is_complete(self) -> bool:
        return self.completed or super().is_complete()

    def note_completion(self) -> tuple[()]:
        """It waited for nothing that the adapter holds."""
        self.completed = self.context.backend.steps[stays_complete]()
        return ()


@step
def stays_complete() -> bool:
    """The program may reset its own driver event, so the driver is asked each time."""
    return False


def import_event(
    context: Context, native: ZeEvent | None, properties: NativeProperties | None
) -> NativeEvent:
    if native is not None:
        return NativeEvent(context, native, context.backend.steps[owns_native_event](properties))
    pooled = context.events.acquire(_SIGNALLED_KEY, context)
    with on_failure(context.events.release, pooled, context, False):
        context.driver.event_host_signal(pooled.ze)
    return NativeEvent(context, pooled.ze, False, pooled)
