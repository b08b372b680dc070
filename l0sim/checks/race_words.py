"""What the finding of a race says. It rests on the two accesses, not on which was told first."""

from collections.abc import Iterator
from functools import cached_property

from attrs import define

from l0sim.checks.arbiter import kernel_of
from l0sim.checks.cures import Interface, is_in_a_host_task, is_of_sycl
from l0sim.core.calls import Call
from l0sim.core.findings import Evidence, Side, Span, Touch
from l0sim.core.kernel_names import shown_name
from l0sim.core.units import format_bytes
from l0sim.device.blocks import Block
from l0sim.device.commands import Command, HostStep
from l0sim.device.history import Use
from l0sim.device.memory import Access, MemoryType, Pointer


def call_of(use: Use) -> Call:
    """Return the call whose line stands for the access."""
    node = use.node
    assert isinstance(node, Command | HostStep)
    if isinstance(node, HostStep) or node.call is node.op.call:
        return node.call
    # SYCL records all of a graph at the line that finalizes it, which tells less than its launch.
    return node.op.call if Interface.of(node.op.call) is Interface.UR else node.call


def is_a_buffers_own_call(use: Use) -> bool:
    return "MemBuffer" in call_of(use).function


def _has_buffers(use: Use) -> bool:
    intent = use.node.asked
    return is_a_buffers_own_call(use) or bool(intent and intent.has_buffers)


def verb_of(access: Access) -> str:
    return "atomically " * access.atomic + ("writes" if access.writes else "reads")


@define(eq=False)
class Race:
    """Two accesses in the program's order. The first is a command's, as all follows the host's."""

    first: Use
    second: Use
    start: Pointer
    size: int
    """The bytes that both touch."""
    block: Block | None

    @property
    def earlier(self) -> Command:
        assert isinstance(self.first.node, Command)
        return self.first.node

    @cached_property
    def is_of_sycl(self) -> bool:
        return is_of_sycl(self.earlier.call)

    @property
    def is_on_a_buffer(self) -> bool:
        """Whether UR holds the memory, and never gave it to the program as USM."""
        allocation, block = self.start.allocation, self.block
        # A module's variable has no place where it was made.
        if allocation.type is MemoryType.UNKNOWN or allocation.made_at is None:
            return False
        is_usm = block is not None and block.is_live(self.second.node.asked_at)
        return not is_usm and any(map(_has_buffers, (self.first, self.second)))

    @property
    def is_hidden_by_luck(self) -> bool:
        """Whether the device orders the two, though the program did not ask for that."""
        first, second = self.first.node, self.second.node
        return second.follows(first) or first.follows(second)

    @property
    def was_ordered_by_the_program(self) -> bool:
        later = self.second.node
        ours, theirs = later.asked, self.earlier.asked
        if theirs is None or ours is theirs:
            return False
        if isinstance(later, HostStep):
            return theirs.known_from <= later.issued_at
        return ours is not None and ours.follows(theirs)

    @property
    def nodes(self) -> list[str | None]:
        """The kernels that are recorded work, as all of a SYCL graph has one place."""
        commands = (use.node for use in (self.first, self.second) if isinstance(use.node, Command))
        return [kernel_of(each) for each in commands if each.call is not each.op.call]

    @property
    def span(self) -> Span:
        memory = self.block or self.start.allocation
        return Span(str(memory), self._from_its_start(self.start.offset), self.size)

    @property
    def objects(self) -> list[object]:
        nodes = self.first.node, self.second.node
        return [
            self.block or self.start.allocation,
            *(n.op.home for n in nodes if isinstance(n, Command)),
        ]

    @property
    def message(self) -> str:
        first, second, later = self.first, self.second, self.second.node
        op, verb = self.earlier.op, verb_of(first.access)
        if self.is_of_sycl:
            act = "atomic " * second.access.atomic + ("write" if second.access.writes else "read")
            return (
                f"the {self._touch(second).kind}'s {act} of {format_bytes(self.size)} of "
                f"{self._memory} is not ordered after the {op.kind} at "
                f"{call_of(first).location}, which {verb} them"
            )
        unordered = f"is not ordered after {op}, which {verb} them"
        if isinstance(later, Command):
            return f"{later.op}, which {verb_of(second.access)} {self._range(second)}, {unordered}"
        assert isinstance(later, HostStep)
        under = f", under {later.call}," * (later.call.function != later.function)
        return f"{later.function}{under} of {self._range(second)} {unordered}"

    def evidence(self) -> Iterator[Evidence]:
        """Yield the two sides and their memory."""
        for role, use in (("first", self.first), ("second", self.second)):
            touch = self._touch(use)
            words = self._in_sycl(use, touch) if self.is_of_sycl else self._in_calls(use, touch)
            sentence = f"{role.title() + ':':<8}{words}."
            if isinstance(use.node, Command) and use.node.call is not call_of(use):
                sentence += f" It is recorded work, which runs at {use.node.call.location}."
            yield Side(role, call_of(use), sentence=sentence, touch=touch)
        yield from self._whereabouts()
        op = self.earlier.op
        # Of a kernel that tells its accesses as it runs, that would depend on when it did.
        is_plain = (op.on_host or self.first.access in op.accesses) and not self.is_hidden_by_luck
        if isinstance(self.second.node, HostStep) and is_plain and not self.is_of_sycl:
            yield op.why_unordered()

    def _in_sycl(self, use: Use, touch: Touch) -> str:
        verb, place = verb_of(use.access), call_of(use).location
        if isinstance(use.node, HostStep):
            return f"the {touch.kind} {verb} them at {place}"
        name = f" {shown_name(touch.kernel)}" if touch.kernel else ""
        inside = f" at {touch.line}" if touch.line else ""
        if isinstance(use.node, Command) and use.node.call is not use.node.op.call:
            name += " of a graph"
        return f"the {touch.kind}{name}, submitted at {place}, {verb} them{inside}"

    def _in_calls(self, use: Use, touch: Touch) -> str:
        call, what = call_of(use), self._range(use)
        if isinstance(use.node, HostStep):
            return f"the host {verb_of(use.access)} {what}, in {call.located}"
        if touch.kernel is None:
            return f"the {touch.kind} of {what}, from {call.located}"
        inside = f" at {touch.line}" if touch.line else ""
        name, verb = shown_name(touch.kernel), verb_of(use.access)
        return f"the kernel {name}, from {call.located}, {verb} {what}{inside}"

    def _whereabouts(self) -> Iterator[Evidence]:
        block, span = self.block, self.span
        if not self.is_of_sycl:
            shared = f"{format_bytes(self.size)} at {self._name(self.start.offset)}"
            if shared != self._range(self.second):
                yield f"Both touch {shared}."
            if block:
                yield Side("allocated", block.made_by, f"{block} comes from")
        elif block:
            sentence = (
                f"They start at byte {span.offset:,} of the {format_bytes(block.end - block.start)}"
                f" allocated at {block.made_by.location} ({block})."
            )
            yield Side("allocated", block.made_by, sentence=sentence)
        elif self.start.allocation.type is not MemoryType.UNKNOWN and not self.is_on_a_buffer:
            yield f"They start at byte {span.offset:,} of {span.memory}."

    @property
    def _memory(self) -> str:
        kind = self.start.allocation.type
        if kind is MemoryType.UNKNOWN:
            return "host memory"
        if self.is_on_a_buffer:
            return "a buffer"
        return f"{kind.name.lower()} {'USM' if self.block else 'memory'}"

    def _touch(self, use: Use) -> Touch:
        node, access = use
        if not isinstance(node, Command):
            kind = "host task" if is_in_a_host_task(call_of(use)) else "host"
            return Touch(kind, access.writes, access.atomic)
        line = access.origin.line_at(self.start.offset) if access.origin else None
        return Touch(node.op.kind, access.writes, access.atomic, kernel_of(node), line)

    def _range(self, use: Use) -> str:
        access, block = use.access, self.block
        # A compiled kernel's range is only the bounds of what it touches, in any number of blocks.
        is_its_own = access.origin is None and access.mask is None
        if is_its_own and not (block and access.pointer.offset < block.start):
            return f"{format_bytes(access.size)} at {self._name(access.pointer.offset)}"
        return f"{format_bytes(self.size)} at {self._name(self.start.offset)}"

    def _name(self, offset: int) -> str:
        """A `Pointer` would name the block that is there now."""
        offset = self._from_its_start(offset)
        return self.span.memory + f"{offset:+}" * bool(offset)

    def _from_its_start(self, offset: int) -> int:
        if self.start.allocation.spans_a_process:
            return 0  # It would be an address.
        return offset - (self.block.start if self.block else 0)
