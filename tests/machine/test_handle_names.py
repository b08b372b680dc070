"""What each kind of driver object is called in a report, and that each is only itself."""

from copy import copy

from ze_rig import ADD, Rig

from l0sim.device.objects import BuildLog, PhysicalMemory


def one_of_each():
    rig = Rig()
    rig.ze.fence_create(rig.queue())
    rig.event()
    rig.kernel(ADD)
    rig.machine.registry.add(PhysicalMemory(rig.buffer().allocation), rig.context)
    rig.instantiate(rig.capturing())
    return rig.machine.registry.everything()


def test_an_object_is_named_by_its_kind_with_a_prefix_where_ur_has_the_same():
    assert {handle.kind: repr(handle) for handle in one_of_each()} == {
        "context": "ze_context[0]",
        "command_queue": "ze_queue[0]",
        "fence": "fence[0]",
        "event_pool": "event_pool[0]",
        "event": "ze_event[0]",
        "module": "module[0]",
        "kernel": "ze_kernel[0]",
        "allocation": "shared[0]",
        "physical_memory": "physical_memory[0]",
        "command_list": "list[0]",
        "graph": "ze_graph[0]",
        "executable_graph": "ze_executable_graph[0]",
    }
    assert (repr(BuildLog("an error")), BuildLog().text) == ("a build log", "")


def test_two_objects_in_the_same_state_are_still_two():
    for each in [*one_of_each(), BuildLog()]:
        assert len({each, copy(each), each}) == 2
