"""v2, made faulty for a while at the driver's door or in one of its answers."""

from contextlib import contextmanager
from unittest.mock import patch

import ur_rig
from ur_rig import SIZE

from adapter import open_adapter
from l0lab import Sim
from l0sim import Machine, ZeResult

FILL = "command_list_append_memory_fill"
WAIT = "command_list_append_wait_on_events"
SUBMIT = "command_list_immediate_append_command_lists_exp"


class Rig(ur_rig.Rig):
    def __init__(self, adapter="v2", schedule="lazy", device="pvc", **options):
        machine = Machine(device, schedule, **options)
        Sim.__init__(self, machine, open_adapter(machine, adapter))

    def work(self, queue, **options):
        """Each fill has memory of its own, so that a broken promise is not a race too."""
        return self.fill(queue, self.ur.usm_host_alloc(self.context, SIZE), **options)

    @contextmanager
    def faulty(self, function, fault, *, unless=False):
        """Have `fault(real, *arguments)` in place of a driver function."""
        real = getattr(self.ze, function)
        with patch.object(self.ze, function, real if unless else lambda *args: fault(real, *args)):
            yield

    @contextmanager
    def impatient(self, *, unless=False):
        """Every wait and query of the adapter succeeds at once."""
        with (
            self.faulty("event_host_synchronize", succeeds, unless=unless),
            self.faulty("event_query_status", succeeds, unless=unless),
            self.faulty("command_list_host_synchronize", succeeds, unless=unless),
        ):
            yield

    def drain(self):
        """Let all work end, which is when its order is judged."""
        self.ze.device_synchronize(self.ur.device_get_native_handle(self.device))

    @property
    def messages(self):
        return [finding.message for finding in self.machine.findings]

    @property
    def counts(self):
        return [(finding.rule, finding.count) for finding in self.machine.findings]


def succeeds(*_):
    return ZeResult.SUCCESS


def without_waits(real, *arguments):
    real(*arguments[:-1], ())


def twice(real, *arguments):
    real(*arguments)
    real(*arguments)
