"""A machine as the Level Zero driver of other processes.

Each thread of theirs has a simulated thread, which is blocked between calls. Simulated time moves
only while some thread is in a call, so a run does not depend on the speed of the program.
"""

import os
import select
import selectors
import socket
import struct
import threading
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from functools import partial
from tempfile import TemporaryDirectory

from l0sim.core.errors import Hang, InputError
from l0sim.machine import Machine
from l0sim.native import news
from l0sim.native.answers import Answers
from l0sim.native.backtraces import Life
from l0sim.native.clients import Client
from l0sim.native.crossings import GRACE_S
from l0sim.native.exports import Exports
from l0sim.native.links import MAX_REQUEST_BYTES, Link
from l0sim.native.lull import Who
from l0sim.native.precedence import Precedence
from l0sim.native.procfs import Task, family_of, tasks_of
from l0sim.native.protocol import (
    GATES_VARIABLE,
    HELLO,
    LOG_VARIABLE,
    SOCKET_VARIABLE,
    THREAD_NEWS,
    TOLD_HEAD,
)
from l0sim.native.spins import Spin
from l0sim.native.traffic import Desk, Step, Traffic
from l0sim.native.turns import Turns
from l0sim.native.vigil import Vigil
from l0sim.native.watch.host_watch import HostWatch
from l0sim.native.xpti import UrListener
from l0sim.spec.types import ZeResult

_NOT_READY = int(ZeResult.NOT_READY)
_MAX_FILES = 2**16
_ANSWER_S = 2.0
_QUIET_S = 1.0
"""A program that makes no call for this long may be watching memory, so the device goes on."""


class DriverServer:
    """Serves the processes that load the shim with `environment`. Use it as a context manager."""

    def __init__(self, machine: Machine, listener: UrListener, grace_s: float = GRACE_S) -> None:
        self.clients: dict[int, Client] = {}
        """The processes that are connected, by their id."""
        self.lives: list[Life] = []
        """Those of all that ever were."""
        self.waited_in_vain = False
        """Whether a hang was reported only after other threads had had their grace period."""
        self._machine = machine
        self._invited: Link | None = None
        """The one whose mailbox is open."""
        self._scheduler = scheduler = machine.scheduler
        self._grace_s = self._patience_s = grace_s
        self._in_call: dict[Link, None] = {}
        self._calls = self._drained_at = 0
        self._exports = Exports()
        self._spin: Spin | None = None
        self._on_idle = scheduler.on_idle or (lambda: False)
        scheduler.on_idle = self._use_idle_host
        self._on_deadlock, scheduler.on_deadlock = scheduler.on_deadlock, self._report_deadlock
        scheduler.polls_for_ever = self._polls_for_ever
        scheduler.main_is_the_programs = False
        services = self._admit, self._dismiss, self._poll_briefly, self._on_idle
        self._desk = Desk(scheduler, self.clients, self._in_call, *services)
        policy = Turns if scheduler.schedule.orders_threads else Precedence
        self._traffic: Traffic = policy(machine, self._desk)
        _allow_many_files()
        with ExitStack() as self._resources:
            self.directory = self._resources.enter_context(TemporaryDirectory(prefix="l0sim-"))
            """A folder that only this user can read, which lasts as long as the server."""
            self._selector = self._resources.enter_context(selectors.EpollSelector())
            self._all_sockets = self._selector.fileno()
            self.news = news.News(self.directory, self.clients, machine.findings)
            self.answers = Answers(scheduler, listener, self.news.suites.test_of)
            self.log_path = os.path.join(self.directory, "log")
            self.environment = {SOCKET_VARIABLE: self._listen(), LOG_VARIABLE: self.log_path}
            self.environment[GATES_VARIABLE] = self._traffic.gates
            self._watch = HostWatch(
                machine, self._selector, self.directory, self.news.suites.test_of, self._on_idle
            )
            self.environment |= self._watch.environment
            self._resources = self._resources.pop_all()

    def __enter__(self) -> "DriverServer":
        return self

    def __exit__(self, *_: object) -> None:
        self._scheduler.stop()
        for client in self.clients.values():
            client.close()
        for key in list(self._selector.get_map().values()):
            assert isinstance(key.fileobj, socket.socket)
            key.fileobj.close()
        with self._resources:
            self.news.close()

    def serve_until(self, wait: Callable[[], object], first_pid: int = 0) -> None:
        """Serve calls until `wait`, which runs on an OS thread, returns. May raise `Hang`.

        `first_pid` is the process that the others descend from.
        """
        self._desk.first_pid = first_pid
        ours, theirs = socket.socketpair()

        def watch() -> None:
            with theirs:
                wait()

        def wake_main() -> None:
            self._selector.unregister(ours)
            ours.close()
            self._scheduler.wake(self._scheduler.main)

        threading.Thread(target=watch, daemon=True).start()
        self._selector.register(ours, selectors.EVENT_READ, wake_main)
        self._scheduler.block(self)
        self._scheduler.stop()

    def _listen(self) -> str:
        path = os.path.join(self.directory, "driver")
        listener = self._resources.enter_context(
            socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        )
        try:
            listener.bind(path)
        except OSError as error:
            raise InputError(f"cannot listen on {path}: {error}. Set TMPDIR elsewhere") from None
        listener.listen(socket.SOMAXCONN)
        self._selector.register(listener, selectors.EVENT_READ, partial(self._accept, listener))
        return path

    def _accept(self, listener: socket.socket) -> None:
        try:
            connection, _ = listener.accept()
        except OSError as error:
            advice = "Each thread needs a file descriptor; see `ulimit -Hn`"
            raise InputError(f"cannot serve another thread: {error.strerror}. {advice}") from None
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        link = Link(connection, Who(struct.unpack("3i", credentials)[0], 0))
        self._selector.register(connection, selectors.EVENT_READ, partial(self._receive, link))

    def _receive(self, link: Link) -> None:
        try:
            data, files, _, _ = socket.recv_fds(link.connection, MAX_REQUEST_BYTES, 3)
        except OSError:
            data, files = b"", []
        kind = int.from_bytes(data[:8], "little")
        if not data:
            self._disconnect(link)
        elif kind in news.KINDS:
            self.news.take(link.who.pid, data)
            self._disconnect(link)
        elif kind == THREAD_NEWS:
            _, thread_id, what = TOLD_HEAD.unpack_from(data)
            link.who = Who(link.who.pid, thread_id)
            self._traffic.hear(link, what)
        elif kind == HELLO:
            ends = link.who.pid, link.connection
            client = Client(self._machine, *ends, data, files, self._exports, self._grace_s)
            self.news.suites.admit(link.who.pid, client.life)
            self.lives.append(client.life)
            self._watch.admit(client)
            self.clients[link.who.pid] = link.client = client
            link.reply(0)
        elif link.thread is not None or link.client is None:
            link.take(data)
            self._traffic.arrive(link)

    def _admit(self, link: Link) -> None:
        if link.closed:
            return
        self._in_call[link] = None
        self._calls += 1
        if link.thread is None:
            link.client = self.clients.get(link.who.pid)
            link.thread = self._scheduler.spawn(partial(self._serve, link), None)
        else:
            self._scheduler.wake(link.thread)

    def _dismiss(self, link: Link) -> None:
        if not link.closed:
            self._disconnect(link)

    def _disconnect(self, link: Link) -> None:
        self._selector.unregister(link.connection)
        link.connection.close()
        link.closed = True
        self._in_call.pop(link, None)
        if link.thread is not None:
            if link.client is not None:
                link.client.threads.pop(link.who.thread_id, None)
            if link.thread.waiting_for is self:
                self._scheduler.wake(link.thread)
        elif link.client is not None:
            link.client.close()
            link.client.life.has_ended = True
            # After `exec`, a process comes back as a new client with the same id.
            if self.clients.get(link.who.pid) is link.client:
                del self.clients[link.who.pid]
                self.news.suites.dismiss(link.who.pid)
                self._traffic.forget(link.who.pid)

    def _serve(self, link: Link) -> None:
        scheduler, traffic, client = self._scheduler, self._traffic, link.client
        if client:
            client.threads[link.who.thread_id] = scheduler.current
            scheduler.current.tenant = client.life.tenant
        while not link.closed:
            self._watch.catch_up(client)
            result = self.answers.of(client, link) if client else ZeResult.UNINITIALIZED
            if link.function < HELLO and result != _NOT_READY:
                self._patience_s = self._grace_s
            traffic.leave(link, result)
            if self._invited is None and not link.closed:
                self._invited = link
            link.reply(result, self._invited is link)
            self._in_call.pop(link, None)
            # To block and be woken by the next call would come to the same.
            is_next = self._invited is link and scheduler.is_still
            if is_next and traffic.lets_straight_in(link) and self._collect(True):
                self._in_call[link] = None
                self._calls += 1
            elif not link.closed:
                scheduler.block(self)

    def _collect(self, waits: bool) -> Link | None:
        """Shut the open mailbox, and return its link if it has brought a call."""
        link, self._invited = self._invited, None
        if link is None or link.mailbox is None or link.closed:
            return None
        if not (request := link.mailbox.collect(self._all_sockets if waits else -1)):
            return None
        link.take(request)
        return link

    def _poll(self, timeout_s: float) -> bool:
        if has_come := self._collect(timeout_s > 0):
            self._traffic.arrive(has_come)
        ready = self._selector.select(0 if has_come else timeout_s)
        for key, _ in ready:
            key.data()
        return bool(has_come or ready)

    def _poll_briefly(self, timeout_s: float) -> bool:
        """The selector would round the time up to a millisecond."""
        if link := self._collect(timeout_s > 0):
            self._traffic.arrive(link)
            self._poll(0)
            return True
        with suppress(ValueError):  # Its descriptor is too high for `select`.
            if timeout_s:
                return bool(select.select([self._selector], [], [], timeout_s)[0]) and self._poll(0)
        return self._poll(timeout_s)

    def _use_idle_host(self) -> bool:
        """Return False to let simulated time move on or, if nothing is due, to report a hang."""
        if step := self._traffic.next_step():
            return step is Step.LOOK_AGAIN
        scheduler = self._scheduler
        due_ns = scheduler.next_due_ns
        if not self._in_call:
            if self._poll(0 if self._drained_at == self._calls else _QUIET_S):
                return True
            self._drained_at = self._calls
            return self._on_idle() or (due_ns is None and self._await_a_call())
        if self._poll(0) or self._on_idle():
            return True
        if due_ns is None:
            vigil = Vigil(self._grace_s, self._threads_outside)
            while not vigil.is_over():
                if self._poll(vigil.left_s):
                    return True
            self.waited_in_vain = vigil.had_threads
            return self._poll(0)
        # A timeout is a real one for a thread outside, which may be about to signal.
        if any(link.thread and link.thread.has_deadline for link in self._in_call):
            # A poll ends late by up to two milliseconds. The shim sits those out.
            left_s = min((due_ns - scheduler.now_ns) / 1e9 - 0.002, self._patience_s)
            if left_s > 0 and self._threads_outside():
                if self._poll(left_s):
                    return True
                self._patience_s -= left_s
        return False

    def _await_a_call(self) -> bool:
        while not self._poll(min(_QUIET_S, self._grace_s + 0.01)):
            for client in list(self.clients.values()):
                if suspects := client.standstill.suspects(client.threads):
                    self._judge_standstill(client, suspects)
                    return True
        return True

    def _judge_standstill(self, client: Client, suspects: list[int]) -> None:
        standstill, calls = client.standstill, self._calls
        standstill.ask_for_stacks(suspects)
        deadline = time.monotonic() + _ANSWER_S
        while len(standstill.stacks) < len(suspects) and time.monotonic() < deadline:
            self._poll(deadline - time.monotonic())
        is_still = calls == self._calls and not client.life.has_ended
        if is_still and standstill.report(suspects, client.threads, self._machine.findings):
            self._scheduler.fail(Hang("threads of the program wait for each other inside UR"))

    def _threads_outside(self, pollers: Collection[int] = ()) -> list[Task]:
        """Return the threads that are in no call, of the processes that have one in a call."""
        inside = {*pollers, *(link.who.thread_id for link in self._in_call)}
        pids = {link.who.pid for link in self._in_call}
        if self._exports.has_events:
            # The signal may come from any process, even one that has yet to call the driver.
            pids.update(self.clients, family_of(self._desk.first_pid))
        tasks = (task for pid in pids for task in tasks_of(pid))
        return [task for task in tasks if int(task.name) not in inside]

    def _polls_for_ever(self, polls: int, changes: int) -> bool:
        if self._spin is None or self._spin.changes != changes:
            self._spin = Spin(changes, self._grace_s, self._threads_outside)
        current = self._scheduler.current
        link = next((link for link in self._in_call if link.thread is current), None)
        if not (
            link and link.client and self._spin.is_endless(polls, link.client, link.who.thread_id)
        ):
            return False
        self.waited_in_vain = bool(self._spin.vigil and self._spin.vigil.had_threads)
        return True

    def _report_deadlock(self) -> None:
        """Only the threads that are in a call can be explained."""
        scheduler = self._scheduler
        everyone = scheduler.threads
        scheduler.threads = [link.thread for link in self._in_call if link.thread]
        self._on_deadlock()
        scheduler.threads = everyone


def _allow_many_files() -> None:
    """Each thread takes a socket here, and one in the program, which inherits the limit."""
    import resource  # Windows has none, and must still get as far as the error about the system.

    with suppress(ValueError, OSError):
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _MAX_FILES)), hard))
