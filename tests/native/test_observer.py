"""What the observer makes of notifications that Intel's releases seldom give cause for."""

import ctypes
import os
from contextlib import contextmanager
from functools import partial

import pytest
from finding_rig import each_twin

from l0lab.native.observer import UrObserver
from l0sim import Holdings, Location, Machine
from l0sim.device.addresses import AddressSpace
from l0sim.native import DESCRIBE, Life, Process, xpti_dispatcher

CONTEXT, QUEUE, EVENT = 0x1000, 0x2000, 0x3000


class Program:
    """The test plays the tracing layer, in its own memory."""

    def __init__(self, memory):
        self.machine = Machine()
        self.observer = UrObserver(self.machine, Holdings())
        self.process, self.life = Process(memory, AddressSpace(), *[None] * 6), Life()
        self.thread = self.machine.host.current_thread
        self.thread.location = Location("app.c", 1)
        self._names = {}

    def begin(self, function, stack=100, stripped=False, lost_some=False, **arguments):
        """Return a function that has the call return. An output is given as a list."""
        name = self._names.setdefault(function, ctypes.create_string_buffer(function.encode()))
        form = "" if stripped else ", ".join(f".{each} = 0" for each in arguments)
        arrays = {k: (ctypes.c_uint64 * 1)(*v) for k, v in arguments.items() if type(v) is list}
        values = [
            ctypes.c_uint64(ctypes.addressof(arrays[key]) if key in arrays else value)
            for key, value in arguments.items()
        ]
        pointers = (ctypes.c_uint64 * len(values))(*map(ctypes.addressof, values))
        kept = arrays, values, pointers, ctypes.create_string_buffer(form.encode())

        def notify(returns):
            places = ctypes.addressof(name), ctypes.addressof(kept[2]), stack
            heard = partial(self.observer.hear, self, 0, *places, returns, 0, lost_some)
            if heard() == DESCRIBE:
                self.observer.describe(self, 0, places[0], ctypes.addressof(kept[3]))
                heard()

        notify(False)
        return lambda: notify(True)

    @contextmanager
    def inside(self, function, **arguments):
        end = self.begin(function, **arguments)
        yield self.thread.call
        end()

    def call(self, function, **arguments):
        self.begin(function, **arguments)()

    @property
    def open_calls(self):
        return [call.function for call in self.observer.checker.open_calls]

    @property
    def rules(self):
        return [finding.rule for finding in self.machine.findings]


@pytest.fixture
def program():
    memory = os.open("/proc/self/mem", os.O_RDONLY)
    yield Program(memory)
    os.close(memory)


def test_a_call_from_a_callback_is_inside_its_caller(program):
    with program.inside("urOuter", hDevice=0) as outer:
        with program.inside("urInner", stack=50, hDevice=0):
            assert program.open_calls == ["urOuter", "urInner"]
        assert program.thread.call is outer
    assert (program.open_calls, program.thread.call) == ([], None)


def test_a_call_that_an_exception_has_left_ends_with_the_next_one(program):
    never_returns = program.begin("urThrowing", hDevice=0)
    with program.inside("urNext", hDevice=0):
        assert program.open_calls == ["urNext"]
    assert (program.open_calls, program.thread.call) == ([], None)
    del never_returns


@each_twin
def test_only_a_context_that_has_reached_the_driver_owes_it_work(program, right):
    with program.inside("urContextCreate", phContext=[CONTEXT]) as call:
        call.within = None if right else Location("adapter.cpp", 1)
    program.call("urQueueCreate", hContext=CONTEXT, phQueue=[QUEUE])
    program.call("urEnqueueUSMFill", hQueue=QUEUE, size=64)
    assert program.rules == ["UR-RUNS-ONCE"] * (not right)


@each_twin
def test_a_call_whose_arguments_have_no_names_may_have_made_any_handle(program, right):
    program.call("urEnqueueNewThing", phEvent=[EVENT])
    program.call("urEventRelease", stripped=True, hEvent=EVENT)
    if right:
        program.call("urEnqueueNewerThing", stripped=True, phEvent=[EVENT])
    program.call("urEventRelease", hEvent=EVENT)
    assert program.rules == ["UR-USE-AFTER-RELEASE"] * (not right)
    assert ["stripped" in gap for gap in program.machine.sight.gaps] == [True] * right


def test_calls_that_could_not_be_sent_are_said_to_be_unchecked(program):
    program.call("urAny", lost_some=True, hDevice=0)
    assert ["host functions" in gap for gap in program.machine.sight.gaps] == [True]


def test_the_dispatcher_builds_with_no_warning(tmp_path, monkeypatch):
    monkeypatch.setenv("L0SIM_CACHE", str(tmp_path))
    monkeypatch.setenv("CC", "cc -Wall -Wextra -Werror")
    assert xpti_dispatcher().is_relative_to(tmp_path)
