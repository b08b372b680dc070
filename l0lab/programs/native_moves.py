"""Steps that pass driver objects into and out of UR."""

from l0lab.programs.moves import move
from l0lab.programs.order import EventModel, QueueModel
from l0lab.programs.writer import Writer


@move(3, "native-events")
def _import_event(w: Writer) -> None:
    name, originals = w.dice.name("e"), [event for event in w.events if event.queue]
    if not originals or w.dice.chance(0.2):
        w.lines.append(f"{name} = ur.event_create_with_native_handle(None, sim.context)")
        w.events.append(EventModel(name, 0))
        return
    original = w.dice.pick(originals)
    assert original.queue is not None
    properties = "" if w.dice.chance(0.1) else ", NativeProperties(owned=False)"
    native = f"ur.event_get_native_handle({original.name})"
    w.lines.append(f"ur.event_retain({original.name})")
    w.last_lines.append(f"ur.event_release({original.name})")
    w.lines.append(
        f"{name} = ur.event_create_with_native_handle({native}, sim.context{properties})"
    )
    w.events.append(EventModel(name, original.covers, device=original.queue.device))


@move(1, "native-events")
def _wait_in_the_driver(w: Writer) -> None:
    if exported := [event for event in w.events if event.queue]:
        event = w.dice.pick(exported)
        w.lines.append(f"sim.ze.event_host_synchronize(ur.event_get_native_handle({event.name}))")
        w.seen |= event.covers


@move(1, "native-queues")
def _export_queue(w: Writer) -> None:
    w.lines.append(f"ur.queue_get_native_handle({w.dice.pick(w.queues).name})")


@move(1, "native-queues")
def _import_queue(w: Writer) -> None:
    """The list is the queue's own, as the program cannot know when UR has done with it."""
    if any(queue.imported for queue in w.queues):
        return
    device, native = w.dice.pick(w.queues).device, w.dice.name("native")
    queue = QueueModel(w.dice.name("q"), device, True, False, False, imported=True)
    context, own = "ur.context_get_native_handle(sim.context)", f"sim.devices[{device}]"
    where = f"{context}, ur.device_get_native_handle({own}), 0, 0"
    w.lines += [
        f"{native} = sim.ze.command_list_create_immediate({where}, CommandQueueFlag.IN_ORDER)",
        f"{queue.name} = ur.queue_create_with_native_handle("
        f"{native}, sim.context, {own}, NativeProperties(owned=True))",
    ]
    w.last_lines.append(f"ur.queue_release({queue.name})")
    w.queues.append(queue)
