"""Races between commands, host functions and the host."""

import random
from itertools import combinations

import attrs
import pytest
from ze_rig import ADD, MAIN_COPY, SIZE, Rig

from l0sim import SPIRV_MAGIC, CommandListFlag, KernelCode
from l0sim.device.memory import Access
from l0sim.device.ordering import Node

RACE = "ZE-MEM-RACE"


def finish(rig, *lists):
    for commands in lists:
        rig.ze.command_list_host_synchronize(commands)


def test_two_engines_need_an_event(rig, twin):
    compute, copier, event = rig.immediate(), rig.immediate(MAIN_COPY), rig.event()
    buffer = rig.buffer()
    rig.fill(compute, buffer, signal=event)
    rig.copy(copier, rig.buffer(), buffer, wait=[event] * twin.right)
    twin.expect(
        RACE,
        "the copy in list[1], which reads 64 bytes at shared[0], is not ordered after the fill",
        "zeCommandListAppendMemoryFill(list[0]) at ze_rig.py:",
        "zeCommandListAppendMemoryCopy(list[1]) at ze_rig.py:",
        "device[0].compute[0] and device[0].main_copy[0]",
        "Missing: a wait in list[1] for ze_event[0]",
    )


def test_two_devices_need_a_host_wait(schedule):
    rig = Rig(schedule, "pvc:2")
    first, second = (rig.immediate(device=device) for device in rig.devices)
    buffer = rig.buffer()
    rig.fill(first, buffer)
    finish(rig, first)
    rig.fill(second, buffer)
    assert not rig.findings
    rig.fill(first, buffer)
    rig.found(RACE, "device[1].compute[0] and device[0].compute[0]")


def test_an_out_of_order_list_needs_a_barrier(rig, twin):
    commands, buffer = rig.immediate(), rig.buffer()
    rig.copy(commands, rig.buffer(), buffer)
    if twin.right:
        rig.ze.command_list_append_barrier(commands)
    rig.fill(commands, buffer + 63, size=1)
    twin.expect(RACE, "writes 1 byte at shared[0]+63", "which reads", "Missing: a barrier")


def test_a_host_wait_after_the_submission_comes_too_late(rig, twin):
    early, late, gate, buffer = rig.immediate(), rig.immediate(), rig.event(), rig.buffer()
    rig.fill(early, buffer)
    rig.fill(late, buffer, wait=[gate])
    if twin.right:
        finish(rig, early)
    rig.ze.event_host_signal(gate)
    finish(rig, early, late)
    twin.expect(RACE, "the fill in list[1]", "the fill in list[0]")


def test_the_host_may_write_for_a_command_that_it_has_yet_to_release(rig, twin):
    commands, gate, source = rig.immediate(), rig.event(), rig.buffer()
    rig.copy(commands, rig.buffer(), source, wait=[gate])
    if twin.right:
        rig.host.write(source, b"x")
    rig.ze.event_host_signal(gate)
    if not twin.right:
        rig.host.write(source, b"x")
    finish(rig, commands)
    twin.expect(RACE, "host.write of 1 byte", "the copy in list[0]", "Missing: a host wait")


def test_a_wait_may_be_appended_before_its_signal(clean):
    consumer, producer, event = clean.immediate(), clean.immediate(), clean.event()
    buffer = clean.buffer()
    clean.launch(consumer, ADD, buffer, 1, wait=[event])
    clean.fill(producer, buffer, 4, signal=event)
    finish(clean, producer, consumer)
    assert clean.value(buffer) == 5


def test_a_host_access_before_the_host_function_runs(rig, twin):
    commands, buffer = rig.immediate(), rig.buffer()
    rig.ze.command_list_append_host_function(commands, lambda: rig.host.write(buffer, b"x"))
    if twin.right:
        finish(rig, commands)
    rig.host.read(buffer, 1)
    finish(rig, commands)
    twin.expect(RACE, "host.read of 1 byte", "the host function in list[0], which writes them")


def test_kernels_reach_as_far_as_they_declare(rig, twin):
    commands, buffer = rig.immediate(), rig.buffer()
    half = attrs.evolve(ADD, extent_bytes=SIZE // 2 + (not twin.right))
    rig.launch(commands, half, buffer, 1)
    rig.launch(commands, attrs.evolve(ADD, extent_bytes=SIZE // 2), buffer + SIZE // 2, 1)
    finish(rig, commands)
    twin.expect(RACE, "the kernel in list[0], which writes 32 bytes at shared[0]+32")
    assert max(buffer.view()) == (1 if twin.right else 2)


def test_nothing_is_guessed_of_a_compiled_kernel(clean):
    ze, commands, buffer = clean.ze, clean.immediate(), clean.buffer()
    kernel = ze.kernel_create(ze.module_create(clean.context, clean.device, SPIRV_MAGIC), "any")
    ze.kernel_set_argument_value(kernel, 0, buffer)
    ze.command_list_append_launch_kernel(commands, kernel)
    clean.fill(commands, buffer)
    finish(clean, commands)
    assert clean.value(buffer) == 1


def test_without_bytes_a_race_between_commands_is_still_found():
    rig = Rig(moves_bytes=False)
    commands, buffer = rig.immediate(), rig.buffer()
    rig.fill(commands, buffer)
    rig.fill(commands, buffer)
    rig.found(RACE, "the fill in list[0]")


def test_a_queue_does_not_order_the_lists_that_it_runs(rig, twin):
    flags = CommandListFlag.IN_ORDER * twin.right
    queue, buffer = rig.queue(), rig.buffer()
    for _ in range(2):
        commands = rig.ze.command_list_create(rig.context, rig.device, 0, flags)
        rig.fill(commands, buffer)
        rig.submit(commands, queue)
    twin.expect(RACE, "the fill in list[1]", "the fill in list[0]")


def bytes_of(access):
    offsets = range(access.size)
    return {
        access.pointer.offset + n
        for n in offsets
        if not access.pitch or n % access.pitch < access.width
    }


def random_access(rng, buffer, writes):
    start = rng.randrange(0, 48, 4)
    if rng.random() < 0.25:
        return Access.of_rows(buffer + start, rng.choice([4, 6]), rng.randint(1, 3), 3, writes)
    return Access(buffer + start, rng.choice([4, 4, 8, SIZE - start]), writes)


def test_overlap_agrees_with_the_bytes():
    rng, buffer = random.Random(1), Rig().buffer()
    for _ in range(3000):
        a, b = (random_access(rng, buffer + rng.randrange(3), True) for _ in range(2))
        assert a.overlaps(b) == bool(bytes_of(a) & bytes_of(b))


def conflict(a, b):
    return (a.writes or b.writes) and not (a.atomic and b.atomic)


class Program:
    """Random calls, beside the plain closure of the order that Level Zero gives them."""

    def __init__(self, seed, schedule, kernels):
        self.kinds = ["copy"] * 6 + ["barrier", "function"] + ["kernel"] * kernels
        self.rng, self.rig = random.Random(seed), Rig(schedule)
        self.buffer = self.rig.buffer()
        self.lists = [self.rig.immediate(in_order=n == 0) for n in range(3)]
        self.gate = {commands: set() for commands in self.lists}
        self.appended = {commands: set() for commands in self.lists}
        self.host, self.signals, self.accesses, self.count = set(), {}, [], 0
        self.careless_from = self.rng.choice([10, 40, 1000])

    def touch(self, before, *accesses):
        self.count += 1
        self.accesses += [(self.count, set(before), a, bytes_of(a)) for a in accesses]
        return before | {self.count}

    def rivals(self, access):
        touched = bytes_of(access)
        return {n for n, _, a, other in self.accesses if conflict(a, access) and touched & other}

    def needed(self, before, accesses):
        """Return the events that order these accesses, less one now and then."""
        missing = set().union(*map(self.rivals, accesses)) - before
        events = []
        for event, known in reversed(self.signals.items()):
            if missing & known:
                events.append(event)
                missing -= known
        return events[self.count > self.careless_from and self.rng.random() < 0.1 :]

    def host_step(self):
        rig, access = self.rig, random_access(self.rng, self.buffer, self.rng.random() < 0.5)
        access = Access(access.pointer, 4, access.writes)
        for event in self.needed(self.host, [access]):
            rig.ze.event_host_synchronize(event)
            self.host |= self.signals[event]
        self.perform(access)
        self.host = self.touch(self.host, access)

    def perform(self, access):
        if access.writes:
            self.rig.host.write(access.pointer, bytes(access.size))
        else:
            self.rig.host.read(access.pointer, access.size)

    def append(self):
        rng, rig, ze = self.rng, self.rig, self.rig.ze
        commands, signal = rng.choice(self.lists), rig.event()
        kind = rng.choice(self.kinds)
        count = {"copy": 1, "barrier": 0, "function": 2, "kernel": 2}[kind]
        accesses = [random_access(rng, self.buffer, rng.random() < 0.4) for _ in range(count)]
        if kind == "function":
            accesses = [Access(*access[:3]) for access in accesses]
        elif kind == "kernel":
            accesses = [access._replace(atomic=rng.random() < 0.6) for access in accesses]
        before = self.host | self.gate[commands]
        overlaps = kind in ("copy", "kernel")
        if not overlaps or commands.in_order:
            before |= self.appended[commands]
        wait = self.needed(before, accesses)
        before = before.union(*(self.signals[event] for event in wait))
        if kind == "barrier":
            ze.command_list_append_barrier(commands, signal, wait)
        elif kind == "function":
            ze.command_list_append_host_function(
                commands, lambda: [*map(self.perform, accesses)], signal, wait
            )
        elif kind == "kernel":
            code = KernelCode("late", duration_ns=rng.choice([1, 10**5]), touches=lambda: accesses)
            rig.launch(commands, code, signal=signal, wait=wait)
        else:
            pointer, size, writes, pitch, width = accesses[0][:5]
            ends = [(pointer, pitch), (rig.buffer(), SIZE // 4)][:: 1 if writes else -1]
            shape = (width, 3) if pitch else (size, 1)
            ze.command_list_append_memory_copy_region(
                commands, *ends[0], *ends[1], *shape, signal, wait
            )
        self.signals[signal] = after = self.touch(before, *accesses)
        self.appended[commands] |= after
        if not overlaps:
            self.gate[commands] = after
        else:
            self.gate[commands] = self.gate[commands].union(*(self.signals[e] for e in wait))
            if wait:
                self.gate[commands] |= self.host

    def run(self):
        for _ in range(60):
            self.host_step() if self.rng.random() < 0.1 else self.append()
        finish(self.rig, *self.lists)
        return any(
            a != b and a not in before and conflict(first, second) and a_bytes & b_bytes
            for (a, _, first, a_bytes), (b, before, second, b_bytes) in combinations(
                self.accesses, 2
            )
        )


@pytest.mark.parametrize("kernels", [0, 12])
def test_random_programs_race_exactly_when_a_plain_closure_says_so(schedule, kernels):
    verdicts = []
    for seed in range(60):
        program = Program(seed, schedule, kernels)
        verdicts.append(program.run())
        assert {f.rule for f in program.rig.findings} == ({RACE} if verdicts[-1] else set()), seed
    assert 10 < sum(verdicts) < 50


def pieces(rig, commands, buffer, count):
    for n in range(count):
        rig.fill(commands, buffer + n * 37 % count * SIZE)


def readers(rig, commands, buffer, count):
    for _ in range(count):
        rig.copy(commands, rig.host.malloc(count * SIZE), buffer, size=count * SIZE)


def functions(rig, commands, buffer, count):
    for n in range(count):
        rig.ze.command_list_append_host_function(
            commands, lambda n=n: rig.host.write(buffer + n * SIZE, b"x")
        )


@pytest.mark.parametrize("phases", [(pieces, readers), (readers, pieces), (functions, readers)])
def test_the_work_is_linear_in_the_commands_in_flight(phases, monkeypatch):
    queries, follows = [], Node.follows
    monkeypatch.setattr(Node, "follows", lambda *nodes: queries.append(1) or follows(*nodes))
    rig, count = Rig("lazy", moves_bytes=False), 1000
    commands, buffer = rig.immediate(), rig.buffer(count * SIZE)
    for phase in phases:
        phase(rig, commands, buffer, count)
        rig.ze.command_list_append_barrier(commands)
    finish(rig, commands)
    assert not rig.findings
    assert count <= len(queries) < 10 * count


def test_history_that_the_host_has_seen_is_dropped():
    rig = Rig(moves_bytes=False)
    commands, buffer = rig.immediate(), rig.buffer(2000 * SIZE)
    for n in range(2000):
        rig.fill(commands, buffer + n * SIZE)
        if n % 10 == 9:
            finish(rig, commands)
    index = buffer.allocation.history._index
    assert index is None or len(index._sites) < 50
