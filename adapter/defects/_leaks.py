"""References that are never given back, for the defects that lose one."""

from collections.abc import Iterable

from adapter.api.handles import Handle
from adapter.common.program import Kernel
from adapter.v1.event import Event


def leak(event: Event) -> None:
    """Take a reference that nobody gives back. It keeps the event's queue, but not the context."""
    event.hold()
    let_go_of_context(event.queue.handle)


def outlive_context(child: Handle) -> None:
    """Keep a queue or a program for ever."""
    child.hold()
    let_go_of_context(child)


def leak_kernels(kept: Iterable[Handle]) -> None:
    """Keep the kernels among those for ever, and so their programs."""
    for each in kept:
        if isinstance(each, Kernel):
            each.hold()
            outlive_context(each.program)


def let_go_of_context(child: Handle) -> None:
    """Upstream's queues and programs do not keep their context alive."""
    state, destroy = vars(child), child.destroy

    def destroy_after_all() -> None:
        # A defect that drops a reference too many can make up for one that leaks it.
        child.context.hold()
        destroy()

    if "destroy" not in state:
        state["destroy"] = destroy_after_all
        child.context.drop()
