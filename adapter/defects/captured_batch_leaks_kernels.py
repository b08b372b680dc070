"""A batched queue's finish releases the kernels of its batches, and not those of its captures."""

from adapter.common.work import Work
from adapter.defects._leaks import leak_kernels
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import note_captured


def keep_the_kernels(work: Work) -> None:
    leak_kernels(work.keeps)


DEFECT = Defect(
    "captured-batch-leaks-kernels",
    ["v2"],
    [note_captured.replaced_by(keep_the_kernels)],
    shipped=seen("2026.2.0", LATEST),
)
