"""Vector clocks. A large one shares most of its entries with those that it came from.

Else a line of commands that goes through many lists would take the square of their number.
"""

from collections.abc import Iterable, Iterator, Sequence

LARGE = 48
"""Up to this many entries, a clock is a plain dict."""


class Chain:
    """Nodes of which each follows the one before."""

    __slots__ = ("seen_at", "seen_rank")

    def __init__(self) -> None:
        self.seen_rank = self.seen_at = 0


Ranks = dict[Chain, int]


class Layers:
    """A large clock. Each layer is under half the size of the next, which it overrides."""

    __slots__ = ("layers",)

    def __init__(self, layers: Sequence[Ranks]) -> None:
        self.layers = layers

    def __len__(self) -> int:
        """Roughly, and more than any plain one that is not large."""
        return LARGE + len(self.layers[-1])

    def get(self, chain: Chain, default: int) -> int:
        for layer in self.layers:
            if chain in layer:
                return layer[chain]
        return default


Clock = Ranks | Layers


def beyond(clock: Clock, other: Clock) -> Iterator[tuple[Chain, int]]:
    """Yield the entries of `clock` that `other` falls short of."""
    shared = set(map(id, _layers_of(other)))
    for layer in _layers_of(clock):
        if id(layer) not in shared:
            for chain, rank in layer.items():
                if rank > other.get(chain, 0):
                    yield chain, rank


def extended(clock: Clock, news: Iterable[tuple[Chain, int]], epoch: int) -> Clock:
    """Return it with those entries, each of which goes beyond it."""
    top: Ranks = {}
    for chain, rank in news:
        if rank > top.get(chain, 0):
            top[chain] = rank
    layers = list(_layers_of(clock))
    while layers and 2 * len(top) >= len(layers[0]):
        top = layers.pop(0) | top
    if not layers:
        top = unseen_in(top, epoch)
    return Layers((top, *layers)) if layers or len(top) > LARGE else top


def unseen_in(ranks: Ranks, epoch: int) -> Ranks:
    """The epoch speaks for the rest. Without this, a clock would keep every dead list."""
    return {c: rank for c, rank in ranks.items() if rank > c.seen_rank or c.seen_at > epoch}


def _layers_of(clock: Clock) -> Sequence[Ranks]:
    return clock.layers if isinstance(clock, Layers) else (clock,)
