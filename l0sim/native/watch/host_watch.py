"""The watch on all the processes of a program."""

import os
import selectors
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from l0sim.core.scheduler import Tenant
from l0sim.core.sight import Watch
from l0sim.device.commands import Command, Op
from l0sim.device.memory import Access, MemoryType, Pointer
from l0sim.device.objects import Handle, Memory
from l0sim.device.ordering import Node
from l0sim.machine import Machine
from l0sim.native.clients import Client
from l0sim.native.watch.board import WATCH_VARIABLE
from l0sim.native.watch.plain import PlainMemory
from l0sim.native.watch.watcher import Watcher

_EDGE_BYTES = 64
"""Blocks in a slab start at multiples of this, so an edge ends before the next one."""


class HostWatch:
    def __init__(
        self,
        machine: Machine,
        selector: selectors.BaseSelector,
        directory: str,
        test_of: Callable[[int], str | None],
        end_deferred: Callable[[], bool],
    ) -> None:
        self.environment: dict[str, str] = {}
        self._machine = machine
        self._selector = selector
        self._paths = (os.path.join(directory, f"w{number}") for number in count())
        self._test_of = test_of
        self._end_deferred = end_deferred
        self._clients: dict[Tenant, Client] = {}
        self._plain: dict[Tenant, PlainMemory] = {}
        self._recorded: list[tuple[Watcher, Op]] = []
        """What the present call has put in regular lists."""
        self._guarding: dict[Watcher, None] = {}
        """Those that have had guards since their last touches were judged."""
        if Watch.HOST in machine.sight.watched:
            self.environment[WATCH_VARIABLE] = "1"
            scheduler, hooks = machine.scheduler, machine.hooks
            scheduler.on_idle = partial(self._use_idle_host, scheduler.on_idle or (lambda: False))
            hooks.created.append(self._created)
            hooks.submitted.append(self._submitted)
            hooks.accessed.append(self._accessed)
            hooks.ending.append(self._ending)
            # A wait may have been held there while another thread ran.
            hooks.seeing.append(lambda _: self.catch_up())
            hooks.appended.append(self._appended)
            if Watch.BLOCKS in machine.sight.watched:
                hooks.block_made.append(self._block_made)
                hooks.block_freed.append(self._block_freed)
                hooks.destroying.append(self._destroying)

    def admit(self, client: Client) -> None:
        if not self.environment:
            return
        self._clients[client.life.tenant] = client
        plain = self._plain[client.life.tenant] = PlainMemory(self._machine, client.process)
        client.notices.before_reply = partial(self._before_reply, client, plain)
        client.on_close = partial(self._dismiss, client)

    def _dismiss(self, client: Client) -> None:
        self._plain.pop(client.life.tenant, None)
        if self._clients.pop(client.life.tenant, None) and client.watcher:
            self._guarding.pop(client.watcher, None)
            client.watcher.close()

    def catch_up(self, client: Client | None = None) -> None:
        """Judge what was touched so far. Another process may have told the caller to go ahead."""
        if client is None or len(self._clients) > 1:
            for watcher in [*self._guarding]:
                watcher.catch_up()
                if not (watcher.guards or watcher.held_answer):
                    del self._guarding[watcher]
        if client and client.watcher and client.watcher.board.has_touches:
            client.watcher.catch_up()

    def _use_idle_host(self, otherwise: Callable[[], bool]) -> bool:
        """The device goes on for a thread that is held until some work has run, if it can."""
        for watcher in self._guarding:
            if watcher.held_answer and watcher.has_undecided_touches:
                if self._end_deferred():
                    return True
                if self._machine.scheduler.next_due_ns is not None:
                    return False
            watcher.let_go()
        return otherwise()

    def _created(self, handle: Handle) -> None:
        """The trap on system calls must be there before one can block on USM."""
        client = self._clients.get(self._machine.scheduler.current.tenant)
        if not (client and client.watcher is None and isinstance(handle, Memory)):
            return
        if handle.allocation.type in (MemoryType.HOST, MemoryType.SHARED):
            watcher = client.watcher = Watcher(
                self._machine,
                client.process,
                lambda place: client.backtraces.of(place, self._test_of(client.pid)),
                self._selector,
                next(self._paths),
            )
            client.notices.start_watch(client.process, watcher.board.file, watcher.line.path)

    def _watcher_of(self, tenant: Tenant | None = None) -> Watcher | None:
        """By default, that of the process whose call this is."""
        client = self._clients.get(tenant or self._machine.scheduler.current.tenant)
        if client is None or client.watcher is None or client.watcher.is_stopped:
            return None
        self._guarding[client.watcher] = None
        return client.watcher

    def _appended(self, op: Op) -> None:
        if op.is_work and op.home and op.home.stream is None and (watcher := self._watcher_of()):
            self._recorded.append((watcher, op))

    def _before_reply(self, client: Client, plain: PlainMemory) -> None:
        if plain.overwritten:
            plain.take_in_writes()
        while self._recorded:
            watcher, op = self._recorded.pop()
            if op in self._machine.arbiter.intents.held_back:
                watcher.guards.batch(op)
        if client.watcher and client.watcher.guards.has_changed:
            client.watcher.publish()

    def _submitted(self, command: Command) -> None:
        if not command.op.is_work:
            return
        if plain := self._plain.get(command.stream.tenant):
            plain.submitted(command)
        if watcher := self._watcher_of(command.stream.tenant):
            watcher.add_credit()
            if not command.rank:
                watcher.guards.expect(command)
            watcher.guards.unbatch(command.op)

    def _accessed(self, node: Node, accesses: Sequence[Access]) -> None:
        if isinstance(node, Command) and (watcher := self._watcher_of(node.stream.tenant)):
            watcher.guards.tell(node, accesses)
            watcher.judge.hear(node, accesses)

    def _ending(self, command: Command) -> None:
        if not command.op.is_work:
            return
        if plain := self._plain.get(command.stream.tenant):
            plain.ending(command)
        if watcher := self._watcher_of(command.stream.tenant):
            watcher.catch_up()  # Another thread's wait may be about to end.
            watcher.guards.expect_no_more(command)

    def _block_made(self, pointer: Pointer, size: int) -> None:
        if watcher := self._watcher_of():
            watcher.quarantine.reuse(pointer, size)
            watcher.edges.reuse(pointer, size)
            end = pointer + size
            if not ((neighbour := end.block_at()) and neighbour.is_live()):
                watcher.edges.add(end, _EDGE_BYTES - end.offset % _EDGE_BYTES)

    def _block_freed(self, pointer: Pointer, size: int) -> None:
        if watcher := self._watcher_of():
            watcher.edges.reuse(pointer + size, 1)
            watcher.quarantine.add(pointer, size)

    def _destroying(self, handle: Handle) -> None:
        if isinstance(handle, Memory) and handle.origin.is_the_programs_own:
            allocation = handle.allocation
            if not allocation.original:
                self._block_freed(Pointer(allocation), allocation.size)
