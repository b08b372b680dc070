"""The part of UR's C interface that we call, as each series of releases has it.

No argument is a float, and a structure is told by its value, so a function is just the names of
its parameters.
"""

import ctypes
import struct
from typing import NamedTuple

Form = tuple[str, ...]

_SHORT = {
    "EVENTS": "numEventsInWaitList phEventWaitList phEvent",
    "INFO": "propName propSize pPropValue pPropSizeRet",
    "RANGE": "hKernel workDim pGlobalWorkOffset pGlobalWorkSize pLocalWorkSize",
    "ALTERNATIVES": "numKernelAlternatives phKernelAlternatives",
    "PROPERTIES": "numPropsInLaunchPropList launchPropList",
    "POINTS": "numSyncPointsInWaitList pSyncPointWaitList pSyncPoint",
    "LINKS": "numSyncPointsInWaitList pSyncPointWaitList numEventsInWaitList phEventWaitList"
    " pSyncPoint phEvent phCommand",
    "ORDERED": "hQueue pPool size pProperties numEventsInWaitList phEventWaitList ppMem phEvent",
    "RECT": "bufferOrigin hostOrigin region bufferRowPitch bufferSlicePitch hostRowPitch"
    " hostSlicePitch",
    "RECTS": "srcOrigin dstOrigin region srcRowPitch srcSlicePitch dstRowPitch dstSlicePitch",
    "GROUPS": "dynamicSharedMemorySize pGroupCountRet",
}
_RECORDED = """
    CommandBufferAppendUSMMemcpyExp hCommandBuffer pDst pSrc size {0}
    CommandBufferAppendUSMFillExp hCommandBuffer pMemory pPattern patternSize size {0}
    CommandBufferAppendUSMPrefetchExp hCommandBuffer pMemory size flags {0}
    CommandBufferAppendUSMAdviseExp hCommandBuffer pMemory size advice {0}
    CommandBufferAppendMemBufferReadExp hCommandBuffer hBuffer offset size pDst {0}
    CommandBufferAppendMemBufferWriteExp hCommandBuffer hBuffer offset size pSrc {0}
    CommandBufferAppendMemBufferCopyExp hCommandBuffer hSrcMem hDstMem srcOffset dstOffset size {0}
    CommandBufferAppendMemBufferFillExp hCommandBuffer hBuffer pPattern patternSize offset size {0}
"""
# Each series lists what it adds or changes. A name alone is a function that it removes.
_CHANGES = {
    "2025.0": """
    LoaderInit device_flags hLoaderConfig
    AdapterGet NumEntries phAdapters pNumAdapters
    AdapterGetInfo hAdapter INFO
    PlatformGet phAdapters NumAdapters NumEntries phPlatforms pNumPlatforms
    PlatformGetInfo hPlatform INFO
    DeviceGet hPlatform DeviceType NumEntries phDevices pNumDevices
    DeviceGetInfo hDevice INFO
    DevicePartition hDevice pProperties NumDevices phSubDevices pNumDevicesRet
    DeviceGetNativeHandle hDevice phNativeDevice
    ContextCreate DeviceCount phDevices pProperties phContext
    ContextRetain hContext
    ContextRelease hContext
    ContextGetNativeHandle hContext phNativeContext
    USMHostAlloc hContext pUSMDesc pool size ppMem
    USMDeviceAlloc hContext hDevice pUSMDesc pool size ppMem
    USMSharedAlloc hContext hDevice pUSMDesc pool size ppMem
    USMFree hContext pMem
    USMPoolCreate hContext pPoolDesc ppPool
    USMPoolRetain pPool
    USMPoolRelease pPool
    MemBufferCreate hContext flags size pProperties phBuffer
    MemBufferPartition hBuffer flags bufferCreateType pRegion phMem
    MemRetain hMem
    MemRelease hMem
    ProgramCreateWithIL hContext pIL length pProperties phProgram
    ProgramBuild hContext hProgram pOptions
    ProgramRetain hProgram
    ProgramRelease hProgram
    KernelCreate hProgram pKernelName phKernel
    KernelRetain hKernel
    KernelRelease hKernel
    KernelSetArgValue hKernel argIndex argSize pProperties pArgValue
    KernelSetArgPointer hKernel argIndex pProperties pArgValue
    KernelSetArgMemObj hKernel argIndex pProperties hArgValue
    KernelSuggestMaxCooperativeGroupCountExp hKernel localWorkSize GROUPS
    QueueCreate hContext hDevice pProperties phQueue
    QueueRetain hQueue
    QueueRelease hQueue
    QueueFlush hQueue
    QueueFinish hQueue
    QueueGetInfo hQueue INFO
    QueueGetNativeHandle hQueue pDesc phNativeQueue
    QueueCreateWithNativeHandle hNativeQueue hContext hDevice pProperties phQueue
    EventRetain hEvent
    EventRelease hEvent
    EventWait numEvents phEventWaitList
    EventGetInfo hEvent INFO
    EventGetProfilingInfo hEvent INFO
    EventGetNativeHandle hEvent phNativeEvent
    EventCreateWithNativeHandle hNativeEvent hContext pProperties phEvent
    EventSetCallback hEvent execStatus pfnNotify pUserData
    EnqueueEventsWait hQueue EVENTS
    EnqueueEventsWaitWithBarrier hQueue EVENTS
    EnqueueTimestampRecordingExp hQueue blocking EVENTS
    EnqueueUSMFill hQueue pMem patternSize pPattern size EVENTS
    EnqueueUSMMemcpy hQueue blocking pDst pSrc size EVENTS
    EnqueueUSMFill2D hQueue pMem pitch patternSize pPattern width height EVENTS
    EnqueueUSMMemcpy2D hQueue blocking pDst dstPitch pSrc srcPitch width height EVENTS
    EnqueueUSMPrefetch hQueue pMem size flags EVENTS
    EnqueueUSMAdvise hQueue pMem size advice phEvent
    EnqueueMemBufferRead hQueue hBuffer blockingRead offset size pDst EVENTS
    EnqueueMemBufferWrite hQueue hBuffer blockingWrite offset size pSrc EVENTS
    EnqueueMemBufferCopy hQueue hBufferSrc hBufferDst srcOffset dstOffset size EVENTS
    EnqueueMemBufferReadRect hQueue hBuffer blockingRead RECT pDst EVENTS
    EnqueueMemBufferWriteRect hQueue hBuffer blockingWrite RECT pSrc EVENTS
    EnqueueMemBufferCopyRect hQueue hBufferSrc hBufferDst RECTS EVENTS
    EnqueueMemBufferFill hQueue hBuffer pPattern patternSize offset size EVENTS
    EnqueueMemBufferMap hQueue hBuffer blockingMap mapFlags offset size EVENTS ppRetMap
    EnqueueMemUnmap hQueue hMem pMappedPtr EVENTS
    EnqueueKernelLaunch hQueue RANGE EVENTS
    EnqueueCooperativeKernelLaunchExp hQueue RANGE EVENTS
    EnqueueKernelLaunchCustomExp hQueue hKernel workDim pGlobalWorkSize pLocalWorkSize \
        PROPERTIES EVENTS
    CommandBufferCreateExp hContext hDevice pCommandBufferDesc phCommandBuffer
    CommandBufferRetainExp hCommandBuffer
    CommandBufferReleaseExp hCommandBuffer
    CommandBufferFinalizeExp hCommandBuffer
    CommandBufferEnqueueExp hCommandBuffer hQueue EVENTS
    CommandBufferAppendKernelLaunchExp hCommandBuffer RANGE POINTS phCommand
    """
    + _RECORDED.format("POINTS"),
    "2025.1": """
    EnqueueEventsWaitWithBarrierExt hQueue pProperties EVENTS
    EnqueueKernelLaunchCustomExp hQueue RANGE PROPERTIES EVENTS
    KernelSuggestMaxCooperativeGroupCountExp hKernel workDim pLocalWorkSize GROUPS
    CommandBufferAppendKernelLaunchExp hCommandBuffer RANGE ALTERNATIVES LINKS
    """
    + _RECORDED.format("LINKS"),
    "2025.2": """
    KernelSuggestMaxCooperativeGroupCountExp hKernel hDevice workDim pLocalWorkSize GROUPS
    CommandBufferEnqueueExp
    EnqueueCommandBufferExp hQueue hCommandBuffer EVENTS
    EnqueueUSMHostAllocExp ORDERED
    EnqueueUSMDeviceAllocExp ORDERED
    EnqueueUSMSharedAllocExp ORDERED
    EnqueueUSMFreeExp hQueue pPool pMem EVENTS
    USMPoolCreateExp hContext hDevice pPoolDesc pPool
    USMPoolDestroyExp hContext hDevice hPool
    CommandBufferUpdateKernelLaunchExp hCommandBuffer numKernelUpdates pUpdateKernelLaunch
    """,
    "2025.3": """
    PlatformGet hAdapter NumEntries phPlatforms pNumPlatforms
    EnqueueKernelLaunch hQueue RANGE PROPERTIES EVENTS
    EnqueueCooperativeKernelLaunchExp
    EnqueueKernelLaunchCustomExp
    KernelSuggestMaxCooperativeGroupCountExp
    KernelSuggestMaxCooperativeGroupCount hKernel hDevice workDim pLocalWorkSize GROUPS
    """,
    "2026.0": """
    EnqueueKernelLaunch hQueue RANGE launchPropList EVENTS
    EnqueueKernelLaunchWithArgsExp hQueue RANGE numArgs pArgs launchPropList EVENTS
    EnqueueHostTaskExp hQueue pfnHostTask data pProperties EVENTS
    GraphCreateExp hContext phGraph
    GraphDestroyExp hGraph
    GraphIsEmptyExp hGraph pResult
    GraphInstantiateGraphExp hGraph phExecGraph
    GraphExecutableGraphDestroyExp hExecutableGraph
    QueueBeginGraphCaptureExp hQueue
    QueueBeginCaptureIntoGraphExp hQueue hGraph
    QueueEndGraphCaptureExp hQueue phGraph
    QueueIsGraphCaptureEnabledExp hQueue pResult
    EnqueueGraphExp hQueue hGraph EVENTS
    """,
    "2026.1": """
    QueueGetGraphExp hQueue phGraph
    """,
    "2026.2": """
    EnqueueKernelLaunch
    KernelSetArgValue
    KernelSetArgPointer
    KernelSetArgMemObj
    EventCreateExp hContext hDevice pEventDesc phEvent
    CommandBufferAppendKernelLaunchWithArgsExp hCommandBuffer RANGE numArgs pArgs ALTERNATIVES LINKS
    """,
}


def _accumulate() -> dict[str, dict[str, Form]]:
    by_series: dict[str, dict[str, Form]] = {}
    forms: dict[str, Form] = {}
    for series, changes in _CHANGES.items():
        for name, *words in filter(None, map(str.split, changes.splitlines())):
            forms[f"ur{name}"] = tuple(" ".join(_SHORT.get(word, word) for word in words).split())
        by_series[series] = {name: form for name, form in forms.items() if form}
    return by_series


FORMS = _accumulate()
"""The functions of each series, such as `2025.3`."""

GPU = 3
LEVEL_ZERO_BACKEND = 1
ADAPTER_INFO_BACKEND = 0
PLATFORM_INFO_NAME = 1
BY_AFFINITY_DOMAIN = 0x1088
NEXT_PARTITIONABLE = 1 << 5
ARGUMENT_VALUE, ARGUMENT_POINTER, ARGUMENT_BUFFER = range(3)
LAUNCH_COOPERATIVE, LAUNCH_SERIALIZED = 1, 2
TO_DEVICE, TO_HOST = 1, 2


class Structure(NamedTuple):
    """`ur_NAME_t`, which starts with its type and a link. `codes` are those of `struct`."""

    name: str
    stype: int
    members: str
    codes: str

    def __call__(self, *values: int, then: ctypes.Array[ctypes.c_char] | None = None) -> bytes:
        following = 0 if then is None else ctypes.addressof(then)
        return struct.pack(f"IP{self.codes}0P", self.stype, following, *values)


BUFFER = Structure("buffer_properties", 2, "pHost", "P")
REGION = Structure("buffer_region", 3, "origin size", "NN")
QUEUE = Structure("queue_properties", 14, "flags", "I")
QUEUE_INDEX = Structure("queue_index_properties", 15, "computeIndex", "I")
NATIVE_QUEUE = Structure("queue_native_properties", 18, "isNativeHandleOwned", "?")
NATIVE_EVENT = Structure("event_native_properties", 20, "isNativeHandleOwned", "?")
NATIVE_QUEUE_DESC = Structure("queue_native_desc", 25, "pNativeData", "P")
PARTITION = Structure("device_partition_properties", 26, "pProperties PropCount", "PN")
LAUNCH = Structure("kernel_launch_ext_properties", 38, "flags", "I")
CLUSTER = Structure("kernel_launch_cluster_property", 40, "clusterDim", "3I")
GROUP_MEMORY = Structure("kernel_launch_workgroup_property", 41, "workgroup_mem_size", "N")
COMMAND_BUFFER = Structure(
    "exp_command_buffer_desc", 0x1000, "isUpdatable isInOrder enableProfiling", "???"
)
ARGUMENT = Structure("exp_kernel_arg_properties", 0x5000, "type index size value", "IINPI")
POOL = Structure("usm_pool_desc", 10, "flags", "I")
EVENT = Structure("exp_event_desc", 0x8000, "flags", "I")
UPDATE = Structure(
    "exp_command_buffer_update_kernel_launch_desc",
    0x1001,
    "hCommand hNewKernel numNewMemObjArgs numNewPointerArgs numNewValueArgs newWorkDim"
    " pNewMemObjArgList pNewPointerArgList pNewValueArgList"
    " pNewGlobalWorkOffset pNewGlobalWorkSize pNewLocalWorkSize",
    "PPIIIIPPPPPP",
)
NEW_BUFFER = Structure(
    "exp_command_buffer_update_memobj_arg_desc", 0x1002, "argIndex pProperties hNewMemObjArg", "IPP"
)
NEW_POINTER = Structure(
    "exp_command_buffer_update_pointer_arg_desc",
    0x1003,
    "argIndex pProperties pNewPointerArg",
    "IPP",
)
NEW_VALUE = Structure(
    "exp_command_buffer_update_value_arg_desc",
    0x1004,
    "argIndex argSize pProperties pNewValueArg",
    "INPP",
)
DISPENSABLE = {
    "urEventCreateExp": (EVENT,),
    "urCommandBufferUpdateKernelLaunchExp": (UPDATE, NEW_BUFFER, NEW_POINTER, NEW_VALUE),
}
"""Few programs call these, so a build with another layout for one only loses that function."""
STRUCTURES = [value for value in list(globals().values()) if isinstance(value, Structure)]
