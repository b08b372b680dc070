"""v1's imported events."""

from adapter.common.imported import ImportedEvent
from adapter.steps import step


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
