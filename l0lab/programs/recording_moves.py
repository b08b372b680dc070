"""Steps that record commands once, in a graph or a command buffer, and run them later."""

from l0lab.programs.moves import copy_call, fill_call, move
from l0lab.programs.order import Touch
from l0lab.programs.writer import Writer

_LASTING = "host", "device", "shared"


def _some_work(w: Writer, device: int) -> tuple[str, str, Touch]:
    verb, call = w.dice.pick([("fill", fill_call), ("memcpy", copy_call)])
    return verb, *call(w, device, *_LASTING)


@move(1, "command-buffers")
def _record_command_buffer(w: Writer) -> None:
    dice, device = w.dice, w.dice.pick(w.queues).device
    name, in_order, touch, after = dice.name("commands"), dice.chance(0.5), Touch(), ""
    create = (
        f"ur.command_buffer_create_exp(sim.context, sim.devices[{device}], in_order={in_order})"
    )
    w.lines.append(f"{name} = {create}")
    for _ in range(1 + dice.below(3)):
        verb, arguments, touched = _some_work(w, device)
        touch |= touched
        append = f"ur.command_buffer_append_usm_{verb}_exp({name}, {arguments}{after}"
        if in_order and dice.chance(0.5):
            w.lines.append(f"{append})")
        else:
            w.lines.append(f"{(point := dice.name('point'))} = {append}, sync_point=True)")
            after = f", after=[{point}]"
    w.lines.append(f"ur.command_buffer_finalize_exp({name})")
    w.last_lines.append(f"ur.command_buffer_release_exp({name})")
    w.recordings.append((f"enqueue_command_buffer_exp({{}}, {name}", device, touch))


@move(1, "graphs")
def _capture_graph(w: Writer) -> None:
    dice, origin = w.dice, w.dice.pick(w.queues)
    graph, runnable, touch = dice.name("graph"), dice.name("runnable"), Touch()
    peers = [queue for queue in w.queues if queue.device == origin.device]
    events: list[str] = []
    w.lines.append(f"ur.queue_begin_graph_capture_exp({origin.name})")
    # Each command waits for the one before, so a step to another queue forks and the last joins.
    for queue in [origin, *[dice.pick(peers), origin] * dice.below(2)]:
        verb, arguments, touched = _some_work(w, origin.device)
        touch |= touched
        wait = f", wait=[{events[-1]}]" if events else ""
        events.append(dice.name("e"))
        w.lines.append(
            f"{events[-1]} = ur.enqueue_usm_{verb}({queue.name}, {arguments}{wait}, event=True)"
        )
        w.lines += [f"ur.queue_is_graph_capture_enabled_exp({queue.name})"] * dice.below(2)
    w.lines.append(f"{graph} = ur.queue_end_graph_capture_exp({origin.name})")
    w.lines += [f"ur.event_release({event})" for event in events]
    w.lines.append(f"{runnable} = ur.graph_instantiate_graph_exp({graph})")
    w.last_lines.append(f"ur.graph_executable_graph_destroy_exp({runnable})")
    w.last_lines.append(f"ur.graph_destroy_exp({graph})")
    w.recordings.append((f"enqueue_graph_exp({{}}, {runnable}", origin.device, touch))


@move(5)
def _run_recording(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    if fitting := [each for each in w.recordings if each[1] == queue.device]:
        call, _, touch = w.dice.pick(fitting)
        w.enqueue(queue, call.format(queue.name), touch)
