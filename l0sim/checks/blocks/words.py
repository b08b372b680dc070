"""The findings of the checks on blocks."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from attrs import define

from l0sim.checks import rules
from l0sim.checks.arbiter import Arbiter, kernel_of
from l0sim.checks.blocks.pieces import Piece
from l0sim.checks.cures import is_of_sycl
from l0sim.checks.race_words import verb_of
from l0sim.core.calls import Call
from l0sim.core.findings import Evidence, Finding, Findings, Rule, Side, Span, Touch
from l0sim.core.kernel_names import shown_name
from l0sim.core.places import LogLine, as_a_line
from l0sim.core.units import format_bytes
from l0sim.device.blocks import Block, Free
from l0sim.device.commands import Command
from l0sim.device.memory import Access, Pointer

_FAR = 2**64
_IS_GIVEN = "is given a pointer to"
_UR_WAITS = (
    "UR has this free wait for such commands. Intel's adapters do not, for a block that they keep "
    "for reuse."
)


class User(NamedTuple):
    """Who makes an access."""

    call: Call
    kind: str
    """As a `Touch` has it."""
    command: Command | None = None

    @classmethod
    def of(cls, command: Command) -> "User":
        return cls(command.call, command.op.kind, command)


class _Act(NamedTuple):
    """An access, as a finding tells it."""

    call: Call
    verb: str
    touch: Touch
    recorded: Call | None

    @property
    def who(self) -> str:
        """Under SYCL a kernel's name is long, and is left to `evidence`."""
        kernel = self.touch.kernel
        if kernel and not is_of_sycl(self.call):
            return f"the kernel {shown_name(kernel)}"
        return f"the {self.touch.kind}"

    def doing(self, span: Span, block: Block) -> str:
        size = "" if self.verb == _IS_GIVEN else f"{format_bytes(span.size)} at "
        return f"{self.verb} {size}{_place(block, span.offset)}"

    def evidence(self, doing: str = "") -> list[Evidence]:
        touch, call = self.touch, self.call
        inside = f" at {touch.line}" if touch.line else ""
        doing = (doing or f"{self.verb} them") + ("," if doing and inside else "")
        if touch.kind == "host":
            sentence = f"The host {doing} at {call.location}."
        elif is_of_sycl(call):
            name = f" {shown_name(touch.kernel)}" if touch.kernel else ""
            sentence = f"The {touch.kind}{name}, submitted at {call.location}, {doing}{inside}."
        else:
            sentence = f"The {touch.kind}, from {call.located}, {doing}{inside}."
        recorded = [_side("recorded", self.recorded)] if self.recorded else []
        return [Side("used", call, sentence=sentence, touch=touch), *recorded]


def _side(role: str, call: Call, verb: str = "") -> Side:
    how = f"at {call.location}" if is_of_sycl(call) else f"by {call.located}"
    return Side(role, call, sentence=f"It was {verb or role} {how}.")


def _name(block: Block) -> str:
    """A SYCL user knows a block by its line, and nothing of the driver's allocations."""
    if not is_of_sycl(block.made_by):
        return block.name
    return f"the block of {format_bytes(block.end - block.start)} from {block.made_by.location}"


def _place(block: Block, offset: int) -> str:
    if is_of_sycl(block.made_by):
        return f"offset {offset:,} of {_name(block)}"
    return f"{block}{offset:+}" if offset else block.name


def _freer(call: Call) -> str:
    return "the program" if is_of_sycl(call) else call.function


def _made(block: Block) -> Side:
    size, call = format_bytes(block.end - block.start), block.made_by
    if is_of_sycl(call):
        sentence = f"That is the {size} allocated at {call.location} ({block})."
        return Side("allocated", call, sentence=sentence)
    return Side("allocated", call, f"{block} has {size}, and comes from")


def _key(call: Call) -> Hashable:
    """Calls from one line of code share a finding. In a log, each has a line of its own."""
    return None if isinstance(call.where, LogLine) else as_a_line(call.where)


def _site(block: Block) -> Hashable:
    return _key(block.made_by)


@define(eq=False)
class Words:
    _findings: Findings
    _arbiter: Arbiter
    doubt: Callable[[Call, Call], str | None] | None = None

    def use_after_free(self, user: User, piece: Piece, block: Block) -> None:
        assert block.free is not None
        assert block.free.call is not None
        act, span = self._act(user, piece), _span(piece, block, block.start, block.end)
        self._add(
            rules.USM_USE_AFTER_FREE,
            user,
            act,
            block,
            span,
            f"{_deed(act, span, block)}, which is freed",
            _side("freed", block.free.call),
            "Move that free after a wait for this use, or use a live block.",
        )

    def out_of_bounds(self, user: User, piece: Piece, block: Block, is_sure: bool = True) -> None:
        """`block` is the one that it was meant for."""
        act, allocation = self._act(user, piece), piece.access.pointer.allocation
        if not block.name.startswith(allocation.name):
            size = piece.access.count_between(-_FAR, _FAR)
            span = Span(allocation.name, piece.offset, size)
            problem = f"{act.who} {act.verb} {format_bytes(size)} far outside {_name(block)}"
        elif piece.offset < block.start:
            span = _span(piece, block, -_FAR, block.start)
            problem = f"{_deed(act, span, block)}, before the start of that block"
        else:
            span = _span(piece, block, block.end, _FAR)
            problem = f"{_deed(act, span, block)}, past the end of that block"
        details = [f"The bytes there belong to {_name(piece.block)}."] if piece.block else []
        if not is_sure:
            details.append("This is a warning, as the pointer may be meant for that one.")
        cure = "Check the index or the count against that size, which is in bytes, not elements."
        self._add(
            rules.USM_OUT_OF_BOUNDS,
            user,
            act,
            block,
            span,
            problem,
            *details,
            cure,
            is_sure=is_sure,
        )

    def unwritten(self, user: User, piece: Piece, block: Block, size: int) -> Finding:
        act, span = self._act(user, piece), Span(block.name, piece.offset - block.start, size)
        problem = f"{_deed(act, span, block)}, which nothing has written"
        cure = "New device memory holds anything. Fill it, or copy into it, before this kernel."
        return self._add(rules.USM_UNWRITTEN, user, act, block, span, problem, cure)

    def withdraw(self, finding: Finding) -> None:
        self._findings.withdraw(lambda each: each is finding)

    def free_in_use(self, command: Command, piece: Piece, block: Block, free: Free) -> None:
        assert free.call is not None
        user = User.of(command)
        act, span = self._act(user, piece), _span(piece, block, block.start, block.end)
        part = "" if act.verb == _IS_GIVEN else f"{format_bytes(span.size)} of "
        ruling = self._arbiter.judge(command, free.call, free.step)
        doubt = self.doubt and self.doubt(user.call, free.call)
        blame = "adapter" if ruling.blame == "adapter" else free.blame
        self._findings.add(
            rules.USM_FREE_IN_USE,
            free.call,
            f"{_freer(free.call)} frees {_name(block)} while {act.who} may still use it",
            *act.evidence(f"{act.verb} {part}it"),
            _made(block),
            *[_UR_WAITS] * (free.blame == "adapter"),
            *ruling.evidence,
            *[f"This is a warning, as {doubt}."] * bool(doubt),
            severity="warning" if doubt else None,
            cause=(_site(block), _key(free.call), blame),
            blame=blame,
            objects=[block],
            span=span,
        )

    def bad_free(self, call: Call, pointer: Pointer | None) -> None:
        """It was given something other than the start of a live block."""
        block = pointer.block_at() if pointer else None
        evidence: list[Evidence] = [_made(block)] if block else []
        rule, cure = rules.USM_INVALID_FREE, "Pass the very pointer that the allocation returned."
        if pointer is None or block is None:
            problem = "frees memory that is no block of USM"
        elif block.free and block.free.call and pointer.offset == block.start:
            rule, problem = rules.USM_DOUBLE_FREE, f"frees {_name(block)} a second time"
            evidence.insert(0, _side("freed", block.free.call, "first freed"))
            cure = "Remove one of the two frees."
        else:
            place = _place(block, pointer.offset - block.start)
            problem = f"frees {place}, which is not the start of that block"
        message, cause = f"{_freer(call)} {problem}", (block and _site(block), _key(call))
        self._findings.add(
            rule, call, message, *evidence, cure, cause=cause, blame="program", objects=[block]
        )

    def misplaced_in_allocation(self, command: Command, access: Access, step: int) -> None:
        """Report a kernel's access to memory that the program has no blocks of, if it is wrong."""
        user, allocation = User.of(command), access.pointer.allocation
        free, size = allocation.free, allocation.size
        first = access.first_from(size) if access.pointer.offset >= 0 else access.pointer.offset
        if first is None and not allocation.freed:
            return
        offset = access.pointer.offset if first is None or allocation.freed else first
        act = self._act(user, Piece(access, offset, None))
        if not allocation.freed:
            count = access.count_between(*((-_FAR, 0) if offset < 0 else (size, _FAR)))
            self._findings.add(
                rules.MEM_ACCESS,
                user.call,
                f"{act.who} {act.verb} {format_bytes(count)} at {allocation}{offset:+}, but "
                f"{allocation} has {format_bytes(size)}",
                *act.evidence(),
                cause=(_key(user.call), act.touch.kernel),
                blame="program",
                objects=[allocation],
                span=Span(allocation.name, offset, count),
            )
        elif free is None or free.call is None or free.step <= step:
            message = f"{act.who} {act.verb} {allocation}, which is freed"
            freed = [Side("freed", free.call)] if free and free.call else []
            evidence, cause = (*act.evidence(), *freed), act.touch.kernel
            self._findings.add(
                rules.MEM_ACCESS, user.call, message, *evidence, cause=cause, objects=[allocation]
            )
        elif not (free.follows and free.follows(command)):
            self._findings.add(
                rules.MEM_FREE_IN_USE,
                free.call,
                f"{free.call.function} freed {allocation} while {act.who} may still need it",
                *act.evidence(f"{act.verb} it"),
                cause="zeMemFree",
                objects=[allocation],
            )

    def _act(self, user: User, piece: Piece) -> _Act:
        access, command = piece.access, user.command
        kernel = kernel_of(command) if command else None
        line = access.origin.line_at(piece.offset) if access.origin else None
        verb = verb_of(access)
        recorded = command.op.call if command and command.op.call is not user.call else None
        if user.kind == "call":
            verb = "is given"
        elif kernel and command and access.size == 1 and self.doubt:
            verb = _IS_GIVEN
        touch = Touch(user.kind, access.writes, access.atomic, kernel, line)
        return _Act(user.call, verb, touch, recorded)

    def _add(
        self,
        rule: Rule,
        user: User,
        act: _Act,
        block: Block,
        span: Span,
        message: str,
        *evidence: Evidence,
        is_sure: bool = True,
    ) -> Finding:
        return self._findings.add(
            rule,
            user.call,
            message,
            *act.evidence(),
            _made(block),
            *evidence,
            # One wrong index may run off each of several arrays.
            cause=(
                _key(user.call),
                act.touch.line if rule is rules.USM_OUT_OF_BOUNDS else _site(block),
            ),
            severity=None if is_sure else "warning",
            blame="program",
            objects=[block],
            span=span,
        )


def _span(piece: Piece, block: Block, start: int, end: int) -> Span:
    return Span(block.name, piece.offset - block.start, piece.access.count_between(start, end))


def _deed(act: _Act, span: Span, block: Block) -> str:
    return f"{act.who} {act.doing(span, block)}"
