"""Whether a program that waits in vain may yet get on by itself, as `/proc` shows it."""

import os
import re
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from l0sim.native.process import Fault, Process
from l0sim.native.protocol import WORKER_NAME

NAPS = 6
"""How many grace periods a thread gets that sleeps, or waits for input."""
_BUSY_SHARE = 0.05
_FUTEX, _TIMEOUT_ARGUMENT = "202", 4
_NEEDS_WAKING = ("34", "45")  # pause, and the recvfrom of a call to l0sim
_MAX_FINGERPRINT_BYTES = 2**29

Task = Path
"""A thread's folder in `/proc`."""


def tasks_of(pid: int, workers: bool = False) -> list[Task]:
    """Return the program's own threads, or else the one that runs its host functions."""
    found = []
    with suppress(OSError):
        found = list(Path(f"/proc/{pid}/task").iterdir())
    return [task for task in found if (_read(task, "comm").strip() == WORKER_NAME) == workers]


def command_of(pid: int) -> list[str]:
    return _read(Path(f"/proc/{pid}"), "cmdline").split("\0")[:-1]


def parent_of(pid: int) -> int:
    """Return 0 if it has none, or has gone."""
    fields = _read(Path(f"/proc/{pid}"), "stat").rpartition(")")[2].split()
    return int(fields[1]) if fields else 0


def family_of(pid: int) -> list[int]:
    """Return it and its descendants."""
    children: defaultdict[int, list[int]] = defaultdict(list)
    for other in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        children[parent_of(other)].append(other)
    family = [pid] if pid else []
    for each in family:
        family += children[each]
    return family


def waits_for_a_lock(task: Task) -> bool:
    """Whether it waits, with no timeout, for a lock, a condition or another thread."""
    words = _read(task, "syscall").split()
    return words[:1] == [_FUTEX] and words[_TIMEOUT_ARGUMENT] == "0x0"


def catches(pid: int, signal: int) -> bool:
    caught = re.search(r"SigCgt:\s*(\w+)", _read(Path(f"/proc/{pid}"), "status"))
    return bool(caught and int(caught[1], 16) >> (signal - 1) & 1)


def turns_of(task: Task) -> str:
    """Return something that changes each time that it runs."""
    return " ".join(line for line in _read(task, "status").splitlines() if "ctxt_switches" in line)


def _read(task: Task, name: str) -> str:
    try:
        return (task / name).read_text(errors="replace")
    except OSError:
        return ""


def _cpu_s(task: Task) -> float:
    user_and_system = _read(task, "stat").rpartition(")")[2].split()[11:13]
    return sum(map(int, user_and_system)) / os.sysconf("SC_CLK_TCK")


def _wakes_by_itself(task: Task) -> bool:
    words = _read(task, "syscall").split()
    if not words or words[0] in _NEEDS_WAKING:
        return False
    return words[0] != _FUTEX or words[_TIMEOUT_ARGUMENT] != "0x0"


class Vigil:
    """Gives threads a grace period, several if one sleeps, and no end while one computes."""

    def __init__(self, grace_s: float, tasks: Callable[[], Iterable[Task]]) -> None:
        self._grace_s = grace_s
        self._tasks = tasks
        self._used_s = {task: _cpu_s(task) for task in tasks()}
        self._due = time.monotonic() + grace_s
        self._naps = 0
        self._is_over = not self._used_s
        self.had_threads = bool(self._used_s)

    @property
    def left_s(self) -> float:
        """The time until it looks again."""
        return max(self._due - time.monotonic(), 0)

    def is_over(self) -> bool:
        if self._is_over or self.left_s:
            return self._is_over
        before, self._used_s = self._used_s, {task: _cpu_s(task) for task in self._tasks()}
        used_s = sum(now - before.get(task, 0) for task, now in self._used_s.items())
        computes = used_s > _BUSY_SHARE * self._grace_s > 0
        self._naps = 0 if computes else self._naps + 1
        may_wake = self._naps < NAPS and any(map(_wakes_by_itself, self._used_s))
        self._is_over = not (computes or may_wake)
        self._due = time.monotonic() + self._grace_s
        return self._is_over


def fingerprint(pid: int, process: Process) -> int | None:
    """Return a checksum of all that the process can count in, unless that is too large."""
    mappings = (line.split() for line in _read(Path(f"/proc/{pid}"), "maps").splitlines())
    spans = [
        [int(end, 16) for end in m[0].split("-")]
        for m in mappings
        if m[1].startswith("rw") and m[1][3] == "p"
    ]
    if not spans or sum(end - start for start, end in spans) > _MAX_FINGERPRINT_BYTES:
        return None
    checksum = 0
    for start, end in spans:
        with suppress(Fault):
            checksum = zlib.crc32(process.read(start, end - start), checksum)
    return checksum
