"""What becomes of a batched queue when the driver refuses to execute one of its lists."""

from collections.abc import Callable

from adapter.steps import step


class Health:
    def note_failed_close(self, forget_list: Callable[[], None]) -> None:
        """The list stays due, and is closed by the next call that needs it."""

    def note_refusal(self, abandon_list: Callable[[], None]) -> None:
        """The list is kept and tried again, as its earlier commands were accepted."""

    def is_sound(self) -> bool:
        """Whether the driver's queues can still be waited for, and their fences destroyed."""
        return True


@step
def health() -> Health:
    """Make the part that answers a refused execution."""
    return Health()
