"""Each access of a long random program races exactly if a plain closure of the order says so."""

import random

import pytest
from ze_rig import Rig

from l0sim import KernelCode
from l0sim.device.memory import Access

SPAN = 40


def bytes_of(access):
    """As a set of bits, like the sets of steps below."""
    offsets = (n for n in range(access.size) if not access.pitch or n % access.pitch < access.width)
    return sum(1 << n for n in offsets) << access.pointer.offset


class Program:
    """Under `eager`, a kernel tells its accesses during its append."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.rig = rig = Rig("eager")
        self.buffer, self.kernel = (
            rig.buffer(),
            rig.kernel(KernelCode("k", touches=lambda: self.due)),
        )
        self.lists = [rig.immediate(in_order=n % 3 == 2) for n in range(rng.choice([2, 4, 12]))]
        self.gate, self.appended = dict.fromkeys(self.lists, 0), dict.fromkeys(self.lists, 0)
        self.host, self.step, self.signals, self.log = 0, 1, [], []
        self.writing, self.caring = rng.choice([0.1, 0.5, 0.9]), rng.choice([0.5, 0.9, 0.97])
        self.waiting = rng.choice([0, 0.05, 0.4])
        self.places = [self.random_place() for _ in range(rng.choice([3, 8, 40]))]
        self.races = self.checked = 0

    def random_place(self):
        rng = self.rng
        start = self.buffer + rng.randrange(SPAN // 2)
        if rng.random() < 0.2:
            return Access.of_rows(start, rng.randint(3, 5), rng.randint(1, 3), 3, False)
        return Access(start, rng.choice([1, 2, 3, 4, 8, 9, SPAN // 2]), False)

    def random_access(self):
        rng = self.rng
        return rng.choice(self.places)._replace(
            writes=rng.random() < self.writing, atomic=rng.random() < 0.15
        )

    def rivals(self, access):
        touched, found = bytes_of(access), 0
        for step, other, its_bytes in self.log:
            if touched & its_bytes and (access.writes or other.writes):
                found |= step * (not (access.atomic and other.atomic))
        return found

    def events_for(self, before, accesses):
        """Return events that order those accesses, less one now and then, and what they order."""
        missing, events = 0, []
        for access in accesses:
            missing |= self.rivals(access) & ~before
        for event, known in reversed(self.signals):
            if missing & known:
                missing &= ~known
                if self.rng.random() < self.caring:
                    events.append(event)
                    before |= known
        return events, before

    def touch(self, before, accesses):
        self.step <<= 1
        self.races += sum(bool(self.rivals(access) & ~before) for access in accesses)
        self.checked += len(accesses)
        self.log += [(self.step, access, bytes_of(access)) for access in accesses]
        return before | self.step

    def use_the_host(self):
        pointer, size, writes, *_ = self.random_access()
        access = Access(pointer, size, writes)
        events, self.host = self.events_for(self.host, [access])
        for event in events:
            self.rig.ze.event_host_synchronize(event)
        self.rig.host.write(pointer, bytes(size)) if writes else self.rig.host.read(pointer, size)
        self.host = self.touch(self.host, [access])

    def append(self):
        rng, ze = self.rng, self.rig.ze
        commands, signal = rng.choice(self.lists), self.rig.event()
        kind = rng.choice(["kernel"] * 6 + ["barrier", "wait"])
        self.due = [self.random_access() for _ in range(rng.choice([1, 1, 2, 3]))]
        follows_all = kind == "barrier" or commands.in_order
        before = self.host | self.gate[commands] | self.appended[commands] * follows_all
        wait, before = self.events_for(before, self.due)
        if kind == "kernel":
            ze.command_list_append_launch_kernel(commands, self.kernel, signal=signal, wait=wait)
        elif kind == "barrier":
            ze.command_list_append_barrier(commands, signal, wait)
        else:
            ze.command_list_append_wait_on_events(commands, wait)
            ze.command_list_append_signal_event(commands, signal)
        after = self.touch(before, self.due * (kind == "kernel"))
        self.signals.append((signal, after))
        self.appended[commands] |= after
        if kind != "kernel" or wait:
            self.gate[commands] = before if kind == "kernel" else after

    def take_a_step(self):
        self.use_the_host() if self.rng.random() < self.waiting else self.append()


@pytest.mark.parametrize("seed", range(40))
def test_the_count_of_races_is_right_after_every_step(seed):
    program = Program(seed)
    for step in range(100):
        program.take_a_step()
        assert sum(finding.count for finding in program.rig.findings) == program.races, step
    assert program.races < program.checked
