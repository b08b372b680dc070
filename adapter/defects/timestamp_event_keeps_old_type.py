"""A timestamp recording is the one command that does not set the type of its event."""

from weakref import WeakKeyDictionary

from adapter.api.types import CommandType
from adapter.defects.defect import LATEST, Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.v2.appender import reported_type

_types: WeakKeyDictionary[PooledEvent, CommandType] = WeakKeyDictionary()


def unless_a_timestamp(pooled: PooledEvent, command_type: CommandType) -> CommandType:
    if command_type is not CommandType.TIMESTAMP_RECORDING_EXP:
        _types[pooled] = command_type
    # An event that no command has had holds the same non-type as an imported one.
    return _types.get(pooled, CommandType.NATIVE_EVENT)


DEFECT = Defect(
    "timestamp-event-keeps-old-type",
    ["v2"],
    [reported_type.replaced_by(unless_a_timestamp)],
    shipped=seen("2025.3.0", LATEST),
)
