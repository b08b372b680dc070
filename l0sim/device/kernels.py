"""The code that a launch runs."""

import inspect
from collections.abc import Callable

from attrs import field, frozen


@frozen
class KernelCode:
    """A kernel, as a Python function with a duration and declared accesses.

    When the launch ends, `body` gets the arguments as they were at the append. A pointer arrives
    as a numpy array of bytes that reaches to the end of its allocation. `reads` and `writes` are
    the indices of pointer arguments, and only those in `writes` can be written.
    With no `duration_ns` it takes as long as an empty kernel.
    `extent_bytes` is how far it reaches from each pointer, if not to the end of the allocation.
    A `cooperative` kernel synchronizes across groups, so a plain launch of it is refused.
    """

    name: str
    body: Callable[..., object] | None = None
    duration_ns: int | None = None
    reads: tuple[int, ...] = ()
    writes: tuple[int, ...] = ()
    cooperative: bool = False
    extent_bytes: int | None = field(default=None, kw_only=True)
    argument_count: int | None = field(init=False)
    """None if any number will do."""

    @argument_count.default
    def _count_arguments(self) -> int | None:
        if self.body is None:
            return None
        parameters = inspect.signature(self.body).parameters.values()
        return None if any(p.kind is p.VAR_POSITIONAL for p in parameters) else len(parameters)
