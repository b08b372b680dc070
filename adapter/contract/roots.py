"""Which of the handles that a SYCL runtime has left are held only for the sake of another.

Its objects count references to each other, and each gives its UR handle back when it ends.
A program that calls UR itself owes each reference by itself.
"""

from collections.abc import Iterable

from adapter.api.handles import Buffer, CommandBuffer, Event, Handle, Kernel, Queue
from adapter.contract.inventory import Inventory
from l0sim import Call


def roots_under_sycl(held: Iterable[Handle], inventory: Inventory) -> dict[Handle, Handle]:
    """Return the root of each handle that is not one itself."""
    left = dict.fromkeys(held)
    roots: dict[Handle, Handle] = {}
    of_commands: dict[Call, Handle] = {}
    of_failures: dict[Call, Handle] = {}
    # A parent is older than its sub-buffers, so its root is known by then.
    for buffer in (each for each in left if isinstance(each, Buffer)):
        uses, parent = inventory.uses[buffer], buffer.parent
        root: Handle = roots.get(parent, parent) if parent and parent in left else buffer
        if uses.refused:
            root = of_failures.setdefault(uses.refused.call, root)
        if root is not buffer:
            roots[buffer] = root
        of_commands |= {call: root for call in uses.calls if call not in of_commands}
        roots |= {queue: root for queue in uses.queues if queue in left and queue not in roots}
    # A finalized graph makes a queue for itself.
    graphs = {str(each.origin.location): each for each in left if isinstance(each, CommandBuffer)}
    for handle in left:
        made_from = handle.origin.subject
        if isinstance(handle, Event) and handle.origin in of_commands:
            roots[handle] = of_commands[handle.origin]
        elif isinstance(handle, Queue) and (graph := graphs.get(str(handle.origin.location))):
            roots.setdefault(handle, graph)
        # While the context lives, so does its cache of code.
        elif isinstance(handle, Kernel) and made_from in left and not handle.context.held:
            assert isinstance(made_from, Handle)
            roots.setdefault(made_from, handle)
    return roots
