"""Runs a program whose copies are each as long as the number of the line that is their place."""

from unittest.mock import patch

from l0lab import Setup
from l0lab.native import execution


def copies_of(*command, **variables):
    """Return the size and the place of each copy, in order."""
    copies = []

    def note(node, accesses):
        if hasattr(node, "op") and len(accesses) == 2:
            copies.append((accesses[0].size, node.call.location))

    class WatchedRig(execution.Rig):
        def __init__(self, setup):
            super().__init__(setup)
            self.machine.hooks.accessed.append(note)

    with patch.object(execution, "Rig", WatchedRig):
        run, status, *_ = execution.execute([str(word) for word in command], Setup(env=variables))
    assert (status, run.errors) == (0, [])
    return copies
