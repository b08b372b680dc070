"""The C functions, called through the shim in this process."""

import ctypes
import struct
from ctypes import byref, c_uint32, c_uint64, create_string_buffer
from pathlib import Path

import pytest
from sycl_rig import spirv_of

from l0sim import FOREVER, SPIRV_MAGIC, Hang, KernelCode, ZeResult, load_profile
from l0sim.native import NativeDriver

ASYNCHRONOUS, IN_ORDER, NATIVE = 2, 2, 1


def desc(stype, codes="", *values, next=0):
    return create_string_buffer(struct.pack(f"@IP{codes}", stype, next, *values), 512)


def handles(*numbers):
    return len(numbers), (c_uint64 * len(numbers))(*numbers)


class C:
    """`c.EventHostSignal(event)` returns the result, and `c.make(...)` the output."""

    def __init__(self, machine, driver):
        self.machine, self.driver = machine, driver
        self.devices = self.listing("DeviceGet", self.listing("DriverGet")[0])
        self.device = self.devices[0]
        self.context = self.make("ContextCreate", 0, desc(0xD))
        immediate = desc(0xE, "5I", 0, 0, IN_ORDER, ASYNCHRONOUS, 0)
        self.list = self.make("CommandListCreateImmediate", self.context, self.device, immediate)
        self.pool = self.make("EventPoolCreate", self.context, desc(0x10, "II", 5, 8), 0, 0)
        self.event = self.make("EventCreate", self.pool, desc(0x11, "3I", 0, 0, 0))

    def __getattr__(self, name):
        def call(*arguments):
            slots = (c_uint64(a) if isinstance(a, int) else a for a in arguments)
            return self.driver.call(self.driver.library[f"ze{name}"], *slots)

        return call

    def make(self, name, *arguments):
        output = c_uint64()
        assert getattr(self, name)(*arguments, byref(output)) == 0
        return output.value

    def listing(self, name, *arguments):
        count = c_uint32()
        getattr(self, name)(*arguments, byref(count), 0)
        items = (c_uint64 * count.value)()
        getattr(self, name)(*arguments, byref(count), items)
        return list(items)

    def host_memory(self, size=64):
        return self.make("MemAllocHost", self.context, desc(0x16), size, 0)

    def module(self, image, format=0):
        module = c_uint64()
        self.image = create_string_buffer(image)
        fields = desc(0x1B, "IQP", format, len(image), ctypes.addressof(self.image))
        return self.ModuleCreate(self.context, self.device, fields, byref(module), 0), module.value

    def kernel(self, module, name):
        name = create_string_buffer(name)
        return self.make("KernelCreate", module, desc(0x1D, "IP", 0, ctypes.addressof(name)))

    def fill(self, memory, byte, size, signal=0):
        return self.CommandListAppendMemoryFill(self.list, memory, byte, 1, size, signal, 0, 0)

    def finish(self):
        assert self.CommandListHostSynchronize(self.list, FOREVER) == 0

    @property
    def rules(self):
        return [finding.rule for finding in self.machine.findings]


@pytest.fixture
def c(attach):
    return C(*attach("pvc", "lazy"))


def test_the_programs_own_memory_is_touched_when_the_command_runs(c):
    source, destination = create_string_buffer(b"old"), create_string_buffer(4)
    assert c.CommandListAppendMemoryCopy(c.list, destination, source, 3, 0, 0, 0) == 0
    source.value = b"new"
    assert destination.value == b""
    c.finish()
    assert (destination.value, c.rules) == (b"new", [])


def test_a_region_leaves_the_bytes_around_it_alone(c):
    source, destination = bytes(range(1, 17)), create_string_buffer(16)
    into, out_of = (struct.pack("6I", x, 0, 0, 2, 2, 2) for x in (0, 1))
    sides = destination, into, 4, 8, source, out_of, 4, 8
    assert c.CommandListAppendMemoryCopyRegion(c.list, *sides, c.event, 0, 0) == 0
    assert c.EventHostSynchronize(c.event, FOREVER) == 0
    assert list(destination.raw) == [2, 3, 0, 0, 6, 7, 0, 0, 10, 11, 0, 0, 14, 15, 0, 0]
    assert c.machine.ze.calls["zeCommandListAppendMemoryCopyRegion"] == 1


def test_pointers_and_handles_convert_both_ways(c):
    driver, host = c.driver, c.machine.host
    block = host.malloc(b"abcd")
    address = driver.address_of(block + 1)
    assert (ctypes.string_at(address, 3), driver.pointer_at(address)) == (b"bcd", block + 1)
    c.fill(address, b"z", 2)
    c.finish()
    assert host.read(block, 4) == b"azzd"
    assert repr(driver.pointer_at(c.host_memory() + 8)) == "host[0]+8"
    assert driver.pointer_at(id(block)) is None
    assert repr(event := driver.object_of(c.event)) == "ze_event[0]"
    assert (driver.handle_of(event), driver.object_of(1234)) == (c.event, None)


def test_addresses_are_used_again_once_they_run_out(c):
    kept = c.host_memory()
    ctypes.memset(kept, 7, 64)
    addresses = []
    for _ in range(40):
        addresses.append(c.host_memory(40 << 30))
        assert ctypes.string_at(addresses[-1], 1) == b"\0"
        ctypes.memset(addresses[-1], 1, 1)
        assert c.MemFree(c.context, addresses[-1]) == 0
    assert 20 < addresses.index(max(addresses)) < 39, "they wrap round, as late as can be"
    assert (ctypes.string_at(kept, 1), c.rules) == (b"\7", [])


@pytest.mark.parametrize(
    ("mistake", "result", "rule"),
    [
        (lambda c: c.EventHostSignal(0), "INVALID_NULL_HANDLE", "ZE-HANDLE-NULL"),
        (lambda c: c.EventHostSignal(c.pool), "INVALID_NULL_HANDLE", "ZE-HANDLE-STALE"),
        (lambda c: c.EventHostSignal(99), "INVALID_NULL_HANDLE", "ZE-HANDLE-STALE"),
        (
            lambda c: c.EventDestroy(c.event) or c.EventHostSignal(c.event),
            "INVALID_NULL_HANDLE",
            "ZE-HANDLE-STALE",
        ),
        (lambda c: c.DeviceGetProperties(c.device, 0), "INVALID_NULL_POINTER", "ZE-HANDLE-NULL"),
        (lambda c: c.DeviceGetProperties(c.device, 8), "INVALID_ARGUMENT", "ZE-MEM-ACCESS"),
        (
            lambda c: c.CommandListAppendBarrier(c.list, 0, 1, 0),
            "INVALID_ARGUMENT",
            "ZE-WAITLIST-NULL",
        ),
        (lambda c: c.fill(8, b"x", 4) or c.finish() or 0, "SUCCESS", "ZE-MEM-ACCESS"),
        (lambda c: c.fill(c.host_memory(), b"x", 65), "SUCCESS", "ZE-MEM-ACCESS"),
        (lambda c: c.MemFree(c.context, b"own"), "INVALID_ARGUMENT", "ZE-MEM-FREE-UNKNOWN"),
        (lambda c: c.SamplerCreate(0, 0, 0, 0), "UNSUPPORTED_FEATURE", "SIM-UNSUPPORTED"),
        (lambda c: c.EventHostSignal(c.event), "SUCCESS", None),
    ],
)
def test_a_bad_argument_is_a_finding_and_no_crash(c, mistake, result, rule):
    assert (mistake(c), c.rules) == (ZeResult[result], [rule] if rule else [])


@pytest.mark.parametrize(("count", "words"), [(1, "1 event"), (2, "2 events")])
def test_a_null_wait_list_is_told_with_its_count(attach, count, words):
    machine, driver = attach()
    c = C(machine, driver)
    c.CommandListAppendBarrier(c.list, 0, count, 0)
    (finding,) = machine.findings
    assert finding.message.endswith(f"a null array of {words}")


def test_a_profile_can_take_functions_away(attach, tmp_path):
    path = tmp_path / "old.toml"
    path.write_text('base = "pvc"\n[driver]\nmissing_functions = ["zeInitDrivers"]\n')
    c = C(*attach(load_profile(path)))
    assert c.InitDrivers(byref(c_uint32()), 0, desc(0x20021, "I", 1)) == 0x78000003
    address = c_uint64(1)
    assert c.DriverGetExtensionFunctionAddress(0, b"zeInitDrivers", byref(address)) == 0x78000004
    assert address.value == 0
    found = c.make("DriverGetExtensionFunctionAddress", 0, b"zeInit")
    assert ctypes.CFUNCTYPE(c_uint32, c_uint32)(found)(0) == 0


def test_several_devices_and_their_tiles(attach):
    c = C(*attach("pvc-1550-composite:2"))
    tiles = c.listing("DeviceGetSubDevices", c.devices[1])
    assert [c.make("DeviceGetRootDevice", tile) for tile in tiles] == [c.devices[1]] * 2
    assert c.make("DeviceCanAccessPeer", *c.devices) == 1


def spirv(*instructions):
    words = [0x07230203, 0x10000, 0, 99, 0]
    for opcode, *operands in instructions:
        words += [len(operands) + 1 << 16 | opcode, *operands]
    return struct.pack(f"{len(words)}I", *words)


ADD = int.from_bytes(b"add\0", "little")
MODULE = spirv((15, 6, 7, ADD), (54, 1, 5, 0, 2), (55, 1, 6), (54, 1, 7, 0, 2), *[(55, 1, 8)] * 3)


def test_spirv_gives_names_and_argument_counts_even_if_it_cannot_be_built(c):
    _, module = c.module(MODULE)
    assert [*map(ctypes.string_at, c.listing("ModuleGetKernelNames", module))] == [b"add"]
    kernel, properties = c.kernel(module, b"add"), desc(0x1E)
    c.KernelGetProperties(kernel, properties)
    assert struct.unpack_from("I", properties, 16) == (3,)
    results = [c.KernelSetArgumentValue(kernel, index, 4, b"1234") for index in (2, 3)]
    assert results == [0, ZeResult.INVALID_KERNEL_ARGUMENT_INDEX]
    c.CommandListAppendLaunchKernel(c.list, kernel, struct.pack("3I", 1, 1, 1), 0, 0, 0)
    assert c.rules == ["SIM-KERNEL-NOT-RUN"]


def test_native_code_takes_time_and_is_not_run(c):
    kernel = c.kernel(c.module(b"\x7fELF" + bytes(60), NATIVE)[1], b"_Z3addPi")
    c.CommandListAppendLaunchKernel(c.list, kernel, struct.pack("3I", 1, 1, 1), c.event, 0, 0)
    assert c.EventQueryStatus(c.event) == ZeResult.NOT_READY
    c.finish()
    (finding,) = c.machine.findings
    assert (finding.rule, c.EventQueryStatus(c.event)) == ("SIM-KERNEL-NOT-RUN", 0)
    assert finding.message == "the kernel add(int*) was not run"
    assert "only native code" in finding.details[0]


@pytest.mark.parametrize(("links", "rules"), [(True, []), (False, ["SIM-KERNEL-NOT-RUN"])])
def test_a_module_imports_from_another_that_is_linked_to_it(c, links, rules):
    source = Path(__file__).parent.parent / "kernels/linked.cl"
    modules = [c.module(spirv_of(source, part))[1] for part in ("-DKERNEL", "-DLIBRARY")]
    if links:
        assert c.ModuleDynamicLink(*handles(*modules), 0) == 0
    kernel, memory = c.kernel(modules[0], b"add"), c.host_memory()
    for index, value in enumerate((struct.pack("P", memory), struct.pack("i", 42))):
        c.KernelSetArgumentValue(kernel, index, len(value), value)
    c.CommandListAppendLaunchKernel(c.list, kernel, struct.pack("3I", 1, 1, 1), 0, 0, 0)
    c.finish()
    assert (ctypes.string_at(memory, 1)[0], c.rules) == (42 * links, rules)


@pytest.mark.parametrize("image", [b"not a module", MODULE[:-4], spirv((15, 6))])
def test_a_broken_module_is_refused(c, image):
    assert c.module(image)[0] == ZeResult.INVALID_NATIVE_BINARY


def test_a_python_kernel_crosses_c_with_its_arguments(c):
    code = KernelCode("set", lambda memory, value: memory.fill(value), writes=(0,))
    kernel = c.kernel(c.module(c.driver.module_image([code]))[1], b"set")
    memory = c.host_memory()
    values = [
        create_string_buffer(v) for v in (struct.pack("P", memory), c.driver.argument_bytes(9))
    ]
    arguments = handles(*map(ctypes.addressof, values))[1]
    sizes = 2 << 32 | 3, 1, 4 << 32 | 8, 2
    launch = c.CommandListAppendLaunchKernelWithArguments
    assert launch(c.list, kernel, *sizes, arguments, 0, 0, 0, 0) == 0
    c.finish()
    assert (ctypes.string_at(memory, 2), c.rules) == (b"\x09\x09", [])
    assert c.driver.object_of(kernel).group_items == 64


def test_timestamps_come_after_the_work(attach):
    c, stamps = C(*attach()), (c_uint64 * 4)()
    # An in-order list would make the event counter-based, and the query would wait.
    out_of_order = desc(0xE, "5I", 0, 0, 0, ASYNCHRONOUS, 0)
    c.list = c.make("CommandListCreateImmediate", c.context, c.device, out_of_order)
    c.fill(c.host_memory(1 << 20), b"x", 1 << 20, c.event)
    assert c.EventQueryKernelTimestamp(c.event, stamps) == ZeResult.NOT_READY
    c.finish()
    assert c.EventQueryKernelTimestamp(c.event, stamps) == 0
    assert 0 < stamps[0] < stamps[1] <= c.make("DeviceGetGlobalTimestamps", c.device, stamps)


def test_a_graph_with_a_host_function_runs_at_each_replay(c):
    seen = []
    function = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(seen.append)
    assert c.CommandListBeginGraphCaptureExt(c.list, 0) == 0
    assert c.CommandListAppendHostFunction(c.list, function, 42, 0, 0, 0, 0) == 0
    assert c.CommandListIsGraphCaptureEnabledExt(c.list) == 0x78000022
    graph = c.make("CommandListEndGraphCaptureExt", c.list, 0)
    assert c.GraphIsEmptyExt(graph) == 0x78000023
    executable = c.make("GraphInstantiateExt", graph, 0)
    for _ in range(2):
        assert c.CommandListAppendGraphExt(c.list, executable, 0, 0, 0, 0) == 0
    c.finish()
    assert (seen, c.rules) == ([42, 42], [])


@pytest.mark.parametrize("signals", [False, True])
def test_a_wait_needs_another_thread_to_signal(c, signals):
    c.machine.host.spawn(c.EventHostSignal if signals else c.EventQueryStatus, c.event)
    if signals:
        assert (c.EventHostSynchronize(c.event, FOREVER), c.rules) == (0, [])
    else:
        with pytest.raises(Hang):
            c.EventHostSynchronize(c.event, FOREVER)
        assert c.rules == ["ZE-EVENT-NEVER-SIGNALLED"]
        assert c.EventQueryStatus(c.event) == ZeResult.DEVICE_LOST


def test_a_thread_that_native_code_starts_is_served(c):
    libc, thread = ctypes.CDLL(None), ctypes.c_ulong()
    signal = c.driver.library.zeEventHostSignal
    c.driver.call(libc.pthread_create, byref(thread), None, signal, c_uint64(c.event))
    c.driver.call(libc.pthread_join, thread, None)
    assert (c.EventQueryStatus(c.event), c.rules) == (0, [])


def test_a_process_has_one_driver_at_a_time(c, attach):
    with pytest.raises(RuntimeError, match="already has a driver"):
        NativeDriver(c.machine)
    c.driver.close()
    assert c.Init(0) == ZeResult.UNINITIALIZED
    assert C(*attach()).device == c.device


def test_a_wait_for_the_device_ends_its_work(c):
    memory = c.host_memory()
    c.fill(memory, b"x", 4)
    assert ctypes.string_at(memory, 4) == bytes(4)
    assert c.DeviceSynchronize(c.device) == 0
    assert (ctypes.string_at(memory, 4), c.MemFree(c.context, memory), c.rules) == (b"xxxx", 0, [])


@pytest.mark.parametrize(("flags", "rules"), [(2, []), (8, ["ZE-FLAGS-UNDEFINED"])])
def test_a_descriptor_reaches_the_checks_and_the_trace(c, flags, rules):
    kernel = c.kernel(c.module(SPIRV_MAGIC)[1], b"any")
    calls = []
    c.machine.hooks.calling.append(lambda name, arguments: calls.append(f"{name}{arguments}"))
    assert c.KernelSchedulingHintExp(kernel, desc(0x20004, "I", flags)) == 0
    assert (calls, c.rules) == ([f"zeKernelSchedulingHintExp(ze_kernel[0], {flags})"], rules)
    assert c.KernelSchedulingHintExp(kernel, 0) == ZeResult.INVALID_NULL_POINTER


def test_a_fill_reaches_the_programs_own_memory(c):
    memory = create_string_buffer(6)
    c.fill(memory, b"x", 4)
    c.finish()
    assert memory.raw == b"xxxx\0\0"


def test_an_indirect_launch_reads_its_group_count_as_it_runs(attach):
    c, seen = C(*attach("pvc", "lazy")), []
    groups = c.host_memory(12)
    image = c.driver.module_image([KernelCode("count", lambda: seen.append("ran"))])
    kernel = c.kernel(c.module(image)[1], b"count")
    assert c.KernelSetGroupSize(kernel, 1, 1, 1) == 0
    for count, expected in ((0, []), (1, ["ran"])):
        ctypes.memmove(groups, struct.pack("3I", 1 - count, 1, 1), 12)
        assert c.CommandListAppendMemoryFill(c.list, groups, bytes([count]), 1, 1, 0, 0, 0) == 0
        assert c.CommandListAppendLaunchKernelIndirect(c.list, kernel, groups, 0, 0, 0) == 0
        c.finish()
        assert seen == expected


def test_a_device_tells_of_its_loss(attach):
    c = C(*attach(faults=["device-lost:1:zeEventHostSignal"]))
    assert c.DeviceGetStatus(c.device) == ZeResult.SUCCESS
    assert c.EventHostSignal(c.event) == c.DeviceGetStatus(c.device) == ZeResult.DEVICE_LOST
    assert c.ContextGetStatus(c.context) == ZeResult.SUCCESS


def test_what_the_driver_does_not_know(attach):
    c, out = C(*attach()), byref(c_uint64())
    assert c.DriverGetExtensionFunctionAddress(0, b"zexNone", out) == ZeResult.INVALID_ARGUMENT
    assert c.MemGetAddressRange(c.context, b"own", out, out) == 0x78000021
    assert c.rules == []


def test_the_number_has_only_the_build_of_the_version(attach):
    c, properties, text = C(*attach()), desc(0x1), create_string_buffer(16)
    assert c.DriverGetProperties(0, properties) == 0
    assert c.IntelGetDriverVersionString(0, text, byref(c_uint64(16))) == 0
    assert struct.unpack_from("I", properties, 32) == (0x01030000 + 33578,)
    assert text.value == b"1.6.33578"


def test_a_descriptor_relaxes_the_limit(attach):
    c, limits = C(*attach("dg2")), desc(0x20001, "I", 1)
    results = [
        c.MemAllocDevice(c.context, desc(0x15, next=link), 2**32, 0, c.device, byref(c_uint64()))
        for link in (0, ctypes.addressof(limits))
    ]
    assert results == [ZeResult.UNSUPPORTED_SIZE, ZeResult.SUCCESS]
