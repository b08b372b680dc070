"""A machine with one context, and short names for what most Level Zero tests need."""

import attrs
import pytest
from attrs import evolve

from l0sim import (
    Call,
    CommandListFlag,
    CommandQueueFlag,
    CommandQueueMode,
    CounterFlag,
    EventPoolFlag,
    Hang,
    KernelCode,
    Machine,
    ZeError,
    ZeResult,
    load_profile,
)

SUCCESS, NOT_READY = ZeResult.SUCCESS, ZeResult.NOT_READY
COMPUTE, MAIN_COPY, LINK_COPY = range(3)
SIZE = 64
MS = 1_000_000


def _add(data, amount):
    data += amount


ADD = KernelCode("add", _add, reads=(0,), writes=(0,))


def pvc_with(table, **changes):
    """Return PVC's profile, with those changes to one of its tables."""
    profile = load_profile("pvc")
    return attrs.evolve(profile, **{table: attrs.evolve(getattr(profile, table), **changes)})


class Rig:
    def __init__(self, schedule="timed", device="pvc", **options):
        self.machine = Machine(device, schedule, **options)
        self.ze, self.host = self.machine.ze, self.machine.host
        self.devices = self.ze.device_get()
        self.device = self.devices[0]
        self.context = self.ze.context_create()

    def act_as_an_adapter(self, holdings):
        """From now on the calls are an adapter's, under a program that has `holdings` of it."""
        self.machine.judge_growth_against(holdings)
        self.host.current_thread.call = Call("urEnqueueUSMFill", None, ("app.py", 1))

    def under(self, function, line=1, subject=None):
        """Act from now on within that call, or none. `line` is of app.py, or any other place."""
        where = ("app.py", line) if isinstance(line, int) else line
        call = self.host.current_thread.call = function and Call(function, subject, where)
        return call

    def begin_a_call(self):
        """The events that one call of an adapter's makes are one burst."""
        thread = self.host.current_thread
        thread.call = thread.call and evolve(thread.call)

    def pool(self, count=1, flags=EventPoolFlag.HOST_VISIBLE, **options):
        return self.ze.event_pool_create(self.context, count, flags, **options)

    def events(self, count, **options):
        pool = self.pool(count, **options)
        return [self.ze.event_create(pool, index) for index in range(count)]

    def event(self, **options):
        return self.events(1, **options)[0]

    def counter(self, flags=0):
        return self.ze.counter_based_event_create2(self.context, self.device, flags)

    def graph_event(self, flags=0):
        return self.counter(flags | CounterFlag.IMMEDIATE | CounterFlag.NON_IMMEDIATE)

    def timestamp_event(self):
        return self.event(flags=EventPoolFlag.HOST_VISIBLE | EventPoolFlag.KERNEL_TIMESTAMP)

    def immediate(
        self, ordinal=0, index=0, *, in_order=False, mode=CommandQueueMode.DEFAULT, device=None
    ):
        flags = CommandQueueFlag.IN_ORDER if in_order else 0
        return self.ze.command_list_create_immediate(
            self.context, device or self.device, ordinal, index, flags, mode
        )

    def regular(self, ordinal=0, *, in_order=False):
        flags = CommandListFlag.IN_ORDER if in_order else 0
        return self.ze.command_list_create(self.context, self.device, ordinal, flags)

    def queue(self, ordinal=0, index=0, **options):
        return self.ze.command_queue_create(self.context, self.device, ordinal, index, **options)

    def buffer(self, size=SIZE):
        return self.ze.mem_alloc_shared(self.context, size, self.device)

    def device_buffer(self, size=SIZE, device=None):
        return self.ze.mem_alloc_device(self.context, size, device or self.device)

    def kernel(self, code):
        module = self.ze.module_create(self.context, self.device, [code])
        return self.ze.kernel_create(module, code.name)

    def launch(self, commands, code, *arguments, signal=None, wait=()):
        kernel = self.kernel(code)
        for index, value in enumerate(arguments):
            self.ze.kernel_set_argument_value(kernel, index, value)
        self.ze.command_list_append_launch_kernel(commands, kernel, signal=signal, wait=wait)

    def fill(self, commands, buffer, value=1, signal=None, wait=(), size=SIZE):
        self.ze.command_list_append_memory_fill(
            commands, buffer, bytes([value]), size, signal, wait
        )

    def copy(self, commands, destination, source, signal=None, wait=(), size=SIZE):
        self.ze.command_list_append_memory_copy(commands, destination, source, size, signal, wait)

    def submit(self, commands, queue=None, fence=None):
        """Close a regular list and execute it. Return the queue."""
        queue = queue or self.queue()
        self.ze.command_list_close(commands)
        self.ze.command_queue_execute_command_lists(queue, [commands], fence)
        return queue

    def run(self, commands, queue=None):
        assert self.ze.command_queue_synchronize(self.submit(commands, queue)) is SUCCESS

    def capturing(self, in_order=True):
        commands = self.immediate(in_order=in_order)
        self.ze.command_list_begin_graph_capture(commands)
        return commands

    def instantiate(self, commands):
        return self.ze.graph_instantiate(self.ze.command_list_end_graph_capture(commands))

    def replay(self, commands, executable):
        self.ze.command_list_append_graph(commands, executable)
        assert self.ze.command_list_host_synchronize(commands) is SUCCESS

    def statuses(self, events):
        return [self.ze.event_query_status(event) for event in events]

    def value(self, buffer):
        """Return the one value that every byte of `buffer` has, by a tracked read."""
        (value,) = set(self.host.read(buffer, SIZE))
        return value

    def peek(self, buffer):
        """As `value`, but unseen by the checks."""
        (value,) = set(buffer.view(SIZE).tobytes())
        return value

    @property
    def findings(self):
        return list(self.machine.findings)

    def found(self, rule, *phrases, severity="error"):
        """Assert that the only finding is of `rule` and says `phrases` in order. Return it."""
        assert [(f.rule, f.severity) for f in self.findings] == [(rule, severity)]
        (finding,) = self.findings
        text = "\n".join([finding.message, *finding.details])
        for phrase in phrases:
            assert phrase in text
            text = text.partition(phrase)[2]
        return finding


def refused(result, call, *args, **kwargs):
    """Assert that the driver answers `call` with the error `result`."""
    with pytest.raises(ZeError) as caught:
        call(*args, **kwargs)
    assert caught.value.result is result


def hangs(call, *args):
    with pytest.raises(Hang):
        call(*args)


def spin(query, handle):
    """Poll until SUCCESS."""
    while query(handle) is not SUCCESS:
        pass
