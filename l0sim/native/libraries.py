"""Every C library that l0sim otherwise builds on first use."""

from l0sim.compiled.runtime import scanner
from l0sim.native.mailboxes import mailbox_library
from l0sim.native.shim import alternative_driver, stand_in_loader
from l0sim.native.xpti import xpti_dispatcher


def build_all_libraries() -> None:
    """No later run then needs a C compiler. Raises `InputError`."""
    for build in stand_in_loader, alternative_driver, xpti_dispatcher, mailbox_library, scanner:
        build()
