"""How long the device works in a run, and jitter on that."""

import random

from l0sim import Command, Machine, Op

JITTERS = 6
"""How many more runs a threaded workload gets."""
_WIDEST_FACTOR = 1.25
_EACH_COMMAND = 0.1


class BusyTime:
    """The time in which any engine had a copy, a fill or a kernel running."""

    def __init__(self) -> None:
        self.ns = 0

    def attach(self, machine: Machine) -> None:
        self._scheduler = machine.scheduler
        self._spans: list[tuple[int, int]] = []
        machine.hooks.ending.append(self._ending)

    def _ending(self, command: Command) -> None:
        op, spans = command.op, self._spans
        if op.is_work and not (op.on_host or op.on_cpu):
            start_ns, end_ns = command.start_ns, self._scheduler.now_ns
            while spans and spans[-1][1] >= start_ns:
                earlier_start_ns, earlier_end_ns = spans.pop()
                self.ns -= earlier_end_ns - earlier_start_ns
                start_ns = min(start_ns, earlier_start_ns)
            spans.append((start_ns, end_ns))
            self.ns += end_ns - start_ns


def jitter(machine: Machine, number: int) -> None:
    """Stretch all work by a factor that rises with `number`, from 1, and each command a little."""
    factor = _WIDEST_FACTOR ** (2 * (number - 1) / (JITTERS - 1) - 1)
    draw = random.Random(number).random

    def stretch(op: Op) -> None:
        if op.is_work:
            op.cost_ns = round(op.cost_ns * factor * (1 + _EACH_COMMAND * (2 * draw() - 1)))

    machine.hooks.appended.append(stretch)
