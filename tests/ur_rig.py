"""A machine with an adapter on it, watched through its driver calls."""

from contextlib import contextmanager

import pytest

from adapter import EventInfo, EventStatus, QueueFlag, UrError, open_adapter
from l0lab import Sim
from l0sim import KernelCode, Machine

OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
BATCHED = QueueFlag.SUBMISSION_BATCHED
IMMEDIATE = QueueFlag.SUBMISSION_IMMEDIATE
PROFILING = QueueFlag.PROFILING_ENABLE
DISCARD = QueueFlag.DISCARD_EVENTS
KINDS = {"in-order": 0, "out-of-order": OUT_OF_ORDER, "batched": BATCHED}
SCHEDULES = ["timed", "eager", "lazy", "random:1", "random:2"]
SIZE = 64

each_adapter = pytest.mark.parametrize("adapter", ["v1", "v2"])
each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=list(KINDS))


def _add_one(data):
    data[:SIZE] += 1


ADD_ONE = KernelCode("add_one", _add_one, reads=(0,), writes=(0,))


class Rig(Sim):
    """The default schedule is `lazy`, under which a missing wait shows as stale bytes."""

    def __init__(self, adapter, env=None, *, device="pvc", schedule="lazy", defects=()):
        machine = Machine(device, schedule)
        self.log = []
        machine.hooks.calling.append(lambda function, args: self.log.append((function, args)))
        super().__init__(machine, open_adapter(machine, adapter, env=env, defects=defects))
        self.calls = machine.ze.calls

    @property
    def rules(self):
        return [finding.rule for finding in self.machine.findings]

    def arguments(self, function):
        return [args for name, args in self.log if name == function]

    @contextmanager
    def watch(self):
        """Give a list that, after the block, names the driver calls made in it."""
        start, names = len(self.log), []
        yield names
        names += [name for name, _ in self.log[start:]]

    def fill(self, queue, memory, byte=7, **options):
        return self.ur.enqueue_usm_fill(queue, memory, bytes([byte]), SIZE, **options)

    def copy(self, queue, destination, source, **options):
        return self.ur.enqueue_usm_memcpy(queue, destination, source, SIZE, **options)

    def round(self, queue, memory):
        self.settle(self.fill(queue, memory, event=True))
        self.ur.queue_finish(queue)

    def settle(self, *events):
        self.ur.event_wait(events)
        self.release(*events)

    def release(self, *events):
        for event in events:
            self.ur.event_release(event)

    def is_complete(self, event):
        status = self.ur.event_get_info(event, EventInfo.COMMAND_EXECUTION_STATUS)
        return status is EventStatus.COMPLETE

    def holds(self, memory, byte):
        return self.host.read(memory, SIZE) == bytes([byte]) * SIZE


@contextmanager
def clean(*args, finds=(), **options):
    """Give a `Rig` for a program that must end with no finding but those in `finds`."""
    rig = Rig(*args, **options)
    yield rig
    rig.finish()
    assert rig.rules == list(finds), list(rig.machine.findings)


@contextmanager
def refused(result):
    with pytest.raises(UrError) as caught:
        yield caught
    assert caught.value.result.name == result


def profile(folder, text, base="pvc"):
    path = folder / "device.toml"
    path.write_text(f'base = "{base}"\n{text}\n')
    return str(path)
