"""A launch in a mutable list is changed between executions, and only then."""

import pytest

from l0sim import KernelCode, LaunchChange, Machine, MutableFlag, ZeError


@pytest.mark.parametrize(
    ("mistake", "rule"),
    [
        (None, None),
        ("no wait", "ZE-MUTABLE-IN-USE"),
        ("no close", "ZE-MUTABLE-UNCLOSED"),
        ("wrong id", "ZE-MUTABLE-COMMAND"),
        ("not allowed", "ZE-MUTABLE-COMMAND"),
    ],
)
def test_an_update_and_its_mistakes(mistake, rule):
    machine, seen = Machine("pvc", "lazy"), []
    ze = machine.ze
    context, device = ze.context_create(), ze.device_get()[0]
    module = ze.module_create(context, device, [KernelCode("note", lambda n: seen.append(n))])
    kernel, queue = ze.kernel_create(module, "note"), ze.command_queue_create(context, device)
    commands = ze.command_list_create(context, device, mutable=0)
    flag = MutableFlag.GROUP_COUNT if mistake == "not allowed" else MutableFlag.KERNEL_ARGUMENTS
    command = ze.command_list_get_next_command_id_exp(commands, flag)
    ze.kernel_set_argument_value(kernel, 0, 1)
    ze.command_list_append_launch_kernel(commands, kernel, (1,))
    ze.command_list_close(commands)
    ze.command_queue_execute_command_lists(queue, [commands])
    if mistake != "no wait":
        ze.command_queue_synchronize(queue)
    change = LaunchChange(command + (mistake == "wrong id"), {0: 2})
    try:
        ze.command_list_update_mutable_commands_exp(commands, [change])
        if mistake != "no close":
            ze.command_list_close(commands)
        ze.command_queue_execute_command_lists(queue, [commands])
    except ZeError:
        assert mistake
    ze.command_queue_synchronize(queue)
    assert [each.rule for each in machine.findings][:1] == [rule] * bool(rule)
    assert mistake or seen == [1, 2]
