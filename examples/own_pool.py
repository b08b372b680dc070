"""A pooling strategy of your own: each queue keeps up to eight events for itself.

Rank it from the project's root:

    l0sim bench pooling --pool examples.own_pool:EightPerQueue
"""

from adapter import EventKey, EventSource, PooledEvent, PoolStrategy


class EightPerQueue(PoolStrategy):
    def __init__(self, source: EventSource) -> None:
        super().__init__(source)
        self._lock = source.lock("example pool lock")
        self._idle: dict[object, dict[EventKey, list[PooledEvent]]] = {}

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        with self._lock:
            idle = self._idle.setdefault(queue, {}).setdefault(key, [])
            event = idle.pop() if idle else None
        if event is None:
            return self.source.create(key)
        self.source.reset(event)
        return event

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        with self._lock:
            # An event may outlive its queue, and then there is no list for it.
            idle = self._idle.get(queue, {}).get(event.key)
            if idle is not None and len(idle) < 8 and self.source.can_reuse(event.key):
                idle.append(event)
                return
        self.source.destroy(event)

    def retire_queue(self, queue: object) -> None:
        with self._lock:
            lists = self._idle.pop(queue, {})
        for events in lists.values():
            for event in events:
                self.source.destroy(event)

    def close(self) -> None:
        for queue in list(self._idle):
            self.retire_queue(queue)
