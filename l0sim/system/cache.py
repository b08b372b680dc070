"""The user's cache, for what is built or downloaded on first use."""

import os
import platform
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from l0sim.core.errors import InputError


def require_supported_system(what: str) -> None:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        here = f"{platform.system()} on {platform.machine()}"
        raise InputError(f"{what} needs Linux on x86-64, and this is {here}")


def cache_directory() -> Path:
    if chosen := os.environ.get("L0SIM_CACHE"):
        return Path(chosen).absolute()
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "l0sim"


def cached(
    name: str, fill: Callable[[Path], None], is_whole: Callable[[Path], bool] = Path.is_dir
) -> Path:
    """Return the cache's directory called `name`. Unless it `is_whole`, `fill` an empty one first.

    The directory appears only once it is complete. Of parallel callers, one does the work.
    """
    target = cache_directory() / name
    try:
        if not is_whole(target):
            _make(target, fill, is_whole)
    except OSError as error:
        reason = f"{error.strerror}. Set L0SIM_CACHE to choose another place"
        raise InputError(f"cannot write {target}: {reason}") from error
    return target


def _make(target: Path, fill: Callable[[Path], None], is_whole: Callable[[Path], bool]) -> None:
    import fcntl  # Windows has none, and must still get as far as the error about the system.

    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.partial")
    with target.with_name(f".{target.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"l0sim: waiting for another run to prepare {target}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        if is_whole(target):
            return
        shutil.rmtree(partial, ignore_errors=True)  # A killed run may have left it.
        partial.mkdir()
        try:
            fill(partial)
            shutil.rmtree(target, ignore_errors=True)
            partial.rename(target)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
