"""Regular lists whose launches can be changed between executions."""

from collections.abc import Sequence
from typing import NoReturn

from attrs import define, evolve

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.core.scheduler import Scheduler
from l0sim.device.objects import CommandList, Event, Kernel, Mutable, MutableLaunch
from l0sim.profiles.schema import Profile
from l0sim.spec.structures import Layout
from l0sim.spec.types import LaunchChange, MutableFlag, ZeResult
from l0sim.ze.appender import Appender
from l0sim.ze.declaration import BY_HAND, acts, queries
from l0sim.ze.parts.kernels import Kernels
from l0sim.ze.parts.launches import Launches

_ID_DESC = Layout(0x20017, "flags:I")
_OF_KERNELS = MutableFlag.KERNEL_ARGUMENTS | MutableFlag.KERNEL_INSTRUCTION


def mutable_flags(profile: Profile) -> int:
    """Return all that the device can change."""
    return sum(MutableFlag) & ~(0 if profile.launch.mutable_kernels else int(_OF_KERNELS))


@define(eq=False)
class MutableLists:
    _scheduler: Scheduler
    _kernels: Kernels
    _launches: Launches
    _appender: Appender
    _check: ArgumentCheck
    _report: Reporter

    @queries("zeCommandListIsMutableExp", c_only=True)
    def command_list_is_mutable_exp(self, command_list: CommandList) -> bool:
        """Return whether it was made so."""
        return command_list.mutable is not None

    @acts("zeCommandListGetNextCommandIdExp", "command_list", _ID_DESC, ">Q")
    @acts(
        "zeCommandListGetNextCommandIdWithKernelsExp",
        "command_list",
        _ID_DESC,
        "kernels >Q",
        c_only=True,
    )
    def command_list_get_next_command_id_exp(
        self, command_list: CommandList, flags: int = 0, kernels: Sequence[Kernel] = ()
    ) -> int:
        """Return the id of the launch that is appended next.

        `flags` are the `MutableFlag` bits that it allows, and `kernels` those that it may become.
        With no flag it allows all but another kernel.
        """
        commands = self._mutable(command_list).commands
        self._check.flags(flags, MutableFlag)
        self._check.alive(kernels)
        allowed = int(flags) or ~int(MutableFlag.KERNEL_INSTRUCTION)
        allowed &= mutable_flags(command_list.device.profile)
        commands.append(MutableLaunch(allowed, tuple(kernels)))
        return len(commands)

    @acts("zeCommandListUpdateMutableCommandsExp", BY_HAND)
    def command_list_update_mutable_commands_exp(
        self, command_list: CommandList, changes: Sequence[LaunchChange]
    ) -> None:
        """Change the arguments and sizes of launches. The list must be closed again."""
        changed: dict[MutableLaunch, None] = {}
        try:
            for change in changes:
                launch = self._updating(command_list, change.command, _flags_of(change))
                changed[launch] = None
                for index, value in change.arguments.items():
                    self._kernels.kernel_set_argument_value(launch.state, index, value)
                if change.group_size is not None:
                    self._kernels.kernel_set_group_size(launch.state, change.group_size)
                launch.groups = launch.groups if change.groups is None else change.groups
                launch.state.offset = (
                    launch.state.offset if change.offset is None else change.offset
                )
        finally:
            for launch in changed:
                self._launches.renew(launch)

    @acts("zeCommandListUpdateMutableCommandKernelsExp", BY_HAND)
    def command_list_update_mutable_command_kernels_exp(
        self, command_list: CommandList, kernels: Sequence[tuple[int, Kernel]]
    ) -> None:
        """Give each command another kernel, whose arguments and sizes must then be set anew."""
        for command, kernel in kernels:
            self._check.alive([kernel])
            launch = self._updating(command_list, command, MutableFlag.KERNEL_INSTRUCTION)
            if kernel not in launch.alternatives:
                self._refuse(f"was given {kernel}, which command {command} was not declared with")
            launch.kernel = kernel
            launch.state = evolve(launch.state, code=kernel.code, arguments={})
            self._launches.renew(launch)

    @acts("zeCommandListUpdateMutableCommandSignalEventExp", "command_list command:Q signal")
    def command_list_update_mutable_command_signal_event_exp(
        self, command_list: CommandList, command: int, signal: Event | None
    ) -> None:
        """Have the launch signal another event."""
        launch = self._updating(command_list, command, MutableFlag.SIGNAL_EVENT)
        assert launch.op is not None
        self._appender.set_signal(command_list, launch.op, signal)
        launch.signal = signal
        self._launches.renew(launch)

    @acts("zeCommandListUpdateMutableCommandWaitEventsExp", BY_HAND)
    def command_list_update_mutable_command_wait_events_exp(
        self, command_list: CommandList, command: int, wait: Sequence[Event]
    ) -> None:
        """Have the launch wait for other events."""
        launch = self._updating(command_list, command, MutableFlag.WAIT_EVENTS)
        assert launch.op is not None
        self._appender.set_waits(command_list, launch.op, wait)
        launch.wait = tuple(wait)
        self._launches.renew(launch)

    def launch_of(self, command_list: CommandList, command: int) -> MutableLaunch:
        commands = self._mutable(command_list).commands
        if not 0 < command <= len(commands) or commands[command - 1].op is None:
            self._refuse(f"was given {command}, which is the id of no launch in {command_list}")
        return commands[command - 1]

    def _updating(self, command_list: CommandList, command: int, what: int) -> MutableLaunch:
        launch = self.launch_of(command_list, command)
        if forbidden := what & ~launch.allowed:
            name = MutableFlag(forbidden).name
            self._refuse(f"changes {name} of command {command}, which does not allow that")
        if user := next(iter(command_list.in_flight), None):
            problem = f"updated {command_list} while {user.op} may still need it"
            self._report(rules.MUTABLE_IN_USE, problem, user.op.why_unordered(), user.op.origin)
        self._mutable(command_list).updated_by = self._scheduler.caller()
        return launch

    def _mutable(self, command_list: CommandList) -> Mutable:
        if command_list.mutable is None:
            self._refuse(f"was given {command_list}, which is not mutable")
        return command_list.mutable

    def _refuse(self, problem: str) -> NoReturn:
        self._report.refuse(rules.MUTABLE_COMMAND, ZeResult.INVALID_ARGUMENT, problem)


def _flags_of(change: LaunchChange) -> int:
    return (
        MutableFlag.KERNEL_ARGUMENTS * bool(change.arguments)
        | MutableFlag.GROUP_COUNT * (change.groups is not None)
        | MutableFlag.GROUP_SIZE * (change.group_size is not None)
        | MutableFlag.GLOBAL_OFFSET * (change.offset is not None)
    )
