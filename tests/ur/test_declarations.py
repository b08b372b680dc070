"""What follows from the declarations of UR's functions."""

import inspect

import pytest
from ur_rig import SIZE, Rig, clean, refused

from adapter import Queue, Ur
from adapter.intel.interface import FORMS
from adapter.ur.declaration import Function, UrFunction
from adapter.ur.functions import FUNCTIONS, METHODS
from l0lab.replay.handlers.ordinary import is_ordinary, make_call
from l0lab.replay.handlers.table import HANDLERS, LEFT_OUT
from l0sim import declared_by


def declare(**options):
    class Part:
        @UrFunction("urQueueNudge", **options)
        def queue_nudge(self, queue: Queue, times: int, gently: bool = False) -> None: ...

    return Function.of(declared_by([Part], UrFunction)["urQueueNudge"])


def test_every_public_method_has_a_docstring():
    methods = dict(inspect.getmembers(Ur, inspect.isfunction))
    assert METHODS.keys() <= methods.keys()
    assert [name for name, method in methods.items() if name[0] != "_" and not method.__doc__] == []


def test_a_replay_makes_every_function_that_it_does_not_name_as_left_out():
    assert FUNCTIONS.keys() - HANDLERS.keys() == LEFT_OUT


@pytest.mark.parametrize("name", [name for name in HANDLERS if HANDLERS[name] is make_call])
def test_the_logged_names_are_those_of_intels_releases(name):
    function = FUNCTIONS[name]
    forms = [forms[function.name] for forms in FORMS.values() if function.name in forms]
    spellings = [each.logged for each in function.parameters if each.logged] + [function.output]
    assert forms
    for form in forms:
        assert [names for names in spellings if names and set(names).isdisjoint(form)] == []


def test_a_log_gives_what_is_required_or_named():
    plain, named = declare(), declare(logged={"times": "count", "gently": ("soft", "isSoft")})
    assert [each.logged for each in plain.parameters] == [("hQueue",), ("times",), ()]
    assert [each.logged for each in named.parameters[1:]] == [("count",), ("soft", "isSoft")]
    assert is_ordinary(named)
    assert not is_ordinary(FUNCTIONS["urContextCreate"])


def test_a_name_for_no_parameter_is_refused():
    with pytest.raises(TypeError, match="urQueueNudge has no parameter tiems"):
        declare(logged={"tiems": "count"})


def test_an_argument_is_checked_and_shown_whether_it_is_named_or_not():
    with clean("v1", finds=["UR-USE-AFTER-RELEASE"]) as rig:
        rig.ur.queue_finish(queue=(queue := rig.queue()))
        rig.ur.queue_release(queue=queue)
        with refused("INVALID_QUEUE"):
            rig.ur.queue_finish(queue=queue)
    assert next(iter(rig.machine.findings)).message.startswith("urQueueFinish(queue[0]) was given")


def test_a_missing_argument_is_no_null():
    with pytest.raises(TypeError, match="missing a required argument: 'queue'"):
        Rig("v1").ur.queue_finish()


def test_a_slip_in_an_adapter_is_no_finding():
    rig = Rig("v1")
    queue, memory = rig.queue(), rig.usm("device", SIZE)
    queue.enqueue = lambda *_: None.context
    with pytest.raises(AttributeError):
        rig.fill(queue, memory)
    assert rig.rules == []
