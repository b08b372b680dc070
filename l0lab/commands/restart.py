"""Starts the command again with a build's sanitizer, which cannot be loaded any later."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

_NAME_A_BUILD = "--adapter", "--before", "--after"
_DONE = "L0SIM_RESTARTED"


def restart_for_a_sanitizer(words: Sequence[str]) -> None:
    """Return only if none is needed. A program under `exec` is given its own."""
    parts = [
        part for word in words for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    paths = [value for option, value in pairwise(parts) if option in _NAME_A_BUILD and "/" in value]
    if (
        _DONE in os.environ
        or not paths
        or words[0] == "exec"
        or (words[0] == "explore" and "--" in words)
    ):
        return
    from adapter.intel.builds import find_build
    from adapter.intel.preloading import missing_variables
    from l0sim import InputError
    from l0sim.native import stand_in_loader

    # The command will meet the same error, and say so.
    with suppress(InputError):
        sanitized = (build for build in map(find_build, paths) if build.sanitizer)
        if (build := next(sanitized, None)) and (missing := missing_variables(build)):
            stand_in_loader()  # The compiler should not run under the sanitizer.
            os.execve(sys.executable, sys.orig_argv, os.environ | missing | {_DONE: "1"})
