"""Small logs of each family of calls."""

from log_rig import NULL, STACK, Log, at, braced, struct

RELEASES = ["2025.0", "2025.2", "2025.3", "2026.0", "2026.2"]
OUT_OF_ORDER = "OUT_OF_ORDER_EXEC_MODE_ENABLE"
HOST = "0x7f0000000000"
SIZES = {"workDim": 1, "pGlobalWorkOffset": at(0), "pGlobalWorkSize": at(128)}
SIZES["pLocalWorkSize"] = at(32)
LISTED = {
    "COOPERATIVE": {"cooperative": 1},
    "CLUSTER_DIMENSION": {"clusterDim": "{2, 1, 1}"},
    "WORK_GROUP_MEMORY": {"workgroup_mem_size": 256},
    "OPPORTUNISTIC_QUEUE_SERIALIZE": {"opportunistic_queue_serialize": 1},
}
CHAINED = {
    "CLUSTER_DIMENSION": "kernel_launch_cluster_property",
    "WORK_GROUP_MEMORY": "kernel_launch_workgroup_property",
}


def properties(log, name):
    if log.release >= "2026":
        flags = f"UR_KERNEL_LAUNCH_FLAG_{name}" if name not in CHAINED else 0
        chained = at(struct(CHAINED[name], **LISTED[name])) if name in CHAINED else NULL
        listed = at(struct("kernel_launch_ext_properties", chained, flags=flags))
        return {"launchPropList": listed if name else NULL}
    kind = "kernel_launch_property" if log.release == "2025.3" else "exp_launch_property"
    value = braced("union", f"{kind}_value", **LISTED.get(name, {}))
    items = [braced("struct", kind, id=f"UR_{kind.upper()}_ID_{name}", value=value)] * bool(name)
    return {"numPropsInLaunchPropList": len(items), "launchPropList": log.array(items)}


def buffer_argument(log, buffer):
    pair = braced("struct", "exp_kernel_arg_mem_obj_tuple", hMem=buffer, flags=0)
    value = braced("union", "exp_kernel_arg_value", memObjTuple=pair)
    members = {"type": "UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ", "index": 0, "size": 8, "value": value}
    return {"numArgs": 1, "pArgs": log.array([struct("exp_kernel_arg_properties", **members)])}


def launch(log, name=None, result="SUCCESS"):
    function, sizes, rest = "KernelLaunch", dict(SIZES), properties(log, name)
    kernel, buffer = log.kernel(), log.buffer()
    if log.release == "2026.2":
        function, rest = "KernelLaunchWithArgsExp", buffer_argument(log, buffer) | rest
    else:
        log.call(
            "KernelSetArgMemObj", hKernel=kernel, argIndex=0, pProperties=NULL, hArgValue=buffer
        )
    if log.release < "2025.3" and name in (None, "COOPERATIVE"):
        function, rest = "CooperativeKernelLaunchExp" if name else function, {}
    elif log.release < "2025.3":
        function = "KernelLaunchCustomExp"
        if log.release == "2025.0":
            del sizes["pGlobalWorkOffset"]
    arguments = {"hQueue": log.queue(), "hKernel": kernel, **sizes, **rest, **log.waits()}
    log.call(f"Enqueue{function}", result, **arguments, phEvent=NULL)
    return log.end()


def buffer_log(release):
    log = Log(release)
    queue, other = log.queue(), log.buffer()
    whole = log.buffer(128, "UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_USE_HOST_POINTER", HOST)
    part = log.make(
        *("MemBufferPartition", "phMem"),
        hBuffer=whole,
        flags="UR_MEM_FLAG_READ_WRITE",
        bufferCreateType="UR_BUFFER_CREATE_TYPE_REGION",
        pRegion=at(struct("buffer_region", origin=64, size=64)),
    )
    log.own(part, "MemRelease", "hMem")
    span = {"offset": 8, "size": 56}
    log.enqueue("MemBufferWrite", queue, hBuffer=part, blockingWrite=0, **span, pSrc=STACK)
    log.enqueue("MemBufferFill", queue, hBuffer=other, pPattern=STACK, patternSize=4, **span)
    ends = {"hBufferSrc": part, "hBufferDst": other, "srcOffset": 8, "dstOffset": 0}
    log.enqueue("MemBufferCopy", queue, **ends, size=56)
    log.enqueue("MemBufferRead", queue, hBuffer=other, blockingRead=1, **span, pDst=STACK)
    corner = braced("struct", "rect_offset", x=2, y=1, z=0)
    rect = {"bufferOrigin": corner, "hostOrigin": corner}
    rect["region"] = braced("struct", "rect_region", width=4, height=2, depth=1)
    rect |= {"bufferRowPitch": 8, "bufferSlicePitch": 0, "hostRowPitch": 8, "hostSlicePitch": 0}
    log.enqueue("MemBufferReadRect", queue, hBuffer=other, blockingRead=1, **rect, pDst=STACK)
    mapped = {
        "hBuffer": whole,
        "blockingMap": 1,
        "mapFlags": "UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE",
    }
    log.enqueue("MemBufferMap", queue, tail={"ppRetMap": at(HOST)}, **mapped, offset=0, size=128)
    log.enqueue("MemUnmap", queue, hMem=whole, pMappedPtr=HOST)
    return log.end()


def usm_log():
    log = Log()
    queue, memory, rows = log.queue(), log.address(), {"width": 16, "height": 4}
    wanted = {"pPool": NULL, "size": 128, "pProperties": NULL}
    log.enqueue("USMSharedAllocExp", queue, tail={"ppMem": at(memory)}, **wanted)
    log.enqueue("USMFill2D", queue, pMem=memory, pitch=32, patternSize=4, pPattern=STACK, **rows)
    ends = {"pDst": HOST, "dstPitch": 16, "pSrc": memory, "srcPitch": 32}
    log.enqueue("USMMemcpy2D", queue, blocking=1, **ends, **rows)
    for direction in ("HOST_TO_DEVICE", "DEVICE_TO_HOST"):
        flags = f"UR_USM_MIGRATION_FLAG_{direction}"
        log.enqueue("USMPrefetch", queue, pMem=memory, size=128, flags=flags)
    advice = {"advice": "UR_USM_ADVICE_FLAG_DEFAULT", "phEvent": NULL}
    log.call("EnqueueUSMAdvise", hQueue=queue, pMem=memory, size=128, **advice)
    log.enqueue("TimestampRecordingExp", queue, blocking=0)
    log.enqueue("USMFreeExp", queue, pPool=NULL, pMem=memory)
    return log.end()


def record(log, commands, name, point, after, **arguments):
    links = {"numSyncPointsInWaitList": len(after)}
    links["pSyncPointWaitList"] = at(after[0]) if after else NULL
    tail = {"pSyncPoint": at(point)}
    if log.release != "2025.0":
        tail = {**log.waits(), **tail, "phEvent": NULL, "phCommand": NULL}
    log.call(f"CommandBufferAppend{name}Exp", hCommandBuffer=commands, **arguments, **links, **tail)


def command_buffer_log(release, between, linked):
    """Two fills of one block, with a command between them that they may be linked through."""
    log = Log(release)
    queue, memory, buffer, kernel = log.queue(), log.usm(), log.buffer(), log.kernel()
    flags = {"isUpdatable": 0, "isInOrder": 0, "enableProfiling": 0}
    described = at(struct("exp_command_buffer_desc", **flags))
    where = {"hContext": log.context, "hDevice": log.device, "pCommandBufferDesc": described}
    commands = log.make("CommandBufferCreateExp", "phCommandBuffer", **where)
    log.own(commands, "CommandBufferReleaseExp", "hCommandBuffer")
    pattern, span = {"pPattern": STACK, "patternSize": 1}, {"offset": 0, "size": 32}
    arguments = {
        "KernelLaunch": {"hKernel": kernel, **SIZES},
        "KernelLaunchWithArgs": {"hKernel": kernel, **SIZES, **buffer_argument(log, buffer)},
        "USMMemcpy": {"pDst": HOST, "pSrc": STACK, "size": 64},
        "USMPrefetch": {"pMemory": memory, "size": 64, "flags": 0},
        "USMAdvise": {"pMemory": memory, "size": 64, "advice": 0},
        "MemBufferRead": {"hBuffer": buffer, **span, "pDst": HOST},
        "MemBufferWrite": {"hBuffer": buffer, **span, "pSrc": HOST},
        "MemBufferFill": {"hBuffer": buffer, **pattern, **span},
        "MemBufferCopy": {"hSrcMem": buffer, "hDstMem": buffer, "srcOffset": 0, "dstOffset": 32}
        | {"size": 32},
        "MemBufferCopyRect": {"hSrcMem": buffer, "hDstMem": buffer},
    }
    record(log, commands, "USMFill", 5, [], pMemory=memory, **pattern, size=64)
    record(log, commands, between, 6, [5] * linked, **arguments[between])
    record(log, commands, "USMFill", 7, [6], pMemory=memory, **pattern, size=64)
    log.call("CommandBufferFinalizeExp", hCommandBuffer=commands)
    function = "CommandBufferEnqueueExp" if release == "2025.0" else "EnqueueCommandBufferExp"
    for _ in range(2):
        log.call(function, hCommandBuffer=commands, hQueue=queue, **log.waits(), phEvent=NULL)
    return log.end()


def graph_log(into):
    log = Log()
    origin, fork, memory = log.queue(), log.queue(OUT_OF_ORDER), log.usm()
    if into:
        graph = log.make("GraphCreateExp", "phGraph", hContext=log.context)
        log.call("QueueBeginCaptureIntoGraphExp", hQueue=origin, hGraph=graph)
    else:
        graph = log.address()
        log.call("QueueBeginGraphCaptureExp", hQueue=origin)
    forked = log.fill(fork, memory, [log.fill(origin, memory)])
    log.call("QueueIsGraphCaptureEnabledExp", hQueue=fork, pResult=at(1))
    log.call("QueueGetGraphExp", hQueue=fork, phGraph=at(graph))
    log.enqueue("EventsWait", origin, [forked])
    log.call("QueueEndGraphCaptureExp", hQueue=origin, phGraph=at(graph))
    log.own(graph, "GraphDestroyExp", "hGraph")
    executable = log.make("GraphInstantiateGraphExp", "phExecGraph", hGraph=graph)
    log.own(executable, "GraphExecutableGraphDestroyExp", "hExecutableGraph")
    log.wait(log.enqueue("GraphExp", origin, hGraph=executable))
    return log.end()


def every_family():
    launches = [launch(Log(release), name) for release in RELEASES for name in list(LISTED)[:2]]
    between = "KernelLaunchWithArgs", "MemBufferCopy", "MemBufferCopyRect"
    recorded = [command_buffer_log("2026.2", name, True) for name in between]
    return [
        *launches,
        *recorded,
        buffer_log("2025.0"),
        usm_log(),
        graph_log(False),
        graph_log(True),
    ]
