"""Gives each command its place in happens-before, and tells the checks what it touches.

The race check needs accesses in an order that agrees with happens-before. So a command is placed
only after all that it follows, and one that tells its accesses as it runs only when it ends.

One behind a signal that is not yet submitted, a reset or a host function is placed as it starts. So
among three such that race, the schedule may decide which pair is named, and one that never starts
is not judged.
"""

from l0sim.device.commands import Command, Op, Point, Stream
from l0sim.device.hooks import Hooks
from l0sim.device.ordering import Chain, Node, Order


class Placer:
    def __init__(self, order: Order, hooks: Hooks, places: bool) -> None:
        """Only the checks ask for all that a command follows, so only they need `places`."""
        self._order = order
        self._accessed = hooks.accessed
        self._places = places

    def link(self, stream: Stream, op: Op, now_ns: int) -> Command:
        """Make the command, with the ordering that its place in the stream gives it."""
        order = self._order
        order.step = step = order.step + 1
        order.unseen += 1
        after: list[Node]
        chain: Chain | None
        if op.after_all:
            after, chain = [*stream.tail], stream.barriers
            stream.tail.clear()
        else:
            gate = stream.gate
            after = [] if gate is None or gate.seen else [gate]
            chain = None if op.is_work else stream.gates
        command = Command(after, chain, step, step, op, stream, stream.submitted, now_ns, now_ns)
        if op.waits and chain is None:
            # Later commands follow its waits, though not the work itself.
            stream.gate = command.entry = Point(after, stream.gates, step, step, op)
            command.after = [command.entry]
            order.unseen += 1
        # The driver also flushes after work on a copy engine, and after a kernel with a scoped
        # signal on DG2 and Lunar Lake. That is not counted, as the same work has none elsewhere.
        if not op.is_work or op.on_host:
            stream.gate = command
        if self._places:
            known = _with_signallers(after, op) if op.waits else after
            if known is None or stream.unplaced or op.late_effect:
                stream.unplaced += 1
                order.unplaced.append(command)
            else:
                if command.entry is not None:
                    order.place(command.entry, known)
                    known = command.after
                order.place(command, known)
                for hook in self._accessed if op.accesses else ():
                    hook(command, op.accesses)
        return command

    def starting(self, command: Command) -> None:
        """Its waits have passed, so what a postponed command follows is now known."""
        if command.entry is not None:
            self._order.place(command.entry, command.entry.after)
        if not command.op.late_effect:
            self.place_postponed(command)

    def place_postponed(self, command: Command) -> None:
        command.stream.unplaced -= 1
        self._order.place(command, command.after)
        for hook in self._accessed if command.op.accesses else ():
            hook(command, command.op.accesses)


def _with_signallers(after: list[Node], op: Op) -> list[Node] | None:
    """Return `after` and the commands that will end the waits of `op`, if it is clear which."""
    after = after.copy()
    for flag in op.waits:
        if flag.pending_resets or len(flag.setters) != (0 if flag.is_set else 1):
            return None
        source = flag.source if flag.is_set else next(iter(flag.setters))
        if source is not None and not source.seen:
            if not source.rank:
                return None
            after.append(source)
    return after
