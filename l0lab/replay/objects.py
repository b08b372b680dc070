"""The objects that a log's handles stand for, and those that have to be assumed."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from adapter import CommandBuffer, Context, Device, Event, Kernel, Program, Queue, QueueFlag, Ur
from adapter.contract.records import MARKERS
from adapter.intel.releases import names_a_build
from adapter.ur.functions import FUNCTIONS, RELEASED_BY, RETAINED_BY, role_of
from l0lab.replay.addresses import AddressSpace, References
from l0lab.replay.call import LoggedCall, Value, flags_of
from l0lab.replay.processes import Part
from l0sim import SPIRV_MAGIC, InputError, Machine, Pointer, plural

_ASSUMPTIONS = {
    "context": "over every device",
    "queue": "in-order, with default flags",
    "earlier queue": "as made before the gap",
    "event": "already complete",
    "native event": "already signalled",
    "graph capture": "its commands run at once",
    "allocation": "pageable memory",
}
_OUTPUTS = {
    name: function.makes.kind
    for function in FUNCTIONS.values()
    if function.makes
    for name in function.output
}


class Unknown(Exception):
    """A call needs an object that the log never made, and that cannot be assumed."""


class Objects:
    def __init__(self, machine: Machine, ur: Ur, device_name: str, part: Part) -> None:
        self.ur = ur
        self.machine = machine
        self.memory = AddressSpace(machine.host, names_a_build(ur.adapter))
        self.references: defaultdict[str, References[Any]] = defaultdict(References)
        self.natives: dict[int, Event] = {}
        """The events whose native handles the program has, by those handles."""
        self.views: References[Pointer] = References()
        self.has_unseen_usm = False
        """Whether the program has had a buffer's view, or memory from a call that was not made."""
        self.sync_points: defaultdict[object, dict[int, int]] = defaultdict(dict)
        self.launches: dict[int, tuple[CommandBuffer, str]] = {}
        """The command buffer and the label of each launch that can be updated, by its handle."""
        self.labels = map("launch {}".format, itertools.count())
        self.capturing: set[Queue] = set()
        """The queues on which the log has begun a graph capture."""
        self.assumed: Counter[str] = Counter()
        self.made: list[tuple[str, Any]] = []
        """What the current call made although it failed in the log."""
        self._part = part
        self._device_name = device_name
        self._devices: dict[int, Device] = {}
        self._listed: list[int] = []
        self._roots = ur.device_get()
        drivers = machine.devices_by_driver
        listing = [machine.ze.devices.index(device) for each in drivers for device in each]
        self._places = listing if len(drivers) > 1 else []
        """With several families, the number of each device that a program lists, in turn."""
        self._assumed: set[object] = set()
        self._assumed_context: Context | None = None
        self._makers: dict[str, Callable[[], Any]] = {
            "context": self._any_context,
            "queue": lambda: ur.queue_create(*self._any_context_and_device()),
            "program": self._any_program,
            "kernel": self._any_kernel,
        }

    def bind(self, kind: str, call: LoggedCall, output: Value, handle: object) -> None:
        """Note that the call returned `handle` through `output`."""
        if call.succeeded:
            self.references[kind].add(output.target.number, handle)
            # v1 may answer a barrier with an event that the program holds from before the log.
            if role_of(call.function) in MARKERS and self.lacks_state:
                self._assumed.add(handle)
        else:
            self.made.append((kind, handle))

    def note_unmade(self, call: LoggedCall) -> None:
        """Note that what `call` made, and the replay did not, is no object that was released."""
        if (memory := call.get("ppMem")) and memory.has_target:
            self.note_unseen_usm(memory.target.number, call)
        if ".ph" in call.text or "Pool = " in call.text:
            for name, kind in _OUTPUTS.items():
                if (output := call.get(name)) and output.text.endswith(")"):
                    self.references[kind].forget_released(output.target.number)

    def note_unseen_usm(self, address: int, call: LoggedCall) -> None:
        self.has_unseen_usm = True
        self.memory.reuse(address, size.number if (size := call.get("size")) else 1)

    @property
    def lacks_queues(self) -> bool:
        """Whether the adapter may have had work and cached events before the log's first call."""
        return self._part.follows_a_gap or bool(self.assumed["queue"] + self.assumed["context"])

    @property
    def lacks_state(self) -> bool:
        """Whether the program had any object that the log does not show being made."""
        return self.lacks_queues or any(self.assumed[kind] for kind in self._makers)

    @property
    def all_given_back(self) -> bool:
        return not (self.memory.has_blocks or any(each.held for each in self.references.values()))

    def find(self, kind: str, value: Value) -> Any:
        """Return the object behind a handle. That is None for null, or if it cannot be assumed."""
        address = value.number
        handle = self.references[kind].newest(address)
        if handle is None and address:
            if kind == "queue" and (earlier := self._part.queue_from_before(address)):
                self.assumed["earlier queue"] += 1
                handle = self.make_queue(earlier)
            else:
                self.assumed[kind] += 1
                handle = self._makers[kind]() if kind in self._makers else _UNKNOWN
            self._assumed.add(handle)
            self.references[kind].add(address, handle)
        return None if handle is _UNKNOWN else handle

    def known(self, kind: str, value: Value) -> Any:
        """As `find`, for an object that a call can do without, so that none is assumed."""
        handle = self.references[kind].newest(value.number)
        return None if handle is _UNKNOWN else handle

    def make_queue(self, call: LoggedCall) -> Queue:
        """Make the queue that `call` describes."""
        properties = call["pProperties"]
        logged, index = properties.member("flags"), properties.member("computeIndex")
        flags = flags_of(logged, QueueFlag, "UR_QUEUE_FLAG_")
        if logged and "LOW_POWER_EVENTS" in logged.text:  # Its name has changed between releases.
            flags |= QueueFlag.LOW_POWER_EVENTS_SUPPORT_EXP
        context, device = self.context(call), self.device(call["hDevice"])
        return self.ur.queue_create(
            context, device, flags, compute_index=index.number if index else None
        )

    def require(self, kind: str, value: Value) -> Any:
        """As `find`, but raise `Unknown` for an object that cannot be assumed."""
        handle = self.find(kind, value)
        if handle is None and value.number:
            raise Unknown
        return handle

    def retain(self, kind: str, value: Value) -> None:
        handle = self.find(kind, value)
        if handle is not None:
            getattr(self.ur, RETAINED_BY[kind])(handle)
        self.references[kind].add(value.number, handle or _UNKNOWN)

    def release(self, kind: str, value: Value) -> None:
        references, address = self.references[kind], value.number
        newest = references.newest(address)
        if newest is None:
            self.assumed[kind] += bool(address)
            return
        # The log does not say how many references an assumed object had.
        handle = references.take(address, remember=newest not in self._assumed)
        if handle is not _UNKNOWN:
            self.give_back(kind, handle)
            if handle and not handle.held:
                self._assumed.discard(handle)

    def give_back(self, kind: str, handle: object) -> None:
        getattr(self.ur, RELEASED_BY[kind])(handle)

    def context(self, call: LoggedCall) -> Context:
        context: Context = self.find("context", call["hContext"])
        return context

    def queue(self, call: LoggedCall) -> Queue:
        queue: Queue = self.find("queue", call["hQueue"])
        return queue

    def kernel(self, call: LoggedCall) -> Kernel:
        kernel: Kernel = self.find("kernel", call["hKernel"])
        return kernel

    def events(self, value: Value) -> list[Event]:
        return [event for item in value.items if (event := self.find("event", item)) is not None]

    def pointer(self, value: Value) -> Any:
        """Return a `Pointer`, or None for null, which the API then refuses as UR does."""
        return self.memory.pointer(value, self._knows_all_usm) if value.number else None

    @property
    def _knows_all_usm(self) -> bool:
        """Whether memory in a slab is sure to be the program's blocks, or nobody's."""
        return not (self.lacks_state or self.assumed["allocation"] or self.has_unseen_usm)

    def held(self, kind: str) -> list[Any]:
        newest = (handles[-1] for handles in self.references[kind].held.values())
        return [handle for handle in dict.fromkeys(newest) if handle is not _UNKNOWN]

    def list_devices(self, addresses: list[int]) -> None:
        """Note a platform's devices, so that the third of them stays the third if it can."""
        if self._places:
            # Each family is a platform of its own, and the loader lists Level Zero's first.
            self._listed = list(dict.fromkeys([*self._listed, *addresses]))
        elif len(addresses) > len(self._listed):
            self._listed = addresses

    def name_tiles(self, parent: Device, addresses: list[int]) -> None:
        # A device with no tiles was split by engine, so each part is the device itself.
        tiles = self.ur.device_partition(parent) or [parent]
        for index, address in enumerate(addresses):
            self._devices[address] = tiles[index % len(tiles)]

    def device(self, value: Value) -> Device:
        address = value.number
        if not address:
            return self._roots[0]
        if address not in self._devices:
            unused = [root for root in self._roots if root not in self._devices.values()]
            if not unused:
                raise self._too_few_devices()
            index = self._listed.index(address) if address in self._listed else len(self._roots)
            index = self._places[index] if index < len(self._places) else index
            in_place = index < len(self._roots) and self._roots[index] in unused
            self._devices[address] = self._roots[index] if in_place else unused[0]
        return self._devices[address]

    def free(self, value: Value) -> Pointer | None:
        """Return what the program gives up, if the log has shown it. It may be no live block."""
        pointer = self.memory.take(value.number) or self.memory.usm(value.number)
        if pointer is None and value.number:
            self.assumed["allocation"] += 1
        return pointer

    def assumptions(self) -> list[str]:
        return [
            plural(count, kind) + (f" ({_ASSUMPTIONS[kind]})" if kind in _ASSUMPTIONS else "")
            for kind, count in self.assumed.items()
            if count
        ]

    def _too_few_devices(self) -> InputError:
        profile, count = self.machine.profile, len(self._roots)
        cards = -(-max(len(self._listed), count + 1) * profile.cards // count)
        more = f"{self._device_name.removesuffix(f':{profile.cards}')}:{cards}"
        if profile.beside:
            more = f"{self._device_name},{self._device_name.rpartition(',')[2]}"
        return InputError(
            f"{self.machine.scheduler.pinned_location}: the log uses more devices than the {count} "
            f"of {self._device_name}. Add cards, as in --device {more}"
            + ", unless several processes wrote it"
            * (not self._part.process.adapters)
        )

    def _any_context(self) -> Context:
        """Objects from before the log's start share one context, as they usually do."""
        if self._assumed_context is None:
            self._assumed_context = self.ur.context_create(self._roots)
        self.ur.context_retain(self._assumed_context)
        return self._assumed_context

    def _any_context_and_device(self) -> tuple[Context, Device]:
        if queues := self.held("queue"):
            return queues[-1].context, queues[-1].device
        contexts = self.held("context")
        device = next(iter(self._devices.values()), self._roots[0])
        return contexts[-1] if contexts else self._any_context(), device

    def _any_program(self) -> Program:
        context = self._any_context_and_device()[0]
        program = self.ur.program_create_with_il(context, SPIRV_MAGIC)
        self.ur.program_build(context, program)
        return program

    def _any_kernel(self) -> Kernel:
        program = self._any_program()
        kernel = self.ur.kernel_create(program, "unknown")
        self.ur.program_release(program)
        return kernel


_UNKNOWN = object()
"""Holds the place of an object that the log never made and that has no stand-in."""
