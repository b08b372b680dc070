"""Drives Intel's adapter from scenario code: `RELEASE STORY SCHEDULE`. Prints what happened."""

import ctypes
import json
import os
import resource
import sys
from ctypes import c_void_p

from ur_binding import Ur

from adapter.intel.installation import install
from adapter.intel.releases import Release, selecting
from l0sim import Hang, Machine
from l0sim.native import NativeDriver


def threads(machine, driver, ur):
    """Four threads share one queue, so they meet at the adapter's real locks."""
    queue, host = ur.queue(), machine.host

    def work(byte):
        memory, result = ur.on_device(64), host.malloc(64)
        for _ in range(20):
            ur.wait_and_release(ur.fill(queue, memory, byte, 64))
            ur.copy(queue, c_void_p(driver.address_of(result)), memory, 64)
        ur("USMFree", ur.context, memory)
        return list(set(host.read(result, 64)))

    results = [host.join(thread) for thread in [host.spawn(work, n) for n in (1, 2, 3, 4)]]
    ur.close([queue], [])
    machine.finish()
    return results


def huge(machine, driver, ur):
    size, queue = 40 << 30, ur.queue()
    memory, mirror = ur.on_device(size), ur.on_host(size)
    ur.wait_and_release(ur.fill(queue, memory, 1, size))
    ur.copy(queue, mirror, memory, size)
    ur.copy(queue, c_void_p(driver.address_of(machine.host.malloc(size))), memory, size)
    ur.close([queue], [memory, mirror])
    machine.finish()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def hang(machine, driver, ur):
    """Holds back the queue's list, then lets three threads finish the queue."""
    queue, memory, ze = ur.queue(), ur.on_device(64), machine.ze
    event = driver.object_of(ur.native_event(ur.fill(queue, memory, 1, 64)))
    never = ze.event_create(ze.event_pool_create(event.context, 1), 0)
    ze.command_list_append_wait_on_events(next(iter(event.flag.setters)).op.home, [never])

    def finish():
        ur.copy(queue, memory, c_void_p(memory.value + 32), 32)
        ur.fill(queue, memory, 1, 64)
        ur("QueueFinish", queue)

    machine.host.spawn(finish)
    machine.host.spawn(finish)
    try:
        finish()
    except Hang:
        return "hang"


def twice(machine, driver, ur):
    """The library stays loaded, and goes on with a second machine."""
    first = threads(machine, driver, ur)
    driver.close()
    machine = Machine()
    driver = NativeDriver(machine)
    ur.start(driver.call)
    second = threads(machine, driver, ur)
    driver.close()
    return [first == second, len(machine.findings)]


def main(name, story, schedule):
    release = Release.parse(name)
    installation = install(release)
    os.environ.update(selecting(release.adapter))
    machine = Machine("pvc", schedule, moves_bytes=story != "huge")
    driver = NativeDriver(machine)
    for library in installation.dependencies:
        ctypes.CDLL(str(library))
    ur = Ur(release.version, installation.loader, driver.call)
    platform = ur.name
    result = globals()[story](machine, driver, ur)
    driver.close()
    findings = [[f.rule, f.message, *f.details] for f in machine.findings]
    print(json.dumps({"platform": platform, "result": result, "findings": findings}))


main(*sys.argv[1:])
