"""Whether a call that failed was given an argument that its signature rules out.

The APIs do not check every type, as each call would pay for that. This looks only afterwards.
"""

import inspect
from collections.abc import Sequence
from functools import reduce
from numbers import Integral
from types import FrameType, UnionType
from typing import Any, Union, Unpack, get_args, get_origin

_AS_GOOD = {int: Integral, bytes: bytes | bytearray | memoryview}


def has_a_misfit(frame: FrameType) -> bool:
    """`frame` is that of the function that the user called."""
    names, rest, options, variables = inspect.getargvalues(frame)
    if rest and options and "method" in variables:
        # An entry point of `Ur` or `Driver`, which passes all that it gets on to a part's method.
        function, positional = variables["method"], [*names, *variables[rest]]
        try:
            given = inspect.signature(function).bind(*positional, **variables[options]).arguments
        except TypeError:
            return True
    else:
        function, given = (
            _function_of(frame),
            {name: variables[name] for name in names if name in variables},
        )
    wanted = dict(getattr(function, "__annotations__", {}))
    for name in [name for name in given if get_origin(wanted.get(name)) is Unpack]:
        wanted |= get_args(wanted[name])[0].__annotations__
        given |= given.pop(name)
    return not all(_fits(value, wanted.get(name)) for name, value in given.items())


def _function_of(frame: FrameType) -> object:
    outermost, *inner = frame.f_code.co_qualname.split(".")
    return reduce(
        lambda owner, name: getattr(owner, name, None), inner, frame.f_globals.get(outermost)
    )


def _fits(value: object, annotation: Any) -> bool:
    """What cannot be told from a class or two is taken to fit."""
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    try:
        if not isinstance(value, _AS_GOOD.get(kind, kind)):
            return False
    except TypeError:
        return True
    if isinstance(value, Sequence) and parts and kind is not tuple:
        return all(_fits(item, parts[0]) for item in value)
    return True
