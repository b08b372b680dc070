"""The code that a launch runs."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from attrs import field, frozen

from l0sim.core.errors import require_ran
from l0sim.device.memory import Access, Pointer


@frozen
class KernelCode:
    """A kernel, as a Python function with a duration and declared accesses.

    When the launch ends, `body` gets the arguments as they were at the append. A pointer arrives
    as a numpy array of bytes that reaches to the end of its block. `reads` and `writes` are
    the indices of pointer arguments, and only those in `writes` can be written.
    With no `duration_ns` it takes as long as an empty kernel.
    `extent_bytes` is how far it reaches from each pointer, if not to the end of the block.
    A `cooperative` kernel synchronizes across groups, so a plain launch of it is refused.
    `touches` is for a kernel whose accesses depend on data. Just before the body runs, it gets
    the arguments, pointers as they are, and returns what the body will touch beyond the declared.
    """

    name: str
    body: Callable[..., object] | None = None
    duration_ns: int | None = None
    reads: tuple[int, ...] = ()
    writes: tuple[int, ...] = ()
    cooperative: bool = False
    extent_bytes: int | None = field(default=None, kw_only=True)
    touches: Callable[..., Iterable[Access]] | None = field(default=None, kw_only=True)
    argument_count: int | None = field(init=False)
    """None if any number will do."""

    @argument_count.default
    def _count_arguments(self) -> int | None:
        if self.body is None:
            return None
        parameters = inspect.signature(self.body).parameters.values()
        return None if any(p.kind is p.VAR_POSITIONAL for p in parameters) else len(parameters)

    def run(
        self, arguments: Sequence[object], extents: Mapping[int, int], scratch_bytes: int
    ) -> None:
        """Call the body. `extents` has the size of each pointer argument, by its index."""
        assert self.body is not None
        values = list(arguments)
        for index, value in enumerate(values):
            if isinstance(value, Pointer):
                values[index] = view = value.view(extents[index])
                # A write that is not declared would escape the race check.
                if index not in self.writes and self.touches is None:
                    view.flags.writeable = False
        if scratch_bytes:
            values.append(np.zeros(scratch_bytes, np.uint8))
        try:
            require_ran(self.body(*values), f"the kernel {self.name!r}")
        except (ValueError, TypeError) as error:
            if "read-only" in str(error):
                error.add_note(
                    f"The kernel {self.name!r} writes an argument that it does not declare as "
                    "written. Add the argument's index to KernelCode(writes=...)."
                )
            raise
