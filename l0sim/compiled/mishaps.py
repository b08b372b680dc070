"""The finding for a kernel that did not come to its end."""

from typing import NamedTuple

from l0sim.compiled import rules
from l0sim.compiled.failures import Died, gist
from l0sim.core.findings import Blame, Rule
from l0sim.core.places import Location
from l0sim.core.units import format_bytes
from l0sim.device.addresses import PAGE_BYTES, AddressSpace
from l0sim.device.memory import MemoryType

_LOST = "The device is lost to that process, as on a card, and its calls return DEVICE_LOST."
FUNCTION_POINTER = "a function pointer"
"""The name of the memory whose address zeModuleGetFunctionPointer gives."""
_NO_POINTERS = "l0sim cannot run that. It is no fault of the program's."


class Mishap(NamedTuple):
    rule: Rule
    problem: str
    """What follows the kernel's name."""
    details: tuple[str, ...]
    about: tuple[object, ...] = ()
    blame: Blame | None = None

    def at(self, line: Location | None) -> "Mishap":
        """Return it with the line inside the kernel, if that is known."""
        where = [f"That was at {line}, inside the kernel."] if line else []
        return self._replace(details=(*where, *self.details))


def of_timeout(limit_s: float) -> Mishap:
    return Mishap(
        rules.TIMEOUT,
        f"did not end within {limit_s:g} s of real time",
        (
            "Kernels run one at a time, and no driver call is served meanwhile, so one that waits "
            "for another never ends. If it only needs longer, raise --kernel-timeout.",
            _LOST,
        ),
    )


def of_death(death: Died, addresses: AddressSpace) -> Mishap:
    said = death.errors.decode(errors="replace")
    if death.cause == "SIGABRT" and "Assertion" in said:
        first = next(line for line in said.splitlines() if "Assertion" in line)
        details = first.strip(), "The driver prints that, and aborts the process."
        return Mishap(rules.ASSERT, "failed an assertion", details)
    if death.cause in ("SIGSEGV", "SIGBUS"):
        return _of_fault(death.address, addresses)
    advice = ["The system may have run out of memory."] * (death.cause == "SIGKILL")
    advice += [f"It said: {gist(said)}."] * bool(gist(said))
    return Mishap(rules.CRASHED, f"lost its worker process, to {death.cause}", (*advice, _LOST))


def _of_fault(address: int | None, addresses: AddressSpace) -> Mishap:
    """No address is shown, as the same run may have another next time."""
    if address is None:
        return Mishap(
            rules.FAULT, "used a pointer that is no address, or overran its stack", (_LOST,)
        )
    if address < PAGE_BYTES:
        return Mishap(rules.FAULT, "used a null pointer", (_LOST,))
    pointer = addresses.nearest(address)
    if pointer is not None and pointer.allocation.name == FUNCTION_POINTER:
        return Mishap(rules.CRASHED, "called through a function pointer", (_NO_POINTERS, _LOST))
    if pointer is None or pointer.allocation.type is MemoryType.UNKNOWN:
        why = "A kernel cannot reach the host's own stack or heap, or another process's memory."
        return Mishap(rules.FAULT, "touched memory that is no USM", (why, _LOST))
    allocation, offset = pointer.allocation, pointer.offset
    if allocation.freed and pointer.fits(1):
        # The adapter may be the one that freed it too soon.
        problem = f"touched {allocation}, which is freed"
        return Mishap(rules.FAULT, problem, (_LOST,), (allocation,), "unknown")
    if allocation.mappings and pointer.fits(1):
        reason = allocation.mappings.fault(offset, 1, writes=True)
        return Mishap(rules.FAULT, f"touched {pointer}, which {reason}", (_LOST,), (allocation,))
    side = "before" if offset < 0 else "after"
    problem = f"touched memory that is not allocated, {side} {allocation}"
    size = f"That allocation has {format_bytes(allocation.size)}."
    return Mishap(rules.FAULT, problem, (size, _LOST), (allocation,))
