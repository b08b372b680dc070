"""The one launch entry point, its properties and its wrappers."""

import pytest
from ur_rig import ADD_ONE, SIZE, clean, each_adapter, each_kind, profile, refused

from adapter import DeviceInfo, LaunchProperty
from l0sim import KernelCode

pytestmark = each_adapter
IGNORE, COOPERATIVE, CLUSTER, MEMORY, SERIALIZE = LaunchProperty
PLAIN = "zeCommandListAppendLaunchKernel"
COOPERATIVELY = "zeCommandListAppendLaunchCooperativeKernel"
PROPERTIES = {
    "cooperative": ((COOPERATIVE, 1), 1, "cooperative = true"),
    "cluster": ((CLUSTER, (2, 1, 1)), 2, "cooperative = false\nmax_cluster_groups = 4"),
    "memory": ((MEMORY, 256), 4, "cooperative = false\nwork_group_memory_bytes = 1024"),
    "serialize": ((SERIALIZE, 1), 8, "cooperative = false\nopportunistic_serialization = true"),
}


def capabilities(sim):
    return sim.ur.device_get_info(sim.device, DeviceInfo.KERNEL_LAUNCH_CAPABILITIES)


def test_pvc_has_only_cooperative_launches(adapter):
    with clean(adapter) as sim:
        assert capabilities(sim) == 1


@each_kind
@pytest.mark.parametrize("granted", [True, False])
@pytest.mark.parametrize("name", PROPERTIES)
def test_a_property_works_where_the_device_grants_it(adapter, name, granted, kind, tmp_path):
    asked, bit, grant = PROPERTIES[name]
    device = profile(tmp_path, "[launch]\n" + (grant if granted else "cooperative = false"))
    with clean(adapter, device=device) as sim:
        assert capabilities(sim) == bit * granted
        runs, queue = [], sim.queue(kind)
        kernel = sim.kernel(KernelCode("note", lambda *extra: runs.append([*map(len, extra)])))
        launch = sim.ur.enqueue_kernel_launch
        if granted:
            launch(queue, kernel, (128,), [asked], local_size=(32,))
        else:
            with refused("UNSUPPORTED_FEATURE"):
                launch(queue, kernel, (128,), [asked], local_size=(32,), event=True)
        sim.ur.queue_finish(queue)
        assert runs == [[256] if name == "memory" else []] * granted


def driver_calls(adapter, launch):
    with clean(adapter) as sim:
        queue, memory = sim.queue(), sim.usm("shared", SIZE)
        kernel, start = sim.kernel(ADD_ONE), len(sim.log)
        if launch.__code__.co_argcount == 3:
            sim.ur.kernel_set_arg_pointer(kernel, 0, memory)
            launch(sim.ur, queue, kernel)
        else:
            launch(sim.ur, queue, kernel, [memory])
        sim.ur.queue_finish(queue)
        assert sim.holds(memory, 1)
        return sorted((name, repr(args)) for name, args in sim.log[start:])


@pytest.mark.parametrize(
    "wrapper",
    [
        lambda ur, q, k: ur.enqueue_cooperative_kernel_launch_exp(q, k, (64,)),
        lambda ur, q, k: ur.enqueue_kernel_launch_custom_exp(q, k, (64,), [(COOPERATIVE, 1)]),
        lambda ur, q, k, a: ur.enqueue_kernel_launch_with_args_exp(q, k, (64,), a, [(1, 1)]),
    ],
    ids=["cooperative", "custom", "with arguments"],
)
def test_the_wrappers_make_the_driver_calls_of_the_property(adapter, wrapper):
    direct = driver_calls(adapter, lambda ur, q, k: ur.enqueue_kernel_launch(q, k, (64,), [(1, 1)]))
    assert COOPERATIVELY in dict(direct)
    assert driver_calls(adapter, wrapper) == direct


@pytest.mark.parametrize(
    ("properties", "function"),
    [
        ([], PLAIN),
        ([(IGNORE, 5)], PLAIN),
        ([(COOPERATIVE, 0)], PLAIN),
        ([(IGNORE, 0), (COOPERATIVE, 2)], COOPERATIVELY),
        ([(COOPERATIVE, 1), (CLUSTER, (1, 1, 1))], COOPERATIVELY),
        ([(CLUSTER, (1, 1, 1)), (COOPERATIVE, 1)], None),
        ([(SERIALIZE, 0)], None),
    ],
)
def test_how_a_property_list_is_read(adapter, properties, function):
    with clean(adapter) as sim:
        arguments = sim.queue(), sim.kernel(KernelCode("empty")), (1,), properties
        if function:
            sim.ur.enqueue_kernel_launch(*arguments)
        else:
            with refused("UNSUPPORTED_FEATURE"):
                sim.ur.enqueue_kernel_launch(*arguments)
        assert [name for name in sim.calls if "Launch" in name] == [function] * bool(function)


@each_kind
@pytest.mark.parametrize("over", [0, 1])
def test_one_group_over_the_cooperative_limit_is_refused(adapter, kind, over):
    with clean(adapter, finds=["ZE-COOP-COUNT"] * over) as sim:
        runs, queue = [], sim.queue(kind)
        kernel = sim.kernel(KernelCode("grid", lambda: runs.append(1), cooperative=True))
        limit = sim.ur.kernel_suggest_max_cooperative_group_count(kernel, sim.device, (64,))
        assert limit == 3584 // 2
        arguments = queue, kernel, (64 * (limit + over),), [(COOPERATIVE, 1)]
        if over:
            with refused("INVALID_ARGUMENT"):
                sim.ur.enqueue_kernel_launch(*arguments, local_size=(64,), event=True)
        else:
            sim.ur.enqueue_kernel_launch(*arguments, local_size=(64,))
        sim.round(queue, sim.usm("device", SIZE))
        assert runs == [1] * (not over)
