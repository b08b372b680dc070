"""Queue choices that do not depend on the adapter."""

from adapter.api.types import QueueFlag
from l0sim import CommandQueuePriority


def priority_of(flags: QueueFlag) -> CommandQueuePriority:
    if QueueFlag.PRIORITY_LOW in flags:
        return CommandQueuePriority.LOW
    if QueueFlag.PRIORITY_HIGH in flags:
        return CommandQueuePriority.HIGH
    return CommandQueuePriority.NORMAL
