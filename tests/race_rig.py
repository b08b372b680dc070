"""Random SYCL programs of kernels, copies and host accesses, and an oracle that judges them.

A program is a list of steps, which tests/kernels/scripted.cpp runs. The oracle knows only those
steps and SYCL's rules, and uses nothing of l0sim.
"""

import json
import random
import re
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sycl_rig import adapter_option, compiled

SOURCE = Path(__file__).parent / "kernels/scripted.cpp"
HOST, DEVICE, SHARED = range(3)
WORK = "bytes", "words", "scatter", "atomic", "copy", "fill"
TOUCHES = "read", "write", "peek", "poke"
SCATTER_BYTES = 256
TRUSTING_FINISH, LOST_BARRIER = "finish-trusts-last-command", "ooo-barrier-holds-one-list"
BUGS = {
    "v1": (TRUSTING_FINISH, "UR-WAIT-RETURNED-EARLY", "finish"),
    "v2": (LOST_BARRIER, "UR-BARRIER", "barrier"),
}
"""Those of the compiler's own adapters: the catalogue's entry, its rule and the step it needs."""


class Step(NamedTuple):
    kind: str
    subject: int = 0
    """The queue of a command or a finish, or the event of a wait or a poll."""
    after: tuple = ()
    to: tuple = (0, 0)
    """A block and an offset."""
    count: int = 0
    stride: int = 1
    source: tuple = (0, 0)

    def words(self):
        if self.kind in TOUCHES:
            return self.kind, *self.to, self.count
        if self.kind not in (*WORK, "barrier"):
            return self.kind, self.subject
        operands = (*self.to, self.count, self.stride, *self.source) * (self.kind in WORK)
        return self.kind, self.subject, len(self.after), *self.after, *operands

    def moves(self):
        """Return the offset that each work-item stores to and loads from, and their width."""
        width = 4 if self.kind in ("words", "atomic") else 1
        items = range(self.count)
        if self.kind == "scatter":
            stores = [(i * i + i) // 2 % SCATTER_BYTES for i in items]
        else:
            stores = [i * self.stride * width for i in items]
        loads = stores if self.kind == "words" else [i * width for i in items]
        return [self.to[1] + n for n in stores], [self.source[1] + n for n in loads], width

    def footprint(self):
        """Return the bytes that it reads, writes and changes atomically."""
        stores, loads, width = self.moves()
        to = {(self.to[0], at + n) for at in stores for n in range(width)}
        source = {(self.source[0], at + n) for at in loads for n in range(width)}
        if self.kind in ("read", "peek"):
            return to, set(), set()
        if self.kind in ("write", "poke", "fill"):
            return set(), to, set()
        return (source, set(), to) if self.kind == "atomic" else (source, to, set())


class Program(NamedTuple):
    name: str
    in_order: list
    blocks: list
    """The size and the kind of each."""
    steps: list

    def text(self):
        lines = [(self.name,), *(("in_order" if q else "out_of_order",) for q in self.in_order)]
        lines += [*(("block", *block) for block in self.blocks), *map(Step.words, self.steps)]
        return "".join(" ".join(map(str, line)) + "\n" for line in [*lines, ("end",)])


def clash(first, second):
    (reads, writes, atomics), (its_reads, its_writes, its_atomics) = first, second
    return bool(
        writes & (its_reads | its_writes | its_atomics)
        or its_writes & (reads | atomics)
        or atomics & its_reads
        or its_atomics & reads
    )


def races_of(program, broken=None):
    """The oracle: return the kinds of each two steps that clash, and that SYCL leaves unordered.

    With one of `BUGS` as `broken`, the promise that it breaks orders nothing.
    """
    host, before, commands, accesses = set(), {}, [], []
    for number, step in enumerate(program.steps):
        on_queue = [n for n in commands if program.steps[n].subject == step.subject]
        if step.kind in ("wait", "poll", "finish"):
            waited = on_queue if step.kind == "finish" else [commands[step.subject]]
            may_be_lost = step.kind == "finish" and not program.in_order[step.subject]
            if not (may_be_lost and broken == TRUSTING_FINISH):
                host = host.union(waited, *(before[n] for n in waited))
        elif step.kind in TOUCHES:
            before[number], host = host, host | {number}
        else:
            follows_all = program.in_order[step.subject] or step.kind == "barrier"
            barriers = [n for n in on_queue if program.steps[n].kind == "barrier"]
            edges = on_queue if follows_all else barriers * (broken != LOST_BARRIER)
            edges = edges + [commands[event] for event in step.after]
            before[number] = host.union(edges, *(before[n] for n in edges))
            commands.append(number)
        if step.kind in (*WORK, *TOUCHES):
            accesses.append((number, step.kind, step.footprint()))
    return {
        (kind, later_kind)
        for (number, kind, ours), (later, later_kind, theirs) in combinations(accesses, 2)
        if number not in before[later] and clash(ours, theirs)
    }


def sum_of(program):
    """Return what a program with no race prints."""
    memory = [bytearray([number]) * size for number, (size, _) in enumerate(program.blocks)]
    told = bytearray()
    for step in program.steps:
        to, source = memory[step.to[0]], memory[step.source[0]]
        stores, loads, width = step.moves()
        for item, (at, load) in enumerate(zip(stores, loads, strict=True)):
            old = int.from_bytes(to[at : at + width], "little")
            given = int.from_bytes(source[load : load + width], "little")
            values = {"bytes": old + given + 1, "words": given + item, "atomic": old + given}
            values |= {"fill": step.count % 251, "write": 9, "poke": 9, "read": old, "peek": old}
            value = values.get(step.kind, given) % 256**width
            to[at : at + width] = value.to_bytes(width, "little")
            told += bytes([value] if step.kind in TOUCHES else [])
    total = 0
    for byte in told + b"".join(memory):
        total = (total * 31 + byte) % 2**32
    return total


class _Author:
    """Gives each step just the dependencies that it needs, as a careful programmer would."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        in_order = [rng.random() < 0.5 for _ in range(rng.randint(1, 3))]
        in_order[0] &= len(in_order) > 1
        sizes = [rng.choice([256, 256, 320, 1000, 9000]) for _ in range(rng.randint(2, 5))]
        kinds = [SHARED, *(rng.randrange(3) for _ in sizes[1:])]
        self.program = Program(f"seed{seed}", in_order, [*zip(sizes, kinds, strict=True)], [])
        self.touched, self.known, self.waited = [], [], set()
        self.queued = [[] for _ in in_order]
        self.implied = [set() for _ in in_order]
        self.needed = []
        """Each dependency, as the number of its step and its event."""

    def write(self):
        for _ in range(self.rng.randint(10, 30)):
            luck, queue = self.rng.random(), self.rng.randrange(len(self.queued))
            if luck < 0.04 and not self.program.in_order[queue]:
                self.submit(Step("barrier", queue), (set(), set(), set()))
            elif luck < 0.08 and self.known:
                self.wait(self.rng.randrange(len(self.known)))
            elif luck < 0.35:
                step = self.access(self.rng.choice(TOUCHES), 0)
                for event in self.missing(step.footprint(), self.waited):
                    if event not in self.waited:
                        self.needed.append((len(self.program.steps), None))
                        self.wait(event)
                self.program.steps.append(step)
            else:
                step = self.access(self.rng.choice(WORK), queue)
                self.submit(step, step.footprint())

    def access(self, kind, queue):
        rng, blocks = self.rng, self.program.blocks
        reachable = [n for n, (_, at) in enumerate(blocks) if kind in WORK or at != DEVICE]
        to = rng.choice(reachable)
        source = rng.choice([n for n in range(len(blocks)) if n != to])
        width = 4 if kind in ("words", "atomic") else 1
        stride = rng.choice([1, 1, 2, 3]) if kind in ("bytes", "words", "atomic") else 1
        room = 48 if kind in ("peek", "poke") else min(blocks[to][0], blocks[source][0])
        room = SCATTER_BYTES // 4 if kind == "scatter" else rng.choice([min(room, 48), room])
        count = rng.randint(1, room // width // stride)
        span = SCATTER_BYTES if kind == "scatter" else count * stride * width
        at = [rng.randrange(0, blocks[block][0] - span + 1, width) for block in (to, source)]
        return Step(kind, queue, (), (to, at[0]), count, stride, (source, at[1]))

    def missing(self, footprint, known):
        events = []
        for event in reversed(range(len(self.known))):
            if event not in known and clash(self.touched[event], footprint):
                events.append(event)
                known = known | self.known[event]
        return events

    def submit(self, step, footprint):
        queue, event = step.subject, len(self.known)
        known = self.waited | self.implied[queue]
        after = self.missing(footprint, known)
        self.needed += [(len(self.program.steps), each) for each in after]
        earlier = self.queued[queue] if step.kind == "barrier" else after
        self.known.append(known.union([event], *(self.known[each] for each in earlier)))
        self.touched.append(footprint)
        self.queued[queue].append(event)
        if step.kind == "barrier" or self.program.in_order[queue]:
            self.implied[queue] = self.known[event]
        self.program.steps.append(step._replace(after=tuple(after)))

    def wait(self, event):
        kind = self.rng.choice(["wait", "wait", "poll", "finish"])
        queue = next(n for n, events in enumerate(self.queued) if event in events)
        events = self.queued[queue] if kind == "finish" else [event]
        self.waited = self.waited.union(*(self.known[each] for each in events))
        self.program.steps.append(Step(kind, queue if kind == "finish" else event))

    def without(self, number, event):
        steps = [*self.program.steps]
        if event is None:
            del steps[number]
        else:
            after = tuple(each for each in steps[number].after if each != event)
            steps[number] = steps[number]._replace(after=after)
        return self.program._replace(steps=steps)


def random_program(seed):
    """An odd seed's lacks one dependency that it needs."""
    for attempt in range(100):
        author = _Author(f"{seed}.{attempt}" if attempt else seed)
        author.write()
        author.program = author.program._replace(name=f"seed{seed}")
        assert not races_of(author.program)
        if seed % 2 == 0:
            return author.program
        # A later wait may make up for one that is left out.
        for dependency in author.rng.sample(author.needed, len(author.needed)):
            if races_of(careless := author.without(*dependency)):
                return careless
    raise AssertionError(seed)


def disagreements(seeds, adapter):
    """Run those programs in one process.

    Return how l0sim differs from the oracle, by name, and how many show a bug of the adapter's.
    """
    programs = [*map(random_program, seeds)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        command = sys.executable, "-m", "l0lab", "exec", "--json", path, adapter_option(adapter)
        script = "".join(program.text() for program in programs)
        run = subprocess.run(
            [*command, compiled(SOURCE)], input=script, capture_output=True, text=True
        )
        assert len(run.stdout.split()) == len(programs), run.stderr
        report = json.loads(path.read_text())
    found = [each for each in report["findings"] if each["rule"] != "UR-CONTEXT-KEPT"]
    problems, broken = {"no program": [each["rule"] for each in found if not each["test"]]}, 0
    for program, printed in zip(programs, run.stdout.split(), strict=True):
        races, drawn = races_of(program), {_told(f) for f in found if f["test"] == program.name}
        true = {("ZE-MEM-RACE", "error", "program", *kinds) for kinds in races}
        wrong = [f"missed: {sorted(races)}"] * bool(races and not drawn & true)
        bug, rule, needed = BUGS[adapter]
        lost = {each for each in drawn if each[:3] == (rule, "error", "adapter")}
        if lost and any(step.kind == needed for step in program.steps):
            broken += 1
            true |= lost | {("ZE-MEM-RACE", "error", "adapter", *k) for k in races_of(program, bug)}
        wrong += [f"false alarm: {each}" for each in drawn - true]
        wrong += ["wrong result"] * (not drawn and not races and int(printed) != sum_of(program))
        problems[program.name] = wrong
    return {name: wrong for name, wrong in problems.items() if wrong}, broken


def _told(finding):
    lines = SOURCE.read_text().splitlines()
    first = next((side["source"] for side in finding["sides"] if side["role"] == "first"), None)
    kinds = (
        re.sub(r".*// ", "", lines[source["line"] - 1]) if source else None
        for source in (first, finding["source"])
    )
    return finding["rule"], finding["severity"], finding["blame"], *kinds
