"""A function's C entry follows from its declaration, or the declaration is refused."""

import pytest

from l0sim import ZE_FUNCTIONS, Pointer, ZeEvent
from l0sim.native.conversion import Conversion
from l0sim.native.dispatcher import SERVED
from l0sim.spec.interface import FUNCTIONS
from l0sim.spec.structures import Layout


def method(self, event: ZeEvent, data: Pointer, size: int, flags: int = 0) -> int: ...


def test_c_reaches_every_declared_function():
    assert set(ZE_FUNCTIONS) < set(SERVED) < set(FUNCTIONS)


@pytest.mark.parametrize(
    ("c_arguments", "problem"),
    [
        (("event data[size] size:Q", Layout(1, "flags:I"), ">I"), None),
        (("event data[size] size:Q", Layout(1, "flag:I"), ">I"), "no parameter flag"),
        (("event data[8] >I",), "nothing gives size"),
        (("event data[width] size:Q >I",), "nothing gives width"),
        (("event data[size] size >I",), "'size' does not say how C passes it"),
        (("event data size:Q >I",), "'data' does not say how C passes it"),
        (("event data[size] size:Q >",), "'>' does not say how C gets the result"),
        (("event data[size] size:Z >I",), "'size:Z' is not in the notation"),
        (("evnet data[size] size:Q >I",), "evnet"),
    ],
)
def test_a_declaration_must_fit_its_method(c_arguments, problem):
    if problem is None:
        assert Conversion(method, c_arguments)
    else:
        with pytest.raises(TypeError, match=f"the C arguments of method: .*{problem}"):
            Conversion(method, c_arguments)
