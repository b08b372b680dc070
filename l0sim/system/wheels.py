"""Installs libraries from Intel's wheels into the user's cache, with their licences."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from attrs import frozen

from l0sim.core.errors import InputError
from l0sim.system.cache import cache_directory, cached, require_supported_system
from l0sim.system.orphans import end_with_parent

_VENDOR = "intel"
_SIZE = re.compile(r"\s*Downloading .*?([^/\s-]+)-[^/\s]+\.whl (\(.+\))")


@frozen
class Package:
    requirement: str
    kept: str
    """A pattern for the names of the files to keep."""
    needed: Sequence[str]
    """The names of those without which it does not count as installed."""
    with_dependencies: bool = True

    def missing_in(self, directory: Path) -> list[str]:
        return [name for name in self.needed if not (directory / name).is_file()]


# Each of Intel's libraries needs these without saying so, and the newest copies serve them all.
_SUPPORT_VERSION = "2026.2.1"
SUPPORT_LIBRARIES = ("libintlc.so.5", "libimf.so", "libsvml.so", "libirng.so")
_SUPPORT = Package(
    f"intel-cmplr-lib-rt=={_SUPPORT_VERSION}",
    r"lib(intlc|imf|svml|irng)\.so[.\d]*",
    SUPPORT_LIBRARIES,
    with_dependencies=False,
)


@frozen
class Download:
    """A package, with the support libraries, in a folder of the cache."""

    title: str
    folder: str
    package: Package

    @property
    def is_installed(self) -> bool:
        return self._is_whole(cache_directory() / _VENDOR / self.folder)

    def install(self) -> Path:
        """Return the folder with its libraries, downloaded on first use. Raises `InputError`."""
        require_supported_system(self.title)
        return cached(f"{_VENDOR}/{self.folder}", self._fill, self._is_whole)

    def _is_whole(self, path: Path) -> bool:
        return not (self.package.missing_in(path) or _SUPPORT.missing_in(path))

    def _fill(self, directory: Path) -> None:
        _say(f"installing {self.title} into {directory.with_name(self.folder)}")
        _say("it is Intel's software, under Intel's own licences. Read them in licences/ there")
        support = cached(
            f"{_VENDOR}/runtime-{_SUPPORT_VERSION}",
            partial(_download, _SUPPORT),
            lambda path: not _SUPPORT.missing_in(path),
        )
        for name in SUPPORT_LIBRARIES:
            (directory / name).symlink_to(Path("..", support.name, name))
        _download(self.package, directory)
        shutil.copytree(support / "licences", directory / "licences", dirs_exist_ok=True)
        _say(f"installed {self.title}")


def _download(package: Package, directory: Path) -> None:
    name = package.requirement
    _say(f"downloading {name}")
    with TemporaryDirectory(dir=directory) as wheels:
        _run_pip(package, wheels)
        for wheel in Path(wheels).glob("*.whl"):
            try:
                _unpack(wheel, package.kept, directory)
            except (zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise InputError(f"pip gave a damaged {wheel.name}: {error}") from None
    if missing := package.missing_in(directory):
        raise InputError(
            f"what pip gave for {name} lacks {', '.join(missing)}, and was not kept. "
            "Look at `pip config list` for a setting that changes its downloads"
        )


def _run_pip(package: Package, wheels: str) -> None:
    """A terminal gets pip's progress bars. A log gets a line for each wheel, and pip's errors."""
    options = ["--only-binary=:all:", "--no-cache-dir", "--disable-pip-version-check"]
    said = []
    with subprocess.Popen(
        [*pip_command(), "download", *options, "--dest", wheels, package.requirement],
        env=_environment(package.with_dependencies, wheels),
        stdin=subprocess.DEVNULL,
        stdout=2 if os.isatty(2) else subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        preexec_fn=partial(end_with_parent, os.getpid()),
    ) as pip:
        try:
            for line in pip.stdout or ():
                said.append(line.rstrip())
                if wheel := _SIZE.match(line):
                    _say(f"  {wheel[1]} {wheel[2]}")
            pip.wait()
        finally:
            pip.kill()
    if pip.returncode:
        raise InputError("\n".join([f"pip could not download {package.requirement}", *said[-2:]]))


def pip_command() -> list[str]:
    if any(importlib.metadata.distributions(name="pip")):
        # Without -P, a pip.py in the current folder would run.
        return [sys.executable, "-P", "-m", "pip"]
    if program := shutil.which("pip3") or shutil.which("pip"):
        return [program]
    raise InputError("Intel's libraries are downloaded with pip, which is not installed")


def _environment(with_dependencies: bool, scratch: str) -> dict[str, str]:
    """The user's index and proxy apply, but not a choice of what to download."""
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    elsewhere = [each for each in folders if os.path.realpath(each) != os.path.realpath(".")]
    no_dependencies = str(int(not with_dependencies))
    return os.environ | {
        "PIP_NO_DEPS": no_dependencies,
        "PIP_NO_DEPENDENCIES": no_dependencies,
        "PYTHONPATH": os.pathsep.join(elsewhere),
        "TMPDIR": scratch,
    }


def _unpack(wheel: Path, kept: str, directory: Path) -> None:
    """A wheel holds each library under up to three names. Store it once, and link the others."""
    stored: dict[tuple[int, int], str] = {}
    (directory / "licences").mkdir(exist_ok=True)
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            name = PurePosixPath(member.filename).name
            if re.fullmatch(kept, name):
                (directory / name).unlink(missing_ok=True)
                first = stored.setdefault((member.CRC, member.file_size), name)
                if first == name:
                    (directory / name).write_bytes(archive.read(member))
                else:
                    (directory / name).symlink_to(first)
            elif name.startswith("LICENSE"):
                package = wheel.name.partition("-")[0]
                (directory / "licences" / f"{package}.txt").write_bytes(archive.read(member))


def _say(message: str) -> None:
    print(f"l0sim: {message}", file=sys.stderr, flush=True)
