"""What only a compiled kernel can draw."""

from l0sim.core.findings import Rule

NOT_RUN = Rule(
    "SIM-KERNEL-NOT-RUN",
    "warning",
    "A compiled kernel is run, and not only timed",
    limit="The launch computes nothing, so the run is inconclusive and a later fault of a kernel "
    "is only a warning. A module may have 1 GiB and an argument 64 KiB. A build gets 20 s, "
    "and one more for each KiB.",
)
FAULT = Rule(
    "KERNEL-FAULT",
    "error",
    "A compiled kernel touches only live USM",
    blame="program",
    limit="Judged by pages of 64 KiB, as on a card. An access that is near an allocation, or "
    "in a freed one, is left to the rules on blocks.",
)
ASSERT = Rule(
    "KERNEL-ASSERT",
    "error",
    "A kernel's assertions hold",
    blame="program",
    limit="`__builtin_trap()` is not found, as Intel's compiler leaves it out of the SPIR-V. "
    "Use `assert`.",
)
TIMEOUT = Rule(
    "KERNEL-TIMEOUT",
    "error",
    "A kernel ends within `--kernel-timeout`",
    limit="Kernels run one at a time and to their end, so one that waits for the host or for "
    "another kernel times out.",
)
CRASHED = Rule("KERNEL-CRASHED", "error", "The worker that runs a kernel outlives it")
