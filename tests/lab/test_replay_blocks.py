"""Misuses of blocks in a log, in which each call has SUCCESS."""

import pytest
from log_rig import NULL, STACK, Log, at, replay_text, rules_of

pytestmark = pytest.mark.parametrize("adapter", ["v1", "v2"])


def moved(address, distance):
    return hex(int(address, 16) + distance)


def free(log, memory):
    log.owned = [each for each in log.owned if each[1].get("pMem") != memory]
    log.call("USMFree", hContext=log.context, pMem=memory)
    return len(log.lines)


def of_sycl(log):
    asked = {"propName": "UR_DEVICE_INFO_PARENT_DEVICE", "propSize": 8, "pPropValue": at(NULL)}
    log.call("DeviceGetInfo", hDevice=log.device, **asked, pPropSizeRet=NULL)
    return log


def launch(log, queue, memory):
    kernel = log.kernel()
    log.call("KernelSetArgPointer", hKernel=kernel, argIndex=0, pProperties=NULL, pArgValue=memory)
    sizes = {"pGlobalWorkOffset": NULL, "pGlobalWorkSize": at(1), "pLocalWorkSize": NULL}
    return log.enqueue("KernelLaunch", queue, hKernel=kernel, workDim=1, **sizes)


def told(folder, log, adapter):
    run = replay_text(folder, log.end(), adapter=adapter)
    return [(each.rule, each.severity, each.source.line, each.blame) for each in run.findings]


@pytest.mark.parametrize("use", [Log.fill, launch])
@pytest.mark.parametrize("is_reused", [False, True])
def test_a_use_after_the_free(tmp_path, adapter, use, is_reused):
    log = Log()
    queue, memory = log.queue(), log.usm()
    free(log, memory)
    if is_reused:
        log.address, fresh = lambda: memory, log.address
        log.usm()
        log.address = fresh
    use(log, queue, memory)
    expected = [("USM-USE-AFTER-FREE", "error", len(log.lines), "program")]
    assert told(tmp_path, log, adapter) == expected * (not is_reused)


@pytest.mark.parametrize("use", [Log.fill, launch])
@pytest.mark.parametrize("waits", [False, True])
@pytest.mark.parametrize(
    ("under_sycl", "size", "blame"),
    [(True, 64, "program"), (True, 2**24, "program"), (False, 64, "adapter"), (False, 2**24, None)],
)
def test_a_free_in_use(tmp_path, adapter, use, waits, under_sycl, size, blame):
    log = of_sycl(Log()) if under_sycl else Log()
    used = use(log, log.queue(), memory := log.usm(size))
    if waits:
        log.wait(used)
    expected = [("USM-FREE-IN-USE", "error", free(log, memory), blame)]
    assert told(tmp_path, log, adapter) == (expected if blame and not waits else [])


def test_a_wait_that_the_log_cannot_show_leaves_a_warning(tmp_path, adapter):
    log = of_sycl(Log())
    used = log.fill(log.queue(), memory := log.usm())
    log.call("EventGetNativeHandle", hEvent=used, phNativeEvent=at(STACK))
    free(log, memory)
    assert [each[:2] for each in told(tmp_path, log, adapter)] == [("USM-FREE-IN-USE", "warning")]


@pytest.mark.parametrize(("distance", "rule"), [(0, "USM-DOUBLE-FREE"), (8, "USM-INVALID-FREE")])
def test_a_bad_free(tmp_path, adapter, distance, rule):
    log = Log()
    memory = log.usm()
    if not distance:
        free(log, memory)
    line = free(log, moved(memory, distance))
    assert told(tmp_path, log, adapter) == [(rule, "error", line, "program")]


@pytest.mark.parametrize(("offset", "size", "is_wrong"), [(0, 64, 0), (0, 65, 1), (64, 4, 1)])
def test_a_fill_past_the_end(tmp_path, adapter, offset, size, is_wrong):
    log = Log()
    log.fill(log.queue(), moved(log.usm(), offset), size=size)
    expected = [("USM-OUT-OF-BOUNDS", "error", len(log.lines), "program")]
    assert told(tmp_path, log, adapter) == expected * is_wrong


def test_a_kernel_may_be_given_the_end_of_a_block(tmp_path, adapter):
    log = Log()
    launch(log, log.queue(), moved(log.usm(), 64))
    assert told(tmp_path, log, adapter) == []


def test_the_pages_of_a_large_host_block_may_go_to_malloc(tmp_path, adapter):
    log = Log()
    asked = {"hContext": log.context, "pUSMDesc": NULL, "pool": NULL, "size": 2**24}
    free(log, memory := log.make("USMHostAlloc", "ppMem", **asked))
    ends = {"blocking": 1, "pDst": log.usm(), "pSrc": moved(memory, 16), "size": 64}
    log.enqueue("USMMemcpy", log.queue(), **ends)
    assert rules_of(replay_text(tmp_path, log.end(), adapter=adapter)) == []
