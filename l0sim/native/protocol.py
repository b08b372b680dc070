"""The numbers and names that the C shim and Python must agree on."""

import struct

from l0sim.device import arena
from l0sim.spec.interface import API_MINOR, FUNCTIONS, SLOTS
from l0sim.spec.types import ZeResult
from l0sim.system.c_compiler import c_defines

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
TOLD_HEAD = struct.Struct("3Q")
"""What `tell` sends first: the kind, the id of the thread and a number."""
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
    return c_defines(values)
