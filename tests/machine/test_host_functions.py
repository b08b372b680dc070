"""The program's own code, run by a list."""

import pytest
from ze_rig import ADD, MS, NOT_READY, SIZE, Rig


def append_doubling(rig, commands, buffer, **events):
    def double():
        rig.host.write(buffer, bytes([2 * rig.value(buffer)]) * SIZE)

    rig.ze.command_list_append_host_function(commands, double, **events)


@pytest.mark.parametrize("in_order", [False, True])
def test_it_runs_between_its_neighbours(clean, in_order):
    commands, buffer = clean.immediate(in_order=in_order), clean.buffer()
    clean.fill(commands, buffer, 3)
    append_doubling(clean, commands, buffer)
    append_doubling(clean, commands, buffer)
    clean.launch(commands, ADD, buffer, 1)
    clean.ze.command_list_host_synchronize(commands)
    assert clean.value(buffer) == 13


def test_it_runs_once_for_each_execution_and_only_after_its_waits(clean):
    ze, commands, gate, runs, ops = clean.ze, clean.regular(), clean.event(), [], []
    clean.machine.hooks.appended.append(ops.append)
    ze.command_list_append_host_function(commands, lambda: runs.append(1), wait=[gate])
    queue = clean.submit(commands)
    assert (ze.command_queue_synchronize(queue, MS), runs) == (NOT_READY, [])
    ze.event_host_signal(gate)
    ze.command_queue_synchronize(queue)
    clean.run(commands, queue)
    assert runs == [1, 1]
    assert [(op.is_work, op.ordered_before_host) for op in ops] == [(True, True)]


@pytest.mark.parametrize("function_first", [False, True])
def test_it_races_with_another_list_unless_one_waits(rig, twin, function_first):
    ours, theirs, buffer, done = rig.immediate(), rig.immediate(), rig.buffer(), rig.event()
    wait = [done] if twin.right else []
    if function_first:
        append_doubling(rig, ours, buffer, signal=done)
        rig.fill(theirs, buffer, 3, wait=wait)
    else:
        rig.fill(theirs, buffer, 3, done)
        append_doubling(rig, ours, buffer, wait=wait)
    both = rig.immediate()
    ends = rig.events(2)
    rig.ze.command_list_append_barrier(ours, ends[0])
    rig.ze.command_list_append_barrier(theirs, ends[1])
    rig.ze.command_list_append_wait_on_events(both, ends)
    rig.ze.command_list_host_synchronize(both)
    if twin.right:
        assert (rig.value(buffer), rig.findings) == (3 if function_first else 6, [])
    else:
        assert {finding.rule for finding in rig.findings} == {"ZE-MEM-RACE"}
        assert "the host function in list[0]" in rig.findings[0].message
        assert "the fill in list[1]" in rig.findings[0].message


@pytest.mark.parametrize("rule", ["ZE-MEM-RACE", "ZE-MEM-FREE-IN-USE"])
@pytest.mark.parametrize("schedule", ["timed", "eager"])
def test_the_host_must_wait_for_it_too(rig, twin, rule):
    commands, buffer = rig.immediate(), rig.buffer()
    append_doubling(rig, commands, buffer)
    rig.host.sleep(MS)
    if twin.right:
        rig.ze.command_list_host_synchronize(commands)
    if rule == "ZE-MEM-RACE":
        rig.value(buffer)
    else:
        rig.ze.mem_free(rig.context, buffer)
    twin.expect(rule, "the host function in list[0]", "ended by luck")


FORBIDDEN = {
    "driver": lambda rig: rig.ze.device_get(),
    "sleep": lambda rig: rig.host.sleep(1),
    "lock": lambda rig: rig.host.lock().acquire(),
    "spawn": lambda rig: rig.host.spawn(print),
}


@pytest.mark.parametrize("action", FORBIDDEN.values(), ids=FORBIDDEN)
def test_a_call_that_takes_time_is_an_error_that_leaves_the_machine_sound(clean, action):
    commands, buffer = clean.immediate(), clean.buffer()

    def function():
        with pytest.raises(RuntimeError, match=r"host function in list\[0\].*cannot call the dri"):
            action(clean)
        clean.host.write(buffer, bytes([5]) * SIZE)

    def work():
        clean.ze.command_list_append_host_function(commands, function)
        clean.launch(commands, ADD, buffer, 1)
        clean.ze.command_list_host_synchronize(commands)

    clean.host.join(clean.host.spawn(work))
    assert clean.value(buffer) == 6


def test_an_exception_that_leaves_it_ends_the_run(rig):
    def story():
        commands = rig.immediate()
        rig.ze.command_list_append_host_function(commands, rig.ze.device_get)
        rig.ze.command_list_host_synchronize(commands)

    with pytest.raises(RuntimeError, match="may only compute"):
        rig.host.join(rig.host.spawn(story))


def test_it_runs_on_a_machine_that_moves_no_bytes(schedule):
    rig, runs = Rig(schedule, moves_bytes=False), []
    commands = rig.regular()
    rig.ze.command_list_append_host_function(commands, lambda: runs.append(1))
    rig.run(commands)
    assert runs == [1]
