"""Each driver call fails in turn, and the plain adapters give the right error and leak nothing."""

from contextlib import suppress

import pytest

from adapter import EventInfo, MapFlag, MemFlag, QueueFlag, Ur, UrError, UrResult
from adapter.api.handles import Handle
from l0lab import Setup, run_scenario
from l0sim import KernelCode

SIZE = 48
OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
BATCHED = QueueFlag.SUBMISSION_BATCHED
DISCARD = QueueFlag.DISCARD_EVENTS
RESULTS = {
    "out-of-host-memory": UrResult.OUT_OF_HOST_MEMORY,
    "out-of-device-memory": UrResult.OUT_OF_DEVICE_MEMORY,
    "out-of-resources": UrResult.UNKNOWN,
    "device-lost": UrResult.DEVICE_LOST,
}
RELEASES = {
    "event": "event_release",
    "queue": "queue_release",
    "command_buffer": "command_buffer_release_exp",
    "executable_graph": "graph_executable_graph_destroy_exp",
    "graph": "graph_destroy_exp",
    "kernel": "kernel_release",
    "program": "program_release",
    "buffer": "mem_release",
}


class Careful:
    """A UR API whose caller repeats a failed call once, and can give back all that it holds."""

    def __init__(self, ur: Ur):
        self.errors = []
        self.capturing = False
        self._ur = ur
        self._handles = {}
        self._usm = []

    def __getattr__(self, name):
        def call(*args, **options):
            try:
                result = getattr(self._ur, name)(*args, **options)
            except UrError as error:
                self.errors.append(error.result)
                # A command that failed may have run in part.
                if name.startswith("enqueue") and not self.capturing:
                    self._ur.queue_finish(args[0])
                result = getattr(self._ur, name)(*args, **options)
            outputs = result if isinstance(result, tuple) else (result,)
            self._handles |= {made: None for made in outputs if isinstance(made, Handle)}
            if "alloc" in name:
                self._usm.append((args[0].context, outputs[0]))
            elif "free" in name:
                self._usm.remove((args[0].context, args[1]))
            return result

        return call

    def release_all(self):
        for kind, release in RELEASES.items():
            self._release(kind, getattr(self._ur, release))
        for context, pointer in self._usm:
            self._ur.usm_free(context, pointer)
        self._release("context", self._ur.context_release)

    def _release(self, kind, release):
        for handle in self._handles:
            while handle.kind == kind and handle.held:
                release(handle)


def commands(sim, ur, context, queues):
    """Pass bytes back and forth between two queues, with every kind of dependency."""
    one, other = queues
    a, b, c, d = (ur.usm_host_alloc(context, SIZE) for _ in range(4))
    filled = ur.enqueue_usm_fill(one, a, b"\x01", SIZE, event=True)
    ur.enqueue_usm_memcpy(one, b, a, SIZE, wait=[filled])
    barrier = ur.enqueue_events_wait_with_barrier(one, event=True)
    copied = ur.enqueue_usm_memcpy(other, c, b, SIZE, wait=[barrier], event=True)
    ur.enqueue_usm_fill(other, d, b"abc", SIZE)
    ur.event_get_info(copied, EventInfo.COMMAND_EXECUTION_STATUS)
    ur.enqueue_events_wait_with_barrier(one, [copied])
    ur.enqueue_usm_memcpy(one, a, c, SIZE, wait=[copied], blocking=True)
    ur.enqueue_usm_prefetch(one, a, SIZE)
    ur.event_wait([ur.enqueue_events_wait(other, event=True)])
    seen = sim.host.read(a, SIZE), sim.host.read(d, SIZE)
    sim.expect(seen, (b"\x01" * SIZE, b"abc" * (SIZE // 3)))
    ur.enqueue_usm_fill(other, d, b"\x02", SIZE)
    ur.enqueue_usm_fill(other, c, b"\x02", SIZE)


def _set_to_nine(data):
    data[:SIZE] = 9


def objects(sim, ur, context, queues):
    """Use a kernel, a buffer, ordered memory, an imported event and a command buffer."""
    one, other = queues
    program = ur.program_create_with_il(context, [KernelCode("nine", _set_to_nine, writes=(0,))])
    ur.program_build(context, program)
    kernel, result = ur.kernel_create(program, "nine"), ur.usm_host_alloc(context, SIZE)
    flags, contents = MemFlag.ALLOC_COPY_HOST_POINTER, sim.host.malloc(SIZE)
    buffer = ur.mem_buffer_create(context, SIZE, flags, contents)
    wait = [ur.event_create_with_native_handle(None, context)]
    ran = ur.enqueue_kernel_launch_with_args_exp(one, kernel, [1], [buffer], wait=wait, event=True)
    ur.enqueue_mem_buffer_read(other, buffer, 0, SIZE, result, blocking=True, wait=[ran])
    sim.expect(sim.host.read(result, SIZE), b"\x09" * SIZE)
    view, _ = ur.enqueue_mem_buffer_map(one, buffer, MapFlag.WRITE, 0, SIZE, blocking=True)
    ur.enqueue_mem_unmap(one, buffer, view)
    ur.enqueue_usm_free_exp(one, ur.enqueue_usm_device_alloc_exp(one, SIZE)[0])
    recording = ur.command_buffer_create_exp(context, one.device)
    point = ur.command_buffer_append_usm_fill_exp(recording, result, b"\x03", SIZE, sync_point=True)
    ur.command_buffer_append_usm_fill_exp(recording, result, b"\x04", SIZE, after=[point])
    ur.command_buffer_finalize_exp(recording)
    ur.enqueue_command_buffer_exp(one, recording)
    ur.event_wait([ur.enqueue_command_buffer_exp(one, recording, event=True)])
    sim.expect(sim.host.read(result, SIZE), b"\x04" * SIZE)


def graph(sim, ur, context, queues):
    queue, result = queues[0], ur.usm_host_alloc(context, SIZE)
    ur.queue_begin_graph_capture_exp(queue)
    ur.capturing = True
    ur.enqueue_usm_fill(queue, result, b"\x05", SIZE)
    ur.capturing = False
    executable = ur.graph_instantiate_graph_exp(ur.queue_end_graph_capture_exp(queue))
    ur.enqueue_graph_exp(queue, executable)
    ur.queue_finish(queue)
    sim.expect(sim.host.read(result, SIZE), b"\x05" * SIZE)


def v1_with(**values):
    return Setup(adapter="v1", env={f"UR_L0_{name}": str(value) for name, value in values.items()})


V1, V2 = Setup(adapter="v1"), Setup(adapter="v2")
# v2's own pools make 64 events at a time, which one case is enough to show.
SINGLY = V2 | Setup(pool="keyed-lifo")
CASES = {
    "v1 immediate": (V1, commands, (0, OUT_OF_ORDER)),
    "v1 batched": (V1, commands, (BATCHED | OUT_OF_ORDER, BATCHED)),
    "v1 discard": (V1, commands, (DISCARD, DISCARD | BATCHED)),
    "v1 counter": (v1_with(USE_DRIVER_INORDER_LISTS=1), commands, (0, BATCHED)),
    "v1 proxies": (v1_with(DEVICE_SCOPE_EVENTS=2), commands, (BATCHED, BATCHED)),
    "v1 no cache": (v1_with(DISABLE_EVENTS_CACHING=1), commands, (OUT_OF_ORDER, 0)),
    "v1 objects": (V1, objects, (0, BATCHED)),
    "v2 immediate": (SINGLY, commands, (OUT_OF_ORDER, 0)),
    "v2 batched": (SINGLY, commands, (BATCHED, BATCHED)),
    "v2 objects": (SINGLY, objects, (BATCHED, OUT_OF_ORDER)),
    "v2 graph": (V2, graph, (OUT_OF_ORDER,)),
}


class Trial:
    """One run of a case, with at most one fault."""

    def __init__(self, setup, program, flags, *faults):
        self.failed_call = self.failed_under = None
        self._program, self._flags = program, flags
        choices = Setup(device="pvc:2", schedule="lazy", faults=faults)
        self.run = run_scenario(self._scenario, choices | setup)
        assert not self.run.errors, faults

    def _scenario(self, sim):
        def note(function, _):
            if sim.machine.faults.unreached:
                self.failed_call = function
                self.failed_under = sim.machine.scheduler.caller().function

        sim.machine.hooks.calling.insert(0, note)
        ur = Careful(sim.ur)
        with suppress(UrError):
            context = ur.context_create(sim.devices)
            pairs = zip(sim.devices, self._flags, strict=False)
            self._program(sim, ur, context, [ur.queue_create(context, *pair) for pair in pairs])
        self.errors = set(ur.errors)
        self.failed_in_a_release = bool(sim.machine.faults.unreached)
        ur.release_all()


def try_every_point(kind, setup, program, flags):
    # v1 cleans up an out-of-order queue and tries again for an internal event.
    retries = setup.adapter == "v1" and any(each & OUT_OF_ORDER for each in flags)
    points = Trial(setup, program, flags).run.fault_points[kind]
    assert points
    for number in range(1, points + 1):
        trial = Trial(setup, program, flags, f"{kind}:{number}")
        assert not trial.run.faults_unreached
        retried = retries and trial.failed_call in ("zeEventCreate", "zeEventPoolCreate")
        # Before memory is freed, each open batch gets two tries.
        retried |= trial.failed_under in ("urUSMFree", "urMemRelease", "urEnqueueMemUnmap")
        if trial.errors or not (trial.failed_in_a_release or retried):
            assert trial.errors == {RESULTS[kind]}, (number, trial.failed_call)


@pytest.mark.parametrize("kind", ["out-of-host-memory", "device-lost"])
@pytest.mark.parametrize("case", CASES)
def test_every_call_that_can_fail(case, kind):
    try_every_point(kind, *CASES[case])


@pytest.mark.parametrize("kind", ["out-of-device-memory", "out-of-resources"])
@pytest.mark.parametrize("case", ["v1 objects", "v2 objects"])
def test_the_faults_that_hit_some_of_the_same_calls(case, kind):
    try_every_point(kind, *CASES[case])
