"""UR programs that know nothing of l0sim: `RELEASE STORY [ROUNDS]`."""

import ctypes
import struct
import sys
import threading
from contextlib import suppress
from functools import partial

from ur_binding import PROFILING, Ur


def steady(ur, queue, memory, rounds):
    for _ in range(rounds):
        ur.wait_and_release(ur.fill(queue, memory, 1, 64))
        ur("QueueFinish", queue)


profiled = steady


def eventless(ur, queue, memory, rounds):
    for _ in range(rounds):
        ur.fill(queue, memory, 1, 64, event=False)
        ur("QueueFinish", queue)


def holding(ur, queue, memory, rounds):
    events = []
    for _ in range(rounds):
        events.append(ur.fill(queue, memory, 1, 64))
        ur("QueueFinish", queue)
    for event in events:
        ur.wait_and_release(event)


def blocking(ur, queue, memory, rounds):
    result = ur.on_host(64)
    ur.fill(queue, memory, 7, 64, event=False)
    ur.copy(queue, result, memory, 64)
    print("fresh" if ctypes.string_at(result, 64) == b"\7" * 64 else "stale")
    ur("QueueFinish", queue)
    ur("USMFree", ur.context, result)


def threads(ur, queue, memory, rounds):
    def work(byte):
        own, result = ur.on_device(64), ur.on_host(64)
        for _ in range(rounds):
            ur.wait_and_release(ur.fill(queue, own, byte, 64))
            ur.copy(queue, result, own, 64)
            ur("QueueFinish", queue)
        results.append(ctypes.string_at(result, 1)[0])
        for allocation in (own, result):
            ur("USMFree", ur.context, allocation)

    results = []
    workers = [threading.Thread(target=work, args=(byte,)) for byte in (1, 2, 3, 4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    print(sorted(results))


def leaking(ur, queue, memory, rounds):
    ur.fill(queue, memory, 1, 64)


def null_handle(ur, *arguments):
    try:
        ur("QueueFlush", None)
    except AssertionError:
        print("refused")


def flushing(ur, queue, memory, rounds):
    for _ in range(2):
        ur("QueueFlush", queue)


def reusing(ur, queue, memory, rounds):
    desc = struct.pack("IPI", 0x8000, 0, 0)
    ur("EventCreateExp", ur.context, ur.device, desc, ctypes.byref(event := ctypes.c_void_p()))
    for _ in range(rounds):
        ur.fill(queue, memory, 1, 64, event=False)
        ur("EnqueueEventsWaitWithBarrierExt", queue, None, 0, None, ctypes.byref(event))
    ur.wait_and_release(event)


def pooling(ur, queue, memory, rounds):
    """It frees the memory first in one round, and never in any more."""
    pool, memory = ctypes.c_void_p(), ctypes.c_void_p()
    ur("USMPoolCreate", ur.context, struct.pack("IPI", 10, 0, 0), ctypes.byref(pool))
    ur("USMHostAlloc", ur.context, None, pool, ctypes.c_size_t(64), ctypes.byref(memory))
    if rounds == 1:
        ur("USMFree", ur.context, memory)
    ur("USMPoolRelease", pool)


def polling(ur, queue, memory, rounds):
    event = ur.fill(queue, memory, 1, 64)
    while not ur.is_complete(event):
        pass
    ur("EventRelease", event)
    return event


def stale(ur, *arguments):
    ur("EventGetNativeHandle", polling(ur, *arguments), ctypes.byref(ctypes.c_void_p()))


def callback(ur, queue, memory, rounds, released=False):
    event = ur.fill(queue, memory, 1, 64)
    ur("QueueFinish", queue)
    if released:
        ur("EventRelease", event)
    with suppress(AssertionError):
        ur("EventSetCallback", event, 0, ctypes.CFUNCTYPE(None)(print), None)
    if not released:
        ur("EventRelease", event)


stale_callback = partial(callback, released=True)


def main(release, story, rounds="1"):
    ur = Ur(release)
    queue, memory = ur.queue(PROFILING if story == "profiled" else 0), ur.on_device(64)
    globals()[story](ur, queue, memory, int(rounds))
    ur.close([queue], [memory])


main(*sys.argv[1:])
