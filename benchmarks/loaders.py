"""Compare the tables that the C driver fills with the headers of every tagged Level Zero loader.

    python benchmarks/loaders.py CLONE_OF_LEVEL_ZERO

For each tag, a mock that gives that loader's version asks the real shim for every table.
"""

import ctypes
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from l0sim.native import alternative_driver
from l0sim.spec.interface import FUNCTIONS

MOCK = Path(__file__).parents[1] / "tests/native/mock_loader.c"
ROOM = 256


def git(clone: str, *words: str) -> str:
    command = ["git", "-C", clone, *words]
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


def tables_in(api: str, header: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each getter, with the functions of its table."""
    structures = re.findall(r"typedef struct \w+\s*\{([^}]*)\}\s*(\w+);", header)
    members = {name: re.findall(r"\s+pfn(\w+);", body) for body, name in structures}
    getters = r"\n\w+?Get(\w+)ProcAddrTable\(\s*ze_api_version_t version,[^\n]*\n\s*(\w+)\*"
    for table, structure in re.findall(getters, header):
        prefix = api + table.removesuffix("Exp").removeprefix("Global")
        yield f"{api}Get{table}ProcAddrTable", [prefix + each for each in members[structure]]


def problems(shim: ctypes.CDLL, minor: int, getter: str, wanted: list[str]) -> Iterator[str]:
    if not hasattr(shim, getter):
        yield f"{getter} is missing"
        return
    entries = (ctypes.c_void_p * len(FUNCTIONS)).in_dll(shim, "l0sim_entries")
    names, table = dict(zip(entries, FUNCTIONS, strict=True)), (ctypes.c_void_p * ROOM)()
    shim[getter](1 << 16 | minor, table)
    for index, address in enumerate(table):
        expected = wanted[index] if index < len(wanted) else None
        # A slot may stay empty if the driver has no such function.
        if names.get(address) != (expected if expected in FUNCTIONS else None):
            is_by_name_only = not address and getter.startswith("zes") and not any(table)
            if not is_by_name_only:
                yield f"{getter}[{index}] holds {names.get(address)}, not {expected}"


def main(clone: str) -> int:
    with TemporaryDirectory() as folder:
        path = f"{folder}/libze_loader.so.1"
        flags = "-shared", "-fPIC", "-Wl,-soname,libze_loader.so.1"
        subprocess.run(["cc", *flags, MOCK, "-o", path], check=True)
        release = (ctypes.c_int * 3).in_dll(ctypes.CDLL(path), "release")
    shim = ctypes.CDLL(str(alternative_driver()))
    tags = git(clone, "tag", "--sort=version:refname", "--list", "v[1-9]*").split()
    wrong = 0
    for tag in tags:
        show = partial(git, clone, "show")
        release[:] = [*map(int, tag[1:].split(".")), 0][:3]
        current = r"ZE_API_VERSION_CURRENT = ZE_MAKE_VERSION\( 1, (\d+) \)"
        minor = int(re.findall(current, show(f"{tag}:include/ze_api.h"))[0])
        found = [
            problem
            for api in ("ze", "zes", "zet", "zer")
            for getter, wanted in tables_in(api, show(f"{tag}:include/{api}_ddi.h"))
            for problem in problems(shim, minor, getter, wanted)
        ]
        wrong += bool(found)
        for problem in found:
            print(f"{tag}: {problem}")
    print(f"{len(tags) - wrong} of {len(tags)} tagged loaders get the tables of their headers")
    return int(bool(wrong or not tags))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
