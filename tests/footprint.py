"""How much a machine keeps, for tests that it forgets what can no longer matter."""

import gc
from types import CodeType, FunctionType, ModuleType

_NOT_STATE = (type, ModuleType, CodeType, str, int)


def footprint(root):
    """Return how many references can be reached from `root`."""
    visited, pending, count = {}, [root], 0
    while pending:
        each = pending.pop()
        if not (isinstance(each, _NOT_STATE) or id(each) in visited):
            visited[id(each)] = each
            parts = (
                (each.__closure__ or ()) if type(each) is FunctionType else gc.get_referents(each)
            )
            count += len(parts)
            pending += parts
    return count


def grows(root, step, rounds=20):
    """Whether `root` keeps something of each `step`. What is swept now and then does not count."""
    least = []
    for _ in range(2):
        sizes = []
        for turn in range(rounds):
            step()
            if turn >= rounds // 2:
                sizes.append(footprint(root))
        least.append(min(sizes))
    return least[1] - least[0] >= 3 * rounds  # Even a small object has that many.
