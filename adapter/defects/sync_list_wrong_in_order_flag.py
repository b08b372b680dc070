"""From 08acf05f2 to b06fc28e9, a queue descriptor got the in-order flag of a list descriptor."""

from adapter.defects.defect import Defect, seen
from adapter.v1.context import in_order_flag
from l0sim import CommandListFlag

DEFECT = Defect(
    "sync-list-wrong-in-order-flag",
    ["v1"],
    [in_order_flag.replaced_by(lambda: CommandListFlag.IN_ORDER)],
    shipped=seen("2025.1.0", "2025.1.1"),
)
