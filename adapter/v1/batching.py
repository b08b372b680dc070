"""When a regular list is left open for more commands, and how the batch size adapts."""

from attrs import define

from adapter.common.settings import BatchPolicy
from adapter.steps import step
from adapter.v1.lists import CommandList
from l0sim import ZeFence


@define(eq=False)
class RegularList(CommandList):
    fence: ZeFence
    in_use: bool = True
    closed: bool = False


class Batch:
    """The batching state of one engine type of a queue."""

    def __init__(self, policy: BatchPolicy) -> None:
        self.open: RegularList | None = None
        self.size = policy.fixed_size or policy.start_size
        self.adapts = not policy.fixed_size and self.size > 0
        self._policy = policy
        self._early = self._full = 0

    def closed_full(self) -> None:
        if not self.adapts:
            return
        self._full += 1
        policy = self._policy
        if self._full > policy.full_limit and self._early <= policy.early_limit:
            self._resize(self.size + policy.step if self.size < policy.max_size else self.size)

    def closed_early(self, length: int) -> None:
        if not self.adapts:
            return
        self._early += 1
        if self._early > 3 * (self._full + 1):
            self._resize(max(1, length - 1))

    def _resize(self, size: int) -> None:
        self.size = size
        self._early = self._full = 0


@step
def batch_stays_open(batch: Batch, length: int, blocking: bool) -> bool:
    """Whether a list of `length` commands waits for more. A blocking command must run now."""
    return length < batch.size and not blocking
