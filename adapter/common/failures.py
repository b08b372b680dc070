"""What the adapters do about a driver call that fails."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from adapter.api.handles import Handle
from l0sim import ZeError, ZeResult


@contextmanager
def on_failure(undo: Callable[..., object], *arguments: object) -> Iterator[None]:
    """Call `undo(*arguments)` if the driver refuses a call in the block, and pass the error on."""
    try:
        yield
    except ZeError:
        undo(*arguments)
        raise


def dropped_on_failure(event: Handle | None) -> AbstractContextManager[None]:
    return nullcontext() if event is None else on_failure(event.drop)


@contextmanager
def unless_lost() -> Iterator[None]:
    """Ignore the loss of the device, which must not keep a release from freeing everything."""
    try:
        yield
    except ZeError as error:
        if error.result is not ZeResult.DEVICE_LOST:
            raise


def wind_down(wait: Callable[[], object]) -> None:
    """Wait for the work of an object that is ending. It tries twice, as the program cannot."""
    try:
        wait()
    except ZeError:
        with unless_lost():
            wait()
