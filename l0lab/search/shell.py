"""What a worker needs of the user's shell, to run a program as that would."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, suppress
from functools import lru_cache
from typing import NamedTuple

from l0sim import InputError

_SEARCH_PATHS = "PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH"
_OF_THE_RUNTIMES = "UR_", "ZE_", "ZES_", "SYCL_", "ONEAPI_", "OCL_ICD_", "DPCTL_", "DPNP_", "UMF_"
"""No other variable leaves this machine, as any might hold a secret."""


def _is_sent(name: str) -> bool:
    return name in _SEARCH_PATHS or name.startswith(_OF_THE_RUNTIMES)


class Shell(NamedTuple):
    program: str
    digest: bytes
    folder: str
    variables: Mapping[str, str]

    @classmethod
    def here(cls, program: str) -> "Shell":
        variables = {name: value for name, value in os.environ.items() if _is_sent(name)}
        return cls(program, _digest_of(program, variables), os.getcwd(), variables)

    @contextmanager
    def entered(self) -> Iterator[dict[str, str]]:
        """Give all the variables. Raises `InputError` unless this machine has the same program."""
        if not os.path.isdir(self.folder):
            raise InputError(f"a worker has no folder {self.folder}, which the program starts in")
        with chdir(self.folder):
            if _digest_of(self.program, self.variables) != self.digest:
                raise InputError(
                    f"{self.program} has changed since the search began, or a worker has another "
                    "file of that name"
                )
            own = {name: value for name, value in os.environ.items() if not _is_sent(name)}
            yield own | dict(self.variables)


def _digest_of(program: str, variables: Mapping[str, str]) -> bytes:
    """Return nothing if it cannot be read. To run it will then say why."""
    with suppress(OSError):
        if path := shutil.which(program, path=variables.get("PATH")):
            status = os.stat(path)
            return _read_digest(os.path.abspath(path), status.st_ino, status.st_mtime_ns)
    return b""


@lru_cache(maxsize=4)
def _read_digest(path: str, *_version: int) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
