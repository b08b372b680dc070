"""What a logged function may do, if a replay cannot make it or has yet to see its arguments.

A declared function has a role. Of any other, such as one newer than l0sim, the name is all that
there is to go by.
"""

import re

from adapter.contract.records import COMMANDS, QUERIES, Role
from adapter.ur.functions import FUNCTIONS, role_of
from l0lab.replay.handlers.table import LEFT_OUT

_SOUNDS_HARMLESS = re.compile(
    r"ur(Loader|Adapter|Platform|Device|Program|Kernel|Sampler|USMPool|UsmP2P|USMImport|USMRelease)"
    r"|ur\w*?(Get|Is[A-Z]|Retain|Release|SetExtendedDeleter|Dump)"
)
_SOUNDS_BLOCKING = ("urEventWait", "urQueueFinish", "urQueueRelease", "urDeviceWait", "urEnqueue")


def may_change_order(name: str) -> bool:
    """Return whether the checks may need to know of a call that a replay does without."""
    if name in FUNCTIONS:
        return not (name in LEFT_OUT or role_of(name) in QUERIES)
    return not _SOUNDS_HARMLESS.match(name)


def may_wait(name: str) -> bool:
    """Return whether a call can wait for the device. Other output may have run into its name."""
    if name in FUNCTIONS:
        return role_of(name) in {Role.WAIT, Role.FINISH, *COMMANDS} or name == "urQueueRelease"
    return name.startswith(_SOUNDS_BLOCKING)
