"""Builds the C shim on first use, from the sources in `c/` and the description of the interface."""

import hashlib
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from l0sim.native.protocol import constants_header
from l0sim.native.watch.board import board_header
from l0sim.spec.interface import FUNCTIONS, TABLES
from l0sim.spec.loaders import OTHER_LAYOUTS, OtherLayout
from l0sim.system.c_compiler import compile_c
from l0sim.system.cache import cached, require_supported_system

_PASSES_ON = """int l0sim_{0}(unsigned, void *);
int {0}(unsigned version, void *table) {{ return l0sim_{0}(version, table); }}
"""
FLAGS = ("-shared", "-fPIC", "-O1", "-fvisibility=hidden", "-pthread")
# A thread may call the driver after its last user was unloaded.
_LINK_FLAGS = (
    "-Wl,-Bsymbolic",
    "-Wl,-z,nodelete",
    "-Wl,--disable-new-dtags,-rpath,$ORIGIN:$ORIGIN/private",
    "-ldl",
)


def stand_in_loader() -> Path:
    """Return the shim as `libze_loader.so.1`. Programs can also link against its directory."""
    return _build("libze_loader.so.1", "-DSTAND_IN")


def alternative_driver() -> Path:
    """Return the shim as a driver, for the real loader's `ZE_ENABLE_ALT_DRIVERS`."""
    shim = shim_behind_a_loader()
    getters = "".join(_PASSES_ON.format(getter) for getter in TABLES)
    options = ["-shared", "-fPIC", str(shim), f"-Wl,-rpath,$ORIGIN/../{shim.parent.name}"]
    return cached_library("libze_l0sim_tables.so.1", {"getters.c": getters}, options)


def shim_behind_a_loader() -> Path:
    """Return the library that `alternative_driver` passes its calls to. It can be preloaded."""
    return _build("libze_l0sim.so.1")


def _build(name: str, *defines: str) -> Path:
    require_supported_system("the C driver interface")
    sources = c_sources("*.[ch]") | {"entries.h": _entries(), "board.h": board_header()}
    return cached_library(name, sources, [*FLAGS, *defines, *_LINK_FLAGS])


def c_sources(*patterns: str) -> dict[str, str]:
    """Return the files of `c/` that match, by their bare names, and `constants.h`."""
    paths = (path for each in patterns for path in Path(__file__).with_name("c").glob(each))
    return {path.name: path.read_text() for path in paths} | {"constants.h": constants_header()}


def cached_library(name: str, sources: dict[str, str], options: list[str]) -> Path:
    options = [*options, f"-Wl,-soname,{name}"]
    digest = hashlib.sha256(repr((sorted(sources.items()), options)).encode()).hexdigest()
    return cached(f"shim/{digest[:16]}", partial(_compile, name, sources, options)) / name


def _compile(name: str, sources: dict[str, str], options: list[str], directory: Path) -> None:
    units = sorted(file for file in sources if file.endswith(".c"))
    with TemporaryDirectory(dir=directory) as work:
        for file, text in sources.items():
            Path(work, file).write_text(text)
        compile_c("the C driver interface", [*units, *options, "-o", str(directory / name)], work)
    # Linkers want the name without a version, and so does the memory library of 2025.2.
    (directory / name.removesuffix(".1")).symlink_to(name)
    # On the library path, this would hide a real one from the compilers that a command runs.
    (directory / "private").mkdir()
    (directory / "private/libocloc.so").symlink_to(f"../{name}")


def _other_layout(layout: OtherLayout) -> str:
    first, last = (f"RELEASE({', '.join(map(str, each))})" for each in (layout.first, layout.last))
    fills = (f"SLOT({index}, {name}, 0)" for index, name in enumerate(layout.functions))
    return f"OTHER_LAYOUT({first}, {last}, {' '.join(fills)})"


def _entries() -> str:
    lines = [f"ENTRY({number}, {function})" for number, function in enumerate(FUNCTIONS)]
    for getter, slots in TABLES.items():
        fills = (f"SLOT({index}, {name}, {minor})" for index, (name, minor) in enumerate(slots))
        others = map(_other_layout, OTHER_LAYOUTS.get(getter, ()))
        lines.append(f"TABLE({getter}, {' '.join([*others, *fills])})")
    lines.append(f"EXPORT void *const l0sim_entries[] = {{{', '.join(FUNCTIONS)}}};")
    return "\n".join(lines) + "\n"
