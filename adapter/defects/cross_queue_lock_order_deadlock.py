"""Before e4ecd60c1, a queue kept its own lock while it took that of an event's queue."""

from adapter.common.locks import AdapterLock
from adapter.defects.defect import Defect
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import lock_producer


def hold_both(consumer: QueueCore, producer: QueueCore) -> AdapterLock:
    return producer.lock


DEFECT = Defect("cross-queue-lock-order-deadlock", ["v1"], [lock_producer.replaced_by(hold_both)])
