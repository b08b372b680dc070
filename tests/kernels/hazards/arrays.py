"""Hazards under dpnp and dpctl, as in story.hpp: a story's name, and a second word for its twin."""

import sys

import dpctl
import dpctl.memory
import dpnp
import numpy as np

N = 1024
wrong = len(sys.argv) == 2
a, b = dpctl.SyclQueue("level_zero:gpu"), dpctl.SyclQueue("level_zero:gpu")


def memory_of(array):
    return array.get_array().usm_data


def seen_by_numpy(array):
    return np.frombuffer(memory_of(array), array.dtype)


def settled(array):
    array.sycl_queue.wait()
    return array


def result_read_through_numpy():
    x = settled(dpnp.zeros(N, dtype="f4", usm_type="shared", sycl_queue=a))
    view = seen_by_numpy(x)
    x += 1  # other
    if not wrong:
        a.wait()
    print(view.sum())  # ZE-MEM-RACE


def input_refilled_through_numpy():
    x = settled(dpnp.zeros(N, dtype="f4", usm_type="host", sycl_queue=a))
    view = seen_by_numpy(x)
    y = x * 3  # other
    if not wrong:
        a.wait()
    view[:] = 2  # ZE-MEM-RACE
    print(y[0])


def one_array_on_two_queues():
    x = settled(dpnp.zeros(N, dtype="f4", sycl_queue=a))
    same = x.to_device(dpnp.get_normalized_queue_device(sycl_queue=b))
    x *= 3  # other
    if not wrong:
        a.wait()
    y = same + 1  # ZE-MEM-RACE
    print(y[0])


def copy_beside_an_operation():
    x = settled(dpnp.zeros(N, dtype="f4", sycl_queue=a))
    out = dpctl.memory.MemoryUSMHost(x.nbytes, queue=a)
    x += 2  # other
    if not wrong:
        a.wait()
    a.memcpy(out, memory_of(x), x.nbytes)  # ZE-MEM-RACE


def memory_dropped_under_a_copy():
    source, target = (dpctl.memory.MemoryUSMHost(N, queue=a) for _ in range(2))
    copied = a.memcpy_async(target, source, N)  # other
    if not wrong:
        copied.wait()
    del source  # USM-FREE-IN-USE
    copied.wait()


globals()[sys.argv[1]]()
a.wait()
b.wait()
