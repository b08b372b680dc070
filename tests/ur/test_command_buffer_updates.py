"""An update changes the executions that follow it, and no other."""

import pytest
from extension_rig import updated
from finding_rig import each_twin
from log_rig import NULL, STACK, Log, at, replay_text, rules_of, struct
from log_samples import SIZES, buffer_argument
from ur_rig import ADD_ONE, SCHEDULES, clean, each_adapter, refused

from adapter import Defect
from adapter.common.command_buffer import before_update
from l0lab import Setup, run_scenario
from l0sim import KernelCode


@each_adapter
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_arguments_sizes_and_kernels_change(adapter, schedule):
    assert run_scenario(updated, Setup(adapter=adapter, schedule=schedule)).findings == []


@each_adapter
def test_an_update_that_does_not_wait_is_the_adapters_fault(adapter):
    hasty = Defect("hasty", [adapter], [before_update.replaced_by(lambda commands: None)])
    found = run_scenario(updated, Setup(adapter=adapter, defects=[hasty])).findings[0]
    assert (found.rule, found.blame) == ("ZE-MUTABLE-IN-USE", "adapter")


@each_adapter
def test_only_an_updatable_command_buffer_takes_a_label(adapter):
    with clean(adapter) as rig:
        commands = rig.ur.command_buffer_create_exp(rig.context, rig.device)
        with refused("INVALID_OPERATION"):
            rig.ur.command_buffer_append_kernel_launch_exp(commands, rig.kernel(ADD_ONE), label="a")
        rig.ur.command_buffer_release_exp(commands)


@each_adapter
def test_an_update_to_an_empty_work_group_is_refused(adapter):
    with clean(adapter) as rig:
        ur, kernel = rig.ur, rig.kernel(KernelCode("idle"))
        commands = ur.command_buffer_create_exp(rig.context, rig.device, updatable=True)
        ur.command_buffer_append_kernel_launch_exp(commands, kernel, [64], label="a")
        ur.command_buffer_finalize_exp(commands)
        with refused("INVALID_WORK_GROUP_SIZE"):
            ur.command_buffer_update_kernel_launch_exp(commands, "a", local_size=[0])
        ur.command_buffer_update_kernel_launch_exp(commands, "a", local_size=[8])
        ur.command_buffer_release_exp(commands)


@each_twin
def test_in_a_log_the_new_buffer_must_be_held(tmp_path, right):
    log = Log()
    queue, kernel, old, new = log.queue(), log.kernel(), log.buffer(), log.buffer()
    if not right:
        log.call(log.owned.pop()[0], hMem=new)
    desc = at(struct("exp_command_buffer_desc", isUpdatable="true", isInOrder="false"))
    where = {"hContext": log.context, "hDevice": log.device, "pCommandBufferDesc": desc}
    commands = log.make("CommandBufferCreateExp", "phCommandBuffer", **where)
    subject = {"hCommandBuffer": log.own(commands, "CommandBufferReleaseExp", "hCommandBuffer")}
    links = {"numSyncPointsInWaitList": 0, "pSyncPointWaitList": NULL, "pSyncPoint": NULL}
    launch = {**subject, "hKernel": kernel, **SIZES, **buffer_argument(log, old), **links}
    command = log.make("CommandBufferAppendKernelLaunchWithArgsExp", "phCommand", **launch)
    log.call("CommandBufferFinalizeExp", **subject)
    change = struct(
        "exp_command_buffer_update_kernel_launch_desc",
        hCommand=command,
        hNewKernel=NULL,
        pNewMemObjArgList=log.array([struct("argument", argIndex=0, hNewMemObjArg=new)]),
        pNewGlobalWorkSize=f"{STACK} {{256}}",
    )
    changes = {"numKernelUpdates": 1, "pUpdateKernelLaunch": log.array([change])}
    log.call("CommandBufferUpdateKernelLaunchExp", **subject, **changes)
    log.call("EnqueueCommandBufferExp", hQueue=queue, **subject, **log.waits(), phEvent=NULL)
    run = replay_text(tmp_path, log.end(), adapter="v2")
    assert [error.rule for error in run.errors] == ["UR-USE-AFTER-RELEASE"] * (not right)
    assert run.ze_calls.get("zeCommandListUpdateMutableCommandsExp", 0) == right
    assert not right or rules_of(run) == []
