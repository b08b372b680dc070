"""The interface that a pooling strategy implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.source import EventSource


class PoolStrategy(ABC):
    """Decides which driver events are kept for reuse. Each context has one.

    Several threads may call it at once, and any call on `source` lets the others run. Further
    parameters of `__init__` are its arguments, as in `--pool 'pools:Mine(limit=8)'`.
    """

    def __init__(self, source: EventSource) -> None:
        self.source = source
        """The `EventSource` that makes, resets and destroys its events."""

    @abstractmethod
    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        """Return an event of `key` for `queue`: a new one, or one that was reset since its use."""

    @abstractmethod
    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        """Keep or destroy an event that is no longer needed.

        An `internal` one was made for the adapter's own use, and upstream would not keep it.
        """

    def open_queue(self, queue: object, keys: Sequence[EventKey]) -> None:  # noqa: B027
        """Note a new queue, and the keys that it is known to need."""

    def retire_queue(self, queue: object) -> None:  # noqa: B027
        """Note that `queue` will acquire no more. Its events may be released meanwhile or later."""

    @abstractmethod
    def close(self) -> None:
        """Destroy every kept event and any pools of its own, as the context is ending."""
