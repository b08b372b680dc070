"""The way of every UR call: its count and cost, its arguments, the checker, and then its part."""

import inspect
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from adapter.api.handles import Event
from adapter.api.types import Crash, NullDereference, UrError, UrResult
from adapter.contract import rules
from adapter.contract.checker import Checker
from adapter.contract.records import Record, Role
from adapter.ur.arguments import LISTS, Refusals
from adapter.ur.declaration import UrFunction
from adapter.ur.functions import FUNCTIONS
from l0sim import NEAR_BYTES, Call, Declared, Machine, Where, ZeError, ZeResult, file_and_line

_FROM_DRIVER = {
    ZeResult.INVALID_NULL_HANDLE: UrResult.INVALID_NULL_HANDLE,
    ZeResult.INVALID_NULL_POINTER: UrResult.INVALID_VALUE,
    ZeResult.INVALID_SIZE: UrResult.INVALID_VALUE,
    ZeResult.UNSUPPORTED_SIZE: UrResult.INVALID_VALUE,
    ZeResult.INVALID_ENUMERATION: UrResult.INVALID_VALUE,
    ZeResult.INVALID_SYNCHRONIZATION_OBJECT: UrResult.INVALID_EVENT,
    ZeResult.INVALID_COMMAND_LIST_TYPE: UrResult.INVALID_OPERATION,
    ZeResult.INVALID_NATIVE_BINARY: UrResult.INVALID_BINARY,
    ZeResult.INVALID_GROUP_SIZE_DIMENSION: UrResult.INVALID_WORK_GROUP_SIZE,
}


class Entrance:
    """What the entry points of one `Ur` share."""

    def __init__(
        self, machine: Machine, checker: Checker, parts: Iterable[object], calls: Counter[str]
    ) -> None:
        self.scheduler = machine.scheduler
        self.call_ns = machine.profile.costs.adapter_call_ns
        self.on_return = machine.hooks.returned
        self.steps = checker.steps
        self.ledger = checker.ledger
        self.refusals = Refusals(checker.ledger)
        self.parts = {type(part): part for part in parts}
        self.calls = calls
        self._findings = machine.findings

    def outcome_of(self, call: Call, error: BaseException) -> Exception | None:
        """Return what the program gets in place of an exception from below, if not that itself."""
        if isinstance(error, ZeError):
            # Most results have the same name in both APIs.
            same = UrResult.__members__.get(error.result.name, UrResult.UNKNOWN)
            return UrError(_FROM_DRIVER.get(error.result, same), error.reason)
        if isinstance(error, NullDereference):
            message = f"{call} crashed: {error}"
            ending = "A real process ends with a segmentation fault."
            self._findings.add(rules.CRASH, call, message, ending)
            return Crash(message)
        return None


def entry_point(declared: Declared[UrFunction]) -> Callable[..., Any]:
    """Return the method of `Ur` for a function. A sound call needs no helper, for speed."""
    function, method, part = FUNCTIONS[declared.declaration.name], declared.method, declared.part
    name, role, makes = function.name, function.role, function.makes
    objects, event_list, optional = function.objects, function.event_list, function.optional_handle
    signature, records = inspect.signature(method), role is Role.RECORDING
    operand = function.positional.index("size") if role is Role.ALLOCATION else 1
    # These are looked up by place: the objects, and those up to the operand unless optional.
    required = [each for each in signature.parameters.values() if each.default is each.empty]
    placed = max([min(len(required) - 1, operand + 1), *(place + 1 for place, _ in objects)])

    def enter(ur: Any, /, *args: Any, **options: Any) -> Any:
        entrance: Entrance = ur._entrance
        scheduler = entrance.scheduler
        where: Where | None = scheduler.pinned_location
        if where is None:
            frame = sys._getframe(1)
            # A thin layer over UR hides itself, in pytest's way, to show its caller's line.
            while "__tracebackhide__" in frame.f_globals and frame.f_back:
                frame = frame.f_back
            is_near = frame.f_lasti <= NEAR_BYTES  # That case is inlined.
            where = (frame.f_code.co_filename, frame.f_lineno) if is_near else file_and_line(frame)
        if len(args) < placed:
            args, options = _by_place(signature, args, options)
        record = Record()
        record.role = role
        record.arguments = args
        subject: Any = args[0] if args else None
        record.subject = subject
        if type(subject) in LISTS:
            subject = subject[0] if len(subject) == 1 else name_of_list(subject)
        if len(args) > operand:
            record.operand = args[operand]
        if "blocking" in options:
            record.blocking = options["blocking"]
        elif records:
            record.sync_points = options.get("after", ())

        thread = scheduler.current
        outer = thread.call
        thread.call = record.call = call = Call(name, subject, where)
        entrance.calls[name] += 1
        began_ns = scheduler.now_ns
        on_failure: Sequence[Callable[[Record], None]] = ()
        try:
            # The quiet case of `spend` is inlined, as it is for locks.
            if began_ns + entrance.call_ns < scheduler.quiet_until_ns:
                scheduler.now_ns += entrance.call_ns
            else:
                scheduler.spend(entrance.call_ns)
            for place, kind in objects:
                value = args[place]
                if not (isinstance(value, kind) and getattr(value, "held", True)):
                    raise entrance.refusals.of_object(record, value, kind)
            if optional and (value := options.get(optional.name)) is not None:
                if not (isinstance(value, optional.type) and value.held):
                    raise entrance.refusals.of_object(record, value, optional.type)
                record.given = value
            if event_list:
                place, keyword = event_list
                events = record.wait = (
                    args[place] if place < len(args) else options.get(keyword, ())
                )
                if not isinstance(events, LISTS):
                    raise entrance.refusals.of_list(record, events)
                for event in events:
                    if not (isinstance(event, Event) and event.held):
                        raise entrance.refusals.of_listed(record, event)

            before, after, on_failure = entrance.steps[role]
            for step in before:
                step(record)
            record.result = result = method(entrance.parts[part], *args, **options)
            if makes is not None:
                record.result, record.made = result if type(result) is tuple else (None, result)
                if record.made is not None:
                    entrance.ledger.hand_out(record.made, call)
            for step in after:
                step(record)
            return result
        except BaseException as error:
            record.error = error
            for step in on_failure:
                step(record)
            if outcome := entrance.outcome_of(call, error):
                raise outcome from error
            raise
        finally:
            for observer in entrance.on_return:
                observer(name, began_ns)
            thread.call = outer

    return enter


def _by_place(
    signature: inspect.Signature, args: tuple[Any, ...], options: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Return the same arguments, with all that have a place in that place."""
    bound = signature.bind(None, *args, **options)
    bound.apply_defaults()
    return bound.args[1:], bound.kwargs


def name_of_list(items: Sequence[object]) -> str | None:
    """Return what a `Call` shows of a list that does not hold just one thing."""
    return f"{items[0]}, ..." if items else None
