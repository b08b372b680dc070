"""Builds the C shim on first use, from the sources in `c/` and the description of the interface."""

import hashlib
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from l0sim.device import arena
from l0sim.native.watch.board import board_header
from l0sim.spec.interface import API_MINOR, FUNCTIONS, SLOTS, TABLES
from l0sim.spec.loaders import OTHER_LAYOUTS, OtherLayout
from l0sim.spec.types import ZeResult
from l0sim.system.c_compiler import compile_c
from l0sim.system.cache import cached, require_supported_system

# What the shim and Python must agree on.
FRAMES = 40
GUARDED_SLOTS = 24
INTERRUPT = 60  # A real-time signal, which no library here uses.
HELLO = len(FUNCTIONS)
LOG_TEXT = HELLO + 1
GOODBYE = HELLO + 2
CLOCK = HELLO + 3
OCLOC = HELLO + 4
OCLOC_OUTPUTS = HELLO + 5
STACK = HELLO + 6
GTEST_EVENT = HELLO + 7
PYTEST_PHASE = HELLO + 8
TOLD_BYTES = 4096
"""The most that comes with one of those three, and the most that a thread's place takes."""
UR_CALL, UR_FORM = HELLO + 9, HELLO + 10
"""Their slots are the arguments of a `UrListener`."""
MOST_SLOTS = 32
MAILBOXES, MAILBOX_BYTES, MAILBOX_HEAD_BYTES = 256, 8192, 48
"""The threads that come after those have only their sockets."""
THREAD_NEWS = HELLO + 16
THREAD_STARTS, HOST_TASK_STARTS, EXIT_STARTS, RUNS_HOST_TASKS, HAS_OWN_HOST_TASKS = range(5)
"""What that tells. The first three are gates, where the thread waits until it is let through."""
THREAD_GATE, TASK_GATE = "threads", "tasks"
GATES_VARIABLE = "L0SIM_GATES"
NOTICE = 2**64 - 1
"""In place of a result: a notice follows, and then the result or another of these."""
NOTICE_BYTES = 1024
ABORT, WINDOW, DESCRIPTOR, WATCH = 3, 4, 5, 6
"""As the first byte of a notice, in place of the stream that its text is for."""
ONEMKL = "libmkl_"
WORKER_NAME = "l0sim worker"
SOCKET_VARIABLE = "L0SIM_SOCKET"
LOG_VARIABLE = "L0SIM_LOG"
XPTI_VARIABLE = "L0SIM_XPTI"
SHIM_LINK = "l0sim-shim"
VARIABLES_FILE = "variables"
THREAD_SANITIZER = "__tsan_init"

_TIMED_WAITS = [
    f"ze{name}Synchronize" for name in ("EventHost", "FenceHost", "CommandListHost", "CommandQueue")
]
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
    sources = {path.name: path.read_text() for path in Path(__file__).with_name("c").glob("*.[ch]")}
    sources |= {"constants.h": constants_header(), "entries.h": _entries()}
    sources["board.h"] = board_header()
    return cached_library(name, sources, [*FLAGS, *defines, *_LINK_FLAGS])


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


def constants_header() -> str:
    values = {
        "API_MINOR": API_MINOR,
        "SLOTS": SLOTS,
        "MOST_SLOTS": MOST_SLOTS,
        "MAILBOXES": MAILBOXES,
        "MAILBOX_BYTES": MAILBOX_BYTES,
        "MAILBOX_HEAD_BYTES": MAILBOX_HEAD_BYTES,
        "FRAMES": FRAMES,
        "GUARDED_SLOTS": GUARDED_SLOTS,
        "INTERRUPT": INTERRUPT,
        "WIDE_ROOM": f"{{{', '.join(map(str, arena.WIDE))}}}",
        "NARROW_ROOM": f"{{{', '.join(map(str, arena.NARROW))}}}",
        "THREAD_SANITIZER": f'"{THREAD_SANITIZER}"',
        "STACK": STACK,
        "GTEST_EVENT": GTEST_EVENT,
        "PYTEST_PHASE": PYTEST_PHASE,
        "TOLD_BYTES": TOLD_BYTES,
        "GTEST_HOST": '"l0sim.invalid"',
        "SHIM_LINK": f'"{SHIM_LINK}"',
        "VARIABLES_FILE": f'"{VARIABLES_FILE}"',
        "NOTICE": f"{NOTICE}u",
        "NOTICE_BYTES": NOTICE_BYTES,
        "ABORT": ABORT,
        "WINDOW": WINDOW,
        "DESCRIPTOR": DESCRIPTOR,
        "WATCH": WATCH,
        "TIMED_WAITS": ", ".join(str(FUNCTIONS.index(name)) for name in _TIMED_WAITS),
        "THREAD_NEWS": THREAD_NEWS,
        "THREAD_STARTS": THREAD_STARTS,
        "HOST_TASK_STARTS": HOST_TASK_STARTS,
        "EXIT_STARTS": EXIT_STARTS,
        "RUNS_HOST_TASKS": RUNS_HOST_TASKS,
        "HAS_OWN_HOST_TASKS": HAS_OWN_HOST_TASKS,
        "THREAD_GATE": f'"{THREAD_GATE}"',
        "TASK_GATE": f'"{TASK_GATE}"',
        "GATES_VARIABLE": f'"{GATES_VARIABLE}"',
        "CLOCK": CLOCK,
        "UR_CALL": UR_CALL,
        "UR_FORM": UR_FORM,
        "OCLOC": OCLOC,
        "OCLOC_OUTPUTS": OCLOC_OUTPUTS,
        "ONEMKL": f'"{ONEMKL}"',
        "HELLO": HELLO,
        "LOG_TEXT": LOG_TEXT,
        "GOODBYE": GOODBYE,
        "WORKER_NAME": f'"{WORKER_NAME}"',
        "HOST_FUNCTION": FUNCTIONS.index("zeCommandListAppendHostFunction"),
        "SOCKET_VARIABLE": f'"{SOCKET_VARIABLE}"',
        "XPTI_VARIABLE": f'"{XPTI_VARIABLE}"',
        "LOG_VARIABLE": f'"{LOG_VARIABLE}"',
    }
    failures = "UNINITIALIZED", "UNSUPPORTED_FEATURE", "DEVICE_LOST", "INVALID_NULL_POINTER"
    for result in ("NOT_READY", *failures):
        values[result] = ZeResult[result].value
    return "".join(f"#define {name} {value}\n" for name, value in values.items())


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
