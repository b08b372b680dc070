"""What `/proc` shows of a process and its threads. Of one that has gone, it shows nothing."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from l0sim.native.protocol import WORKER_NAME

_FUTEX, _TIMEOUT_ARGUMENT = "202", 4
_NEEDS_WAKING = ("34", "45")  # pause, and the recvfrom of a call to l0sim
_MAPPING = re.compile(r"^(\w+)-(\w+) (\S+) (\w+) \S+ \d+ *(.*)", re.MULTILINE)

Task = Path
"""A thread's folder in `/proc`."""


class Mapping(NamedTuple):
    start: int
    end: int
    access: str
    """Such as `r-xp`."""
    offset: int
    path: str


def mappings_of(pid: int) -> list[Mapping]:
    with suppress(OSError):
        return mappings_in(Path(f"/proc/{pid}/maps").read_text(errors="surrogateescape"))
    return []


def mappings_in(maps: str) -> list[Mapping]:
    return [
        Mapping(int(start, 16), int(end, 16), access, int(offset, 16), path)
        for start, end, access, offset, path in _MAPPING.findall(maps)
    ]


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


def cpu_s(task: Task) -> float:
    user_and_system = _read(task, "stat").rpartition(")")[2].split()[11:13]
    return sum(map(int, user_and_system)) / os.sysconf("SC_CLK_TCK")


def wakes_by_itself(task: Task) -> bool:
    words = _read(task, "syscall").split()
    if not words or words[0] in _NEEDS_WAKING:
        return False
    return words[0] != _FUTEX or words[_TIMEOUT_ARGUMENT] != "0x0"


def _read(task: Task, name: str) -> str:
    try:
        return (task / name).read_text(errors="replace")
    except OSError:
        return ""
