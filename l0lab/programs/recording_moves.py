"""Steps that record commands once, in a graph or a command buffer, and run them later.

UR's specification lets a command buffer be enqueued, updated and released while it runs. It orders
each execution after the one before, and ignores the sync points of an in-order one.
"""

from typing import NamedTuple

from l0lab.programs.fault_moves import with_retry
from l0lab.programs.moves import CELL, SIZE, any_size, copy_call, fill_call, move, pattern, span
from l0lab.programs.order import BUFFERS, RecordingModel, Touch
from l0lab.programs.writer import Writer
from l0sim import load_profile

_LASTING = "host", "device", "shared"
_FAILING = {
    "create": ("zeCommandListCreate", "zeEventPoolCreate", "zeEventCreate"),
    "append": ("zeCommandListAppendMemoryFill", "zeCommandListAppendMemoryCopy", "zeEventCreate"),
    "enqueue": (
        *("zeCommandQueueExecuteCommandLists", "zeCommandListImmediateAppendCommandListsExp"),
        *("zeCommandListAppendBarrier", "zeEventCreate"),
    ),
}
"""The driver calls that are made to fail under each kind of UR call."""


class _Command(NamedTuple):
    verb: str
    arguments: str
    touch: Touch


def _usm_work(w: Writer, device: int) -> _Command:
    verb, call = w.dice.pick([("usm_fill", fill_call), ("usm_memcpy", copy_call)])
    return _Command(verb, *call(w, device, *_LASTING))


def _launch(w: Writer, device: int) -> _Command:
    data = span(w, device, SIZE, *_LASTING)
    arguments = f"add_one, [1], arguments=[{data}, {data.size}]"
    return _Command("kernel_launch", arguments, Touch(data.cells, data.cells))


def _hint(w: Writer, device: int) -> _Command:
    part = span(w, device, SIZE, "host", "shared")
    return _Command(w.dice.pick(("usm_prefetch", "usm_advise")), f"{part}, {SIZE}", Touch())


def _buffer_work(w: Writer, device: int) -> _Command:
    part = span(w, device, CELL * w.dice.pick((1, 2)), *BUFFERS)
    name, verb = part.memory.name, w.dice.pick(("read", "write", "fill", "copy"))
    if verb == "fill":
        arguments, touch = f"{name}, {pattern(w)!r}, {part.offset}, {part.size}", Touch()
    elif verb == "copy":
        source = span(w, device, part.size, *BUFFERS, besides=part)
        arguments = f"{source.memory.name}, {name}, {source.offset}, {part.offset}, {part.size}"
        touch = Touch(source.cells)
    else:
        host = span(w, device, part.size, "host")
        arguments, touch = f"{name}, {part.offset}, {part.size}, {host}", Touch(host.cells)
        if verb == "read":
            return _Command("mem_buffer_read", arguments, Touch(part.cells, host.cells))
    return _Command(f"mem_buffer_{verb}", arguments, touch | Touch(writes=part.cells))


def _any_command(w: Writer, device: int) -> _Command:
    makers = [_usm_work] * 4 + [_launch] * 2 * ("kernels" in w.features)
    makers += [_hint] * ("hints" in w.features)
    makers += [_buffer_work] * 2 * any(memory.is_buffer for memory in w.memory)
    return w.dice.pick(makers)(w, device)


def _clash(first: Touch, second: Touch) -> bool:
    return bool(
        {*first.writes} & {*second.reads, *second.writes} or {*first.reads} & {*second.writes}
    )


def _needs_immediate_lists(w: Writer) -> bool:
    """Upstream says so of this variable."""
    return w.env.get("UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH") == "1"


def _may_fail(w: Writer, kind: str, before_retry: str = "") -> None:
    """At times, have the driver fail under the last line, which is then tried again."""
    if "faults" in w.features and w.dice.chance(0.04 if kind == "append" else 0.12):
        fault = f"out-of-host-memory:{1 + w.dice.below(3)}:{w.dice.pick(_FAILING[kind])}"
        w.lines[-1] = with_retry(w.lines[-1], fault, before_retry)


@move(3, "command-buffers")
def _record_command_buffer(w: Writer) -> None:
    if _needs_immediate_lists(w) and w.env.get("UR_L0_USE_IMMEDIATE_COMMANDLISTS") == "0":
        return
    dice, device = w.dice, w.dice.pick(w.queues).device
    traits = {
        "in_order": dice.chance(0.4),
        "profiling": dice.chance(0.3),
        "updatable": w.features >= {"command-buffer-updates", "kernels"} and dice.chance(0.5),
    }
    commands = [_any_command(w, device) for _ in range(dice.pick((0, 1, 1, 2, 2, 3, 3, 4, 6)))]
    made = RecordingModel(dice.name("commands"), "command_buffer", device)
    made.has_times = bool(commands) and traits["profiling"] and not traits["in_order"]
    made.may_run_twice = all(each.verb.endswith("fill") for each in commands)
    chosen = "".join(f", {name}=True" for name, is_set in traits.items() if is_set)
    w.lines.append(
        f"{made.name} = ur.command_buffer_create_exp(sim.context, sim.devices[{device}]{chosen})"
    )
    _may_fail(w, "create")
    _append_all(w, made, commands, traits["in_order"], traits["updatable"])
    finalize, release = (
        f"ur.command_buffer_{verb}_exp({made.name})" for verb in ("finalize", "release")
    )
    if "faults" in w.features and dice.chance(0.05):
        # UR does not say that it may be tried again, so the program gives this one up.
        fault = '"out-of-host-memory:1:zeCommandListAppendBarrier"'
        w.lines += [f"with suppress(UrError), sim.machine.faults.during({fault}):\n    {finalize}"]
        w.lines.append(release)
        return
    w.lines.append(finalize)
    w.last_lines.append(release)
    w.recordings.append(made)


def _append_all(
    w: Writer, made: RecordingModel, commands: list[_Command], in_order: bool, updatable: bool
) -> None:
    dice = w.dice

    def must_follow(first: _Command, second: _Command) -> bool:
        # An update may point a launch at any memory.
        may_change = updatable and "kernel_launch" in (first.verb, second.verb)
        return not in_order and (may_change or _clash(first.touch, second.touch))

    follows = [
        [n for n in range(at) if must_follow(commands[n], command) or dice.chance(0.2)]
        for at, command in enumerate(commands)
    ]
    points: dict[int, str] = {}
    for at, (verb, arguments, touch) in enumerate(commands):
        if updatable and verb == "kernel_launch":
            made.launches[label := dice.name("launch")] = touch
            arguments += f", label={label!r}"
        else:
            made.fixed |= touch
        if follows[at]:
            arguments += f", after=[{', '.join(points[n] for n in follows[at])}]"
        line = f"ur.command_buffer_append_{verb}_exp({made.name}, {arguments}"
        if any(at in each for each in follows) or dice.chance(0.3):
            points[at] = dice.name("point")
            line = f"{points[at]} = {line}, sync_point=True"
        w.lines.append(f"{line})")
        _may_fail(w, "append")


def _can_update(w: Writer, recording: RecordingModel) -> bool:
    """UR has a program ask the device whether arguments can be updated."""
    cards = w.machine.partition(":")[0].split(",")
    return load_profile(cards[recording.device % len(cards)]).launch.mutable_kernels


@move(3, "command-buffer-updates")
def _update_launch(w: Writer) -> None:
    if updatable := [each for each in w.recordings if each.launches and _can_update(w, each)]:
        chosen = w.dice.pick(updatable)
        label = w.dice.pick(list(chosen.launches))
        data = span(w, chosen.device, SIZE, *_LASTING)
        chosen.launches[label] = Touch(data.cells, data.cells)
        change = f"{label!r}, {{0: {data}, 1: {any_size(w)}}}"
        w.lines.append(f"ur.command_buffer_update_kernel_launch_exp({chosen.name}, {change})")


@move(1, "command-buffers")
def _release_command_buffer(w: Writer) -> None:
    if held := [each for each in w.recordings if each.kind == "command_buffer"]:
        w.recordings.remove(chosen := w.dice.pick(held))
        w.lines.append(f"ur.command_buffer_release_exp({chosen.name})")
        w.last_lines.remove(w.lines[-1])
        w.seen |= chosen.latest


@move(1, "graphs")
def _capture_graph(w: Writer) -> None:
    dice, origin = w.dice, w.dice.pick(w.queues)
    graph, made = dice.name("graph"), RecordingModel(dice.name("runnable"), "graph", origin.device)
    peers = [queue for queue in w.queues if queue.device == origin.device]
    events: list[str] = []
    w.lines.append(f"ur.queue_begin_graph_capture_exp({origin.name})")
    # Each command waits for the one before, so a step to another queue forks and the last joins.
    for queue in [origin, *[dice.pick(peers), origin] * dice.below(2)]:
        verb, arguments, touched = _usm_work(w, origin.device)
        made.fixed |= touched
        wait = f", wait=[{events[-1]}]" if events else ""
        events.append(dice.name("e"))
        w.lines.append(
            f"{events[-1]} = ur.enqueue_{verb}({queue.name}, {arguments}{wait}, event=True)"
        )
        w.lines += [f"ur.queue_is_graph_capture_enabled_exp({queue.name})"] * dice.below(2)
    w.lines.append(f"{graph} = ur.queue_end_graph_capture_exp({origin.name})")
    w.lines += [f"ur.event_release({event})" for event in events]
    w.lines.append(f"{made.name} = ur.graph_instantiate_graph_exp({graph})")
    w.last_lines.append(f"ur.graph_executable_graph_destroy_exp({made.name})")
    w.last_lines.append(f"ur.graph_destroy_exp({graph})")
    w.recordings.append(made)


def _recordings(w: Writer, kind: str, device: int) -> list[RecordingModel]:
    return [each for each in w.recordings if (each.kind, each.device) == (kind, device)]


@move(5, "graphs")
def _run_graph(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    if fitting := _recordings(w, "graph", queue.device):
        chosen = w.dice.pick(fitting)
        w.enqueue(queue, f"enqueue_graph_exp({queue.name}, {chosen.name}", chosen.touch)


@move(12, "command-buffers")
def _run_command_buffer(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    fitting = _recordings(w, "command_buffer", queue.device)
    if not fitting or (queue.batched and _needs_immediate_lists(w)):
        return
    chosen = w.dice.pick(fitting)
    call = f"enqueue_command_buffer_exp({queue.name}, {chosen.name}"
    floor, queue.floor = queue.floor, queue.floor | chosen.latest
    done = w.enqueue(queue, call, chosen.touch)
    queue.floor = queue.floor if queue.in_order else floor
    chosen.latest = done.covers
    done.has_times &= chosen.has_times
    if chosen.may_run_twice:
        _may_fail(w, "enqueue", f"ur.queue_finish({queue.name})")
