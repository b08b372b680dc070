"""Before bc57d86b5, a mapping owned its view exactly when that was the program's host pointer."""

from adapter.common.buffer import Mapping
from adapter.defects.defect import Defect, seen
from adapter.v2.buffer import OnDevice, end_view


def free_the_programs(storage: OnDevice, mapping: Mapping) -> None:
    if mapping.is_staged:
        del storage.blocks[mapping.view]
    # Upstream's pool refuses what it did not allocate.
    elif mapping.view in storage.context.usm:
        storage.context.give_back(mapping.view)


DEFECT = Defect(
    "unmap-frees-wrong-view",
    ["v2"],
    [end_view.replaced_by(free_the_programs)],
    shipped=seen("2025.2.0", "2025.2.2"),
)
