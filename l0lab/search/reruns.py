"""Spares the runs of one program what an earlier one in this process has done."""

from collections.abc import Callable

from l0lab.results.run import Run
from l0lab.running.setup import Setup
from l0sim import Machine, SpareWorker, Transcript, Transcripts

_SAMPLED = "random:", "pct:"
"""A token is run for its own sake, as when a failure is shrunk."""


class Reruns:
    def __init__(self) -> None:
        self.skipped = 0
        self._worker = SpareWorker()
        self._subject: object = None
        self._transcripts: Transcripts[Run] = Transcripts()

    def run(
        self, search: object, setup: Setup, execute: Callable[[Callable[[Machine], None]], Run]
    ) -> Run:
        """`execute` makes a run of that `search`, on a machine that it first hands to its argument.

        A schedule that would repeat a clean run gets the result of that.
        """
        if self._subject != (subject := (search, setup | Setup(schedule="timed"))):
            self._subject, self._transcripts = subject, Transcripts()
        name, transcripts = setup.schedule or "", []
        if name.startswith(_SAMPLED) and (known := self._transcripts.outcome_of(name)):
            self.skipped += 1
            return known

        def prepare(machine: Machine) -> None:
            machine.launcher.spare_worker = self._worker
            transcripts.append(Transcript(machine.scheduler.schedule))

        run = execute(prepare)
        if not run.errors:
            self._transcripts.add(transcripts[0], run)
        return run


RERUNS = Reruns()
