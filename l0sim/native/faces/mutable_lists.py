"""The updates of mutable lists."""

from collections.abc import Iterator

from l0sim.device.objects import CommandList, Event, Kernel
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import converts
from l0sim.native.faces.kernels import argument_at, parameter_of
from l0sim.spec.types import LaunchChange
from l0sim.ze.parts.mutable_lists import MutableLists


class MutableFace:
    def __init__(self, machine: Machine, caller: Caller) -> None:
        self._ze = machine.ze
        self._lists: MutableLists = machine.ze.entrance.parts[MutableLists]
        self._caller = caller
        self._process = caller.process

    @converts("zeCommandListUpdateMutableCommandsExp")
    def update(self, target: CommandList, desc: Address) -> None:
        self._ze.command_list_update_mutable_commands_exp(target, [*self._changes(target, desc)])

    @converts("zeCommandListUpdateMutableCommandKernelsExp", "target count:I commands kernels")
    def update_kernels(
        self, target: CommandList, count: int, commands: Address, kernels: Address
    ) -> None:
        numbers = self._process.load(commands, "Q", count)
        pairs = zip(numbers, self._caller.array(Kernel, count, kernels), strict=True)
        self._ze.command_list_update_mutable_command_kernels_exp(target, [*pairs])

    @converts("zeCommandListUpdateMutableCommandWaitEventsExp", "target command:Q count:I events?")
    def update_waits(self, target: CommandList, command: int, count: int, events: Address) -> None:
        """No array takes the waits away, whatever the count, as does a null in it."""
        numbers = self._process.load(events, "Q", count) if events else ()
        wait = [self._caller.object_of(Event, number) for number in numbers if number]
        self._ze.command_list_update_mutable_command_wait_events_exp(target, command, wait)

    def _changes(self, target: CommandList, desc: int) -> Iterator[LaunchChange]:
        process = self._process
        for stype, address in process.chain(desc):
            if stype == layouts.ARGUMENT_CHANGE.stype:
                command, index, size, value = process.unpack(address, layouts.ARGUMENT_CHANGE)
                parameter = parameter_of(self._lists.launch_of(target, command).kernel, index)
                yield LaunchChange(
                    command, {index: argument_at(self._caller, parameter, value, size)}
                )
            elif stype == layouts.GROUPS_CHANGE.stype:
                command, groups = process.unpack(address, layouts.GROUPS_CHANGE)
                yield LaunchChange(
                    command, groups=process.load(self._caller.required(groups), "I", 3)
                )
            elif stype == layouts.GROUP_SIZE_CHANGE.stype:
                command, *size = process.unpack(address, layouts.GROUP_SIZE_CHANGE)
                yield LaunchChange(command, group_size=size)
            elif stype == layouts.OFFSET_CHANGE.stype:
                command, *offset = process.unpack(address, layouts.OFFSET_CHANGE)
                yield LaunchChange(command, offset=offset)
