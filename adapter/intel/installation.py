"""Installs a release into the user's cache: its libraries and licences, and nothing else."""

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

from adapter.intel.releases import FIRST_WITH_V2, Release
from l0sim import InputError
from l0sim.native import cached, end_with_parent, require_supported_system

# Each release needs these libraries without saying so, and the newest copies serve them all.
_RUNTIME_VERSION = "2026.2.1"
_RUNTIME = ("libintlc.so.5", "libimf.so", "libsvml.so", "libirng.so")
_WANTED = re.compile(
    r"lib(intlc|imf|svml|irng|hwloc|umf|ur_loader|ur_adapter_level_zero(_v2)?)\.so[.\d]*"
)


@frozen
class Installation:
    libraries: Path
    """The directory to put on the library path."""

    @property
    def loader(self) -> Path:
        return self.libraries / "libur_loader.so.0"

    @property
    def dependencies(self) -> list[Path]:
        """What a process that lacks that library path loads before the loader, in this order."""
        names = (*_RUNTIME, "libhwloc.so", "libumf.so")
        return [self.libraries / name for name in names]


def install(release: Release) -> Installation:
    """Return the release's files, downloaded on first use. A failure is an `InputError`."""
    require_supported_system("Intel's adapter")
    wanted = [*_RUNTIME, "libhwloc.so", "libumf.so", "libur_loader.so.0"]
    wanted += ["libur_adapter_level_zero.so.0"]
    wanted += ["libur_adapter_level_zero_v2.so.0"] * release.is_at_least(FIRST_WITH_V2)
    fill = partial(_fill, release.version, wanted)
    return Installation(cached(f"intel/{release.version}", fill, partial(_has_all, wanted)))


def _missing(libraries: Sequence[str], directory: Path) -> list[str]:
    return [name for name in libraries if not (directory / name).is_file()]


def _has_all(libraries: Sequence[str], directory: Path) -> bool:
    return not _missing(libraries, directory)


def _fill(version: str, wanted: Sequence[str], directory: Path) -> None:
    _say(f"installing Intel's adapter {version} into {directory.with_name(version)}")
    _say("it is Intel's software, under Intel's own licences. Read them in licences/ there")
    package = f"intel-cmplr-lib-rt=={_RUNTIME_VERSION}"
    download = partial(_download, package, False, _RUNTIME)
    runtime = cached(f"intel/runtime-{_RUNTIME_VERSION}", download, partial(_has_all, _RUNTIME))
    for name in _RUNTIME:
        (directory / name).symlink_to(Path("..", runtime.name, name))
    _download(f"intel-cmplr-lib-ur=={version}", True, wanted, directory)
    shutil.copytree(runtime / "licences", directory / "licences", dirs_exist_ok=True)
    _say(f"installed {version}")


def _download(
    package: str, with_dependencies: bool, wanted: Sequence[str], directory: Path
) -> None:
    _say(f"downloading {package}")
    with TemporaryDirectory(dir=directory) as wheels:
        options = ["--only-binary=:all:", "--no-cache-dir", "--disable-pip-version-check"]
        # A terminal gets pip's progress bars. A log gets pip's words only if it fails.
        shown = os.isatty(2)
        pip = subprocess.run(
            [*_pip(), "download", *options, "--dest", wheels, package],
            env=_environment(with_dependencies, wheels),
            stdin=subprocess.DEVNULL,
            stdout=2 if shown else subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            preexec_fn=end_with_parent,
        )
        if pip.returncode:
            last_lines = (pip.stdout or "").splitlines()[-2:]
            raise InputError("\n".join([f"pip could not download {package}", *last_lines]))
        for wheel in Path(wheels).glob("*.whl"):
            try:
                _unpack(wheel, directory)
            except (zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise InputError(f"pip gave a damaged {wheel.name}: {error}") from None
    if missing := _missing(wanted, directory):
        raise InputError(
            f"what pip gave for {package} lacks {', '.join(missing)}, and was not kept. "
            "Look at `pip config list` for a setting that changes its downloads"
        )


def _pip() -> list[str]:
    if any(importlib.metadata.distributions(name="pip")):
        # Without -P, a pip.py in the current folder would run.
        return [sys.executable, "-P", "-m", "pip"]
    if program := shutil.which("pip3") or shutil.which("pip"):
        return [program]
    raise InputError("Intel's adapter is downloaded with pip, which is not installed")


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


def _unpack(wheel: Path, directory: Path) -> None:
    """A wheel holds each library under up to three names. Store it once, and link the others."""
    stored: dict[tuple[int, int], str] = {}
    (directory / "licences").mkdir(exist_ok=True)
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            name = PurePosixPath(member.filename).name
            if _WANTED.fullmatch(name):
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
