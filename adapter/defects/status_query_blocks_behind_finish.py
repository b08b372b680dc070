"""Before 47084751a, a status query waited for the queue's lock."""

from adapter.common.locks import AdapterLock
from adapter.defects.defect import Defect
from adapter.v1.event import lock_for_query


def wait_for_lock(lock: AdapterLock) -> bool:
    return lock.acquire()


DEFECT = Defect(
    "status-query-blocks-behind-finish", ["v1"], [lock_for_query.replaced_by(wait_for_lock)]
)
