"""Which threads, contexts, devices and lists may use an object."""

from collections.abc import Sequence

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.core.findings import Severity
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Op
from l0sim.device.memory import Allocation, MemoryType
from l0sim.device.objects import CommandList, Event, Handle
from l0sim.device.topology import Device
from l0sim.profiles.schema import Profile
from l0sim.spec.types import EventPoolFlag, EventScope

_HOST_VISIBLE = int(EventPoolFlag.HOST_VISIBLE)


class SharingCheck:
    def __init__(
        self, profile: Profile, scheduler: Scheduler, report: Reporter, pedantic: bool
    ) -> None:
        self.pedantic = pedantic
        self._profile = profile
        self._scheduler = scheduler
        self._report = report

    def changing(self, command_list: CommandList) -> None:
        """Note that the running thread's driver call, which ends now, changes the list."""
        scheduler, costs = self._scheduler, self._profile.costs
        thread, now_ns = scheduler.current, scheduler.now_ns
        function = thread.driver_function
        if command_list.last_change is not None:
            other, other_function, ended_ns = command_list.last_change
            began_ns = now_ns - costs.of_call(function)
            if other is not thread and ended_ns > began_ns:
                problem = f"changed {command_list} on {thread} while {other} did"
                self._report(rules.LIST_THREADS, problem, f"{other} was in {other_function}.")
        command_list.last_change = thread, function, now_ns

    def appending(
        self, command_list: CommandList, op: Op, signal: Event | None, wait: Sequence[Event]
    ) -> None:
        if len(self._scheduler.threads) > 1 or command_list.last_change:
            self.changing(command_list)
        context, device = command_list.context, command_list.device
        for access in op.accesses:
            allocation = access.pointer.allocation
            if allocation.context is not context and allocation.context is not None:
                self.same_context(command_list, allocation)
            owner = allocation.device
            if owner is not device and owner and allocation.type is MemoryType.DEVICE:
                self._check_reach(device, owner, allocation)
        for handle in (*op.handles, *wait, signal) if signal else (*op.handles, *wait):
            if handle.context is not context:
                self.same_context(command_list, handle)
            if isinstance(handle, Event) and handle.pool:
                owners = handle.event_kind.devices
                if owners and device not in owners and device.parent not in owners:
                    self._check_foreign_event(device, handle)
        for event in wait:
            if event.signalled_in is not command_list:
                self._check_wait(command_list, event)

    def same_context(self, user: Handle, used: Handle | Allocation) -> None:
        if used.context is not user.context:
            problem = f"used {used} of {used.context} with {user} of {user.context}"
            self._report(rules.CONTEXT_MIX, problem, about=[used, user])

    def host_using(self, event: Event, waits: bool) -> None:
        """For a pedantic machine only."""
        if not event.event_kind.flags & _HOST_VISIBLE:
            self._report(rules.EVENT_HOST_VISIBLE, f"was given {event}, which is not HOST_VISIBLE")
        elif waits and event.signalled_in:
            self._check_scope(event, "the host", EventScope.HOST)

    def _check_reach(self, device: Device, owner: Device, allocation: Allocation) -> None:
        if not device.reaches(owner):
            problem = f"touches {allocation} of {owner} from {device}, which has no peer access"
            self._report(rules.MEM_ACCESS, problem, about=[allocation, device])

    def _check_foreign_event(self, device: Device, event: Event) -> None:
        owners = event.event_kind.devices
        on_host = event.event_kind.flags & _HOST_VISIBLE
        works = on_host or any(device.reaches(owner) for owner in owners)
        if self.pedantic or not works:
            allowed = ", ".join(map(str, owners))
            problem = f"used {event} on {device}, though {event.pool} is for {allowed}"
            severity: Severity | None = "warning" if works else None
            self._report(rules.EVENT_DEVICE, problem, about=[event, device], severity=severity)

    def _check_wait(self, command_list: CommandList, event: Event) -> None:
        device, signaller = command_list.device, event.signalled_in
        is_counter = event.event_kind.counter_flags
        if signaller is None:
            if is_counter and self.pedantic:
                problem = f"waits for counter-based {event}, which no command is to signal yet"
                self._report(
                    rules.CB_WAIT_UNBOUND, problem, "The driver drops the wait.", about=[event]
                )
        elif is_counter and not device.reaches(signaller.device):
            problem = f"waits on {device} for {event}, a counter of {signaller.device}"
            self._report(
                rules.CB_PEER, problem, "There is no peer access between them.", about=[event]
            )
        elif self.pedantic:
            needed = EventScope.DEVICE if device.root is signaller.device.root else EventScope.HOST
            if device is signaller.device and not device.sub_devices:
                needed = EventScope.SUBDEVICE
            self._check_scope(event, command_list, needed)

    def _check_scope(self, event: Event, waiter: object, needed: EventScope) -> None:
        # A wider scope has a higher bit, and takes in the narrower ones.
        if event.pool is not None and event.scopes < needed:
            problem = f"makes {waiter} wait for {event}, whose scopes lack {needed.name}"
            where = f"It is signalled in {event.signalled_in}."
            self._report(rules.EVENT_SCOPE, problem, where, about=[event])
