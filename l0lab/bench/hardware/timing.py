"""How every benchmark takes its time."""

from collections.abc import Callable, Mapping

from l0sim import Host

Parameters = Mapping[str, int]


def time_once(
    host: Host, submit: Callable[[], object], complete: Callable[[], object], whole: int
) -> int:
    """Return the time that `submit` takes, with that of `complete` if `whole`."""
    start_ns = host.now_ns
    submit()
    submitted_ns = host.now_ns
    complete()
    return (host.now_ns if whole else submitted_ns) - start_ns


def warmed(run: Callable[[], float]) -> float:
    """Return the result of a second pass. The first fills the caches, and there is no noise."""
    run()
    return run()
