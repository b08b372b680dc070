"""What a Python process must start with, to load a build that has a sanitizer."""

import os
import shlex

from adapter.intel.builds import Build
from l0sim import InputError
from l0sim.native import runtimes_of, sanitizer_options

_MARK = "abort_on_error=1"
# Python leaks by design. After a fork from several threads, ThreadSanitizer checks nothing.
_OPTIONS = "detect_leaks=0", _MARK
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def missing_variables(build: Build) -> dict[str, str]:
    """Return those with which this process would have to start again."""
    sanitizer, variables = build.sanitizer, os.environ
    if sanitizer is None or (sanitizer.is_loaded and _MARK in variables.get("ASAN_OPTIONS", "")):
        return {}
    runtimes = runtimes_of(build.sanitized)
    if not runtimes:
        raise InputError(
            f"{build.sanitized} is built with {sanitizer.name}, and names no runtime for it. "
            "With Clang, link it with -shared-libsan, and put that library on its run path"
        )
    preload = ":".join(filter(None, (*runtimes, variables.get("LD_PRELOAD"))))
    return {"LD_PRELOAD": preload, **sanitizer_options(variables, *_OPTIONS), **_ONE_THREAD}


def require_preloaded(build: Build) -> None:
    if missing := missing_variables(build):
        assert build.sanitizer is not None
        line = " ".join(f"{name}={shlex.quote(value)}" for name, value in missing.items())
        raise InputError(
            f"the build in {build.files.libraries} has {build.sanitizer.name}, which must be "
            f"loaded before Python is. Start the command with:\n  {line}"
        )
