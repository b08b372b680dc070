"""Cooperative launches, and the launch parameters that a profile may grant."""

import pytest
from ze_rig import ADD, SIZE, Rig, pvc_with, refused

from l0sim import SPIRV_MAGIC, CounterFlag, KernelCode, QueueGroupFlag, ZeResult

ARGUMENT, UNSUPPORTED = ZeResult.INVALID_ARGUMENT, ZeResult.UNSUPPORTED_FEATURE
GENEROUS = pvc_with(
    "launch", max_cluster_groups=8, work_group_memory_bytes=256, opportunistic_serialization=True
)


@pytest.fixture
def generous(schedule):
    return Rig(schedule, GENEROUS)


def run(rig, form, code, groups, **options):
    """Launch `code(buffer, 1)` in groups of 1,024, and return the value that it leaves."""
    ze, commands, buffer, kernel = rig.ze, rig.immediate(), rig.buffer(), rig.kernel(code)
    append = getattr(ze, f"command_list_append_launch_{form}")
    if form == "kernel_with_arguments":
        append(commands, kernel, groups, (32, 32, 1), [buffer, 1], **options)
    else:
        ze.kernel_set_group_size(kernel, (32, 32, 1))
        ze.kernel_set_argument_value(kernel, 0, buffer)
        ze.kernel_set_argument_value(kernel, 1, 1)
        append(commands, kernel, groups, **options)
    ze.command_list_host_synchronize(commands)
    return rig.value(buffer)


@pytest.mark.parametrize(
    ("device", "size", "limit"),
    [
        ("pvc", 1, 3584),
        ("pvc", 33, 1792),
        ("pvc", 1024, 112),
        ("pvc-1550", 1024, 128),
        ("dg2", 1, 1),
        (pvc_with("engines", compute=2), 1024, 28),
        (pvc_with("engines", compute=4), 1024, 14),
    ],
)
def test_the_cooperative_limit_follows_the_group_size_and_the_device(device, size, limit):
    rig = Rig(device=device)
    kernel = rig.kernel(ADD)
    rig.ze.kernel_set_group_size(kernel, (size, 1, 1))
    assert rig.ze.kernel_suggest_max_cooperative_group_count(kernel) == limit


FORMS = [
    ("cooperative_kernel", {}),
    ("kernel_with_parameters", {"cooperative": True}),
    ("kernel_with_arguments", {"cooperative": True}),
]


@pytest.mark.parametrize(("form", "options"), FORMS)
def test_one_group_over_the_limit_is_refused(rig, form, options):
    assert run(rig, form, ADD, (56, 2, 1), **options) == 1
    refused(ARGUMENT, run, rig, form, ADD, (1, 1, 113), **options)
    rig.found("ZE-COOP-COUNT", "113 groups of kernel 'add'", "the limit is 112")


@pytest.mark.parametrize("form", ["kernel", "kernel_with_parameters", "kernel_with_arguments"])
def test_a_cooperative_kernel_refuses_a_plain_launch(rig, form):
    code = KernelCode("scan", ADD.body, writes=(0,), cooperative=True)
    assert run(rig, form, ADD, (500, 1, 1)) == run(rig, "cooperative_kernel", code, (2, 1, 1)) == 1
    refused(ARGUMENT, run, rig, form, code, (2, 1, 1))
    rig.found("ZE-COOP-PLAIN", "'scan'")


@pytest.mark.parametrize(("form", "options"), FORMS)
def test_a_device_may_lack_cooperative_launches(schedule, form, options):
    rig = Rig(schedule, pvc_with("launch", cooperative=False))
    refused(UNSUPPORTED, run, rig, form, ADD, (1, 1, 1), **options)
    compute = rig.ze.device_get_command_queue_group_properties(rig.device)[0]
    assert (compute.flags, rig.findings) == (QueueGroupFlag.COMPUTE | QueueGroupFlag.COPY, [])


@pytest.mark.parametrize(
    "options", [{"cluster": (1, 1, 1)}, {"work_group_memory_bytes": 8}, {"serialize": True}]
)
def test_pvc_refuses_what_another_device_grants(clean, generous, options):
    code = KernelCode("add", lambda data, amount, *_: ADD.body(data, amount), writes=(0,))
    refused(UNSUPPORTED, run, clean, "kernel_with_parameters", code, (1, 1, 1), **options)
    assert run(generous, "kernel_with_parameters", code, (1, 1, 1), **options) == 1
    assert generous.ze.device_get_properties(generous.device).launch == GENEROUS.launch
    assert generous.findings == []


@pytest.mark.parametrize(
    ("cluster", "fault"),
    [((3, 1, 1), "does not divide"), ((0, 1, 1), "does not divide"), ((4, 4), "limit of 8")],
)
def test_a_cluster_divides_the_groups_and_fits(generous, cluster, fault):
    launch = (generous, "kernel_with_parameters", ADD, (8, 4, 1))
    assert run(*launch, cluster=(4, 2, 1)) == 1
    refused(ARGUMENT, run, *launch, cluster=cluster)
    generous.found("ZE-LAUNCH-CLUSTER", fault)


def test_work_group_memory_is_fresh_at_each_execution_and_must_fit(generous):
    seen = []

    def body(scratch):
        seen.append(scratch.tobytes())
        scratch += 1

    commands, kernel = generous.regular(), generous.kernel(KernelCode("local", body))
    append = generous.ze.command_list_append_launch_kernel_with_parameters
    append(commands, kernel, (1, 1, 1), work_group_memory_bytes=256)
    refused(ZeResult.INVALID_SIZE, append, commands, kernel, (1, 1, 1), work_group_memory_bytes=257)
    generous.run(commands)
    generous.run(commands)
    assert seen == [bytes(256)] * 2
    generous.found("ZE-LAUNCH-MEMORY", "257 bytes", "256 bytes")


@pytest.mark.parametrize(("serialize", "gap_ticks"), [(False, {11, 12}), (True, {0})])
def test_serialization_saves_the_dependency_gap(serialize, gap_ticks):
    rig = Rig(device=GENEROUS)
    ze, commands = rig.ze, rig.immediate(in_order=True)
    kernel = rig.kernel(KernelCode("slow", duration_ns=8000))
    events = [rig.counter(CounterFlag.KERNEL_TIMESTAMP) for _ in range(2)]
    for event in events:
        ze.command_list_append_launch_kernel_with_parameters(
            commands, kernel, (1, 1, 1), event, serialize=serialize
        )
    ze.command_list_host_synchronize(commands)
    first, second = map(ze.event_query_kernel_timestamp, events)
    assert second.start - first.end in gap_ticks


def test_arguments_given_with_a_launch_are_checked_like_any_others(clean):
    launch = (clean.ze.command_list_append_launch_kernel_with_arguments, clean.immediate())
    add = (clean.kernel(ADD), (1, 1, 1))
    refused(ZeResult.INVALID_KERNEL_ARGUMENT_INDEX, *launch, *add, (1, 1, 1), [0, 1, 2])
    refused(ZeResult.INVALID_GROUP_SIZE_DIMENSION, *launch, *add, (1025, 1, 1), [0, 1])


def test_no_race_is_guessed_for_a_spirv_kernel(clean):
    ze, buffer = clean.ze, clean.buffer()
    kernel = ze.kernel_create(ze.module_create(clean.context, clean.device, SPIRV_MAGIC), "any")
    ze.command_list_append_launch_kernel_with_arguments(
        clean.immediate(), kernel, (1, 1, 1), (1, 1, 1), [buffer]
    )
    clean.host.write(buffer, bytes([3]) * SIZE)
    assert clean.value(buffer) == 3
