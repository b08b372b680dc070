"""What AddressSanitizer and ThreadSanitizer need, and their reports as findings."""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from mmap import PROT_READ, mmap
from pathlib import Path
from typing import NamedTuple

from l0sim.core.calls import Call
from l0sim.core.findings import Blame, Findings, Side
from l0sim.native import rules
from l0sim.native.backtraces import Backtrace, Life
from l0sim.native.protocol import THREAD_SANITIZER
from l0sim.native.symbols import Site

_OPTIONS = {"ASAN_OPTIONS": "", "TSAN_OPTIONS": "exitcode=0"}
"""A race does not end the program, and whether it fails the run is for its finding to say."""
_FRAMES_AS_SITES = 'stack_trace_format="    #%n %m+%o"'
_RUNTIMES = re.compile(r"=> (/.*/lib(?:[at]san|clang_rt\.[at]san|stdc\+\+)[^/]*) \(0x")
_REPORT = re.compile(
    r"^(?:=+\d+=+)?(?:ERROR|WARNING): (?P<tool>\w+Sanitizer): (?P<kind>[^\n]*)\n"
    r"(?P<body>.*?)^SUMMARY: [^\n]*\n(?:Shadow bytes.*?ABORTING\n)?",
    re.MULTILINE | re.DOTALL,
)
_STACK = re.compile(r"^ *(?P<heading>[^\s#].*)\n(?P<frames>(?: +#\d+ .*\n)+)", re.MULTILINE)
_FRAME = re.compile(r"#\d+ (/.*)\+0x([0-9a-f]+)$", re.MULTILINE)
_ADDRESSES = re.compile(
    r" (?:on (?:unknown )?address|at|on|in thread T\d+:) 0x.*?(?= by | thread|$)"
)
_ASIDES = re.compile(r" \(.*\)| here:$| at:$| from:$|:$|^=+\d+=+")
_NOISE = re.compile(r"=*|=+\d+=+ABORTING|\w+Sanitizer(:DEADLYSIGNAL|: reported \d+ warnings)")
_GIVING_BACK = re.compile(r"ur\w+(Release|Free|Destroy)")


class Sanitizer(NamedTuple):
    name: str
    symbol: str
    """What code that was built with it calls."""

    @property
    def sees_freed_memory(self) -> bool:
        return self == ADDRESS

    @property
    def is_loaded(self) -> bool:
        return hasattr(ctypes.CDLL(None), self.symbol)


ADDRESS = Sanitizer("AddressSanitizer", "__asan_init")
THREAD = Sanitizer("ThreadSanitizer", THREAD_SANITIZER)


def sanitizer_of(library: Path) -> Sanitizer | None:
    with open(library, "rb") as file:
        if not os.fstat(file.fileno()).st_size:
            return None
        with mmap(file.fileno(), 0, prot=PROT_READ) as image:
            used = (s for s in (ADDRESS, THREAD) if image.find(f"\0{s.symbol}\0".encode()) >= 0)
            return next(used, None)


def runtimes_of(library: Path) -> list[str]:
    """Return what a process must preload for a sanitized library, if that names its runtime.

    The C++ library comes too, as the runtime looks for its functions only at the start.
    """
    shell = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    needed = subprocess.run(["ldd", library], env=shell, capture_output=True, errors="replace")
    paths = sorted(_RUNTIMES.findall(needed.stdout), key=lambda path: "libstdc++" in path)
    return paths if paths and "libstdc++" not in paths[0] else []


def sanitizer_options(variables: Mapping[str, str], *options: str) -> dict[str, str]:
    """Return both tools' variables, with `options`. The user's own outrank all but the format."""
    return {
        name: ":".join(filter(None, (own, *options, variables.get(name), _FRAMES_AS_SITES)))
        for name, own in _OPTIONS.items()
    }


class SanitizerLog:
    """What the sanitizer of one process has written to a file."""

    def __init__(self, path: str, life: Life, findings: Findings, is_ours: bool) -> None:
        """If the process `is_ours`, it runs Python, and gives UR no handle that was released."""
        self._path = path
        self._life = life
        self._findings = findings
        self._is_ours = is_ours
        self._taken = 0

    def report(self, test: str | None = None, caller: Callable[[], Call] | None = None) -> bool:
        """Record the reports that are new and whole. Return whether there was one."""
        text, end = self._unread(), 0
        for report in _REPORT.finditer(text):
            self._pass_on(text[end : report.start()])
            end = report.end()
            stacks = list(self._stacks(report["body"], test))
            groups = [[each] for each in stacks] if report["tool"] == "LeakSanitizer" else [stacks]
            for group in groups:
                self._record(report["tool"], _plain(report["kind"]), group, caller and caller())
        self._taken += end
        return end > 0

    def close(self) -> None:
        """Whatever else it said, such as why it could not start, goes where it would have gone."""
        self._pass_on(self._unread())

    def _unread(self) -> str:
        with open(self._path, "rb") as file:
            file.seek(self._taken)
            return file.read().decode("latin-1")

    def _pass_on(self, text: str) -> None:
        lines = [line for line in text.splitlines() if not _NOISE.fullmatch(line)]
        sys.stderr.write("".join(f"{os.fsdecode(line.encode('latin-1'))}\n" for line in lines))

    def _stacks(self, body: str, test: str | None) -> Iterator[tuple[str, Backtrace]]:
        for stack in _STACK.finditer(f"the fault\n{body}"):
            # Each level of inlining has a line of its own.
            frames = dict.fromkeys(_FRAME.findall(stack["frames"]))
            sites = [
                Site(os.fsdecode(path.encode("latin-1")), int(at, 16), 0) for path, at in frames
            ]
            yield _plain(stack["heading"]), Backtrace(self._life, sites.copy).in_test(test)

    def _record(
        self, tool: str, kind: str, stacks: list[tuple[str, Backtrace]], call: Call | None
    ) -> None:
        rule = rules.SANITIZER_THREAD if tool == THREAD.name else rules.SANITIZER_MEMORY
        if not stacks:
            self._findings.add(rule, call, f"{tool}: {kind}", cause=kind, blame="unknown")
            return
        (access, first), *others = stacks
        second = [stack for _, stack in others[:1]]
        accesses = first, *second
        if tool == THREAD.name and self._is_ours and not any(s.ends_in_ur for s in accesses):
            # It sees only some of what Python does to order its threads.
            return
        sides = [
            Side(
                _role_of(heading),
                Call(heading, None, stack),
                sentence=f"{heading[0].upper()}{heading[1:]} at {stack.adapter_source or stack}.",
            )
            for heading, stack in others
            if stack.sites
        ]
        self._findings.add(
            rule,
            call or Call(tool, None, first),
            f"{tool}: {kind} ({access})",
            *sides,
            cause=(kind, *first.sites[:1]),
            blame=self._blame(first, second),
            within=first,
        )

    def _blame(self, first: Backtrace, second: list[Backtrace]) -> Blame:
        if all(stack.ends_in_the_program for stack in (first, *second)):
            return "unknown" if self._is_ours else "program"
        if not all(stack.ends_in_ur for stack in (first, *second)):
            return "unknown"
        # UR then reads what was freed just as well if the program uses a handle that it gave back.
        given_back = any(_GIVING_BACK.search(f.function) for s in second for f in s.frames)
        return "unknown" if given_back and not self._is_ours else "adapter"


def _role_of(heading: str) -> str:
    """An allocation may be told as `previously allocated by`, or `Location is ... allocated by`."""
    return "allocated" if "allocated by" in heading else heading.split()[0].lower()


def _plain(heading: str) -> str:
    """Addresses and ids would make reports differ between runs."""
    return _ASIDES.sub("", _ADDRESSES.sub("", _ASIDES.sub("", heading))).strip()
