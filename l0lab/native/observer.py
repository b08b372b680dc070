"""Reads the UR calls that the tracing layer logs, as they happen, for the contract checks.

The layer names a call as it begins, but gives its arguments only as it returns.
"""

import re
from collections import Counter, defaultdict

from attrs import define, field

from adapter.contract.checker import Checker
from l0lab.native.records import Recorder
from l0lab.native.saved_log import SavedLog
from l0lab.replay.scanner import Scanner
from l0lab.replay.signs import shows_sycl
from l0sim import Call, Holdings, InputError, Location, Machine, Thread
from l0sim.native import Client, DriverServer, Life

_NO_LINE = Location("native code", 0)
_OPENING = re.compile(r"---> \w+$")


@define(eq=False)
class _Reader:
    """One thread's part of the log."""

    scanner: Scanner = field(factory=lambda: Scanner(()))
    text: str = ""
    uncopied: str = ""
    """The start of a line, which 2025.0 writes as a call begins."""
    life: Life | None = None
    open: list[Call] = field(factory=list)


class UrObserver:
    def __init__(self, machine: Machine, holdings: Holdings) -> None:
        self.calls: Counter[str] = Counter()
        self.unreadable: Counter[str] = Counter()
        """The calls that were logged in a form that we do not know."""
        self.copy: SavedLog | None = None
        """Where the log goes on to."""
        self.under_sycl = False
        self.checker = checker = Checker(machine, holdings)
        self._machine = machine
        self._holdings = holdings
        self._readers: defaultdict[Thread, _Reader] = defaultdict(_Reader)
        self._recorders: defaultdict[Life, Recorder] = defaultdict(lambda: Recorder(checker))

    def listen_to(self, server: DriverServer) -> None:
        server.on_log = self.read

    def finish(self) -> None:
        self.copy_the_rest()

    def read(self, client: Client, text: str) -> None:
        """Take what the current thread has logged."""
        thread = self._machine.host.current_thread
        reader = self._readers[thread]
        reader.text += text
        if not (reader.text.endswith("\n") or _OPENING.search(reader.text)):
            return
        text, reader.text = reader.text, ""
        if self.copy is not None:
            reader.life, reader.uncopied = client.life, reader.uncopied + text
            if text.endswith("\n"):
                self._copy(reader)
        assert thread.location is not None
        try:
            for logged in reader.scanner.scan(text, _NO_LINE):
                if reader.open:
                    record = self.checker.close(reader.open.pop())
                    self._recorders[client.life].submit(record, logged, client)
                    self.under_sycl |= logged.succeeded and shows_sycl(logged)
        except InputError:
            self.unreadable[thread.call.function if thread.call else "a call"] += 1
        for begun in reader.scanner.open[len(reader.open) :]:
            if not self.calls:
                self._machine.judge_growth_against(self._holdings)
            self.calls[begun.function] += 1
            reader.open.append(call := Call(begun.function, None, thread.location))
            self.checker.open(call)
        thread.call = reader.open[-1] if reader.open else None

    def copy_the_rest(self) -> None:
        for reader in self._readers.values():
            if reader.uncopied:
                reader.uncopied += "\n"
                self._copy(reader)

    def _copy(self, reader: _Reader) -> None:
        assert self.copy is not None
        self.copy.write(reader.life, reader.uncopied)
        reader.uncopied = ""
