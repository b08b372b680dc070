"""The names of Level Zero's C functions, and their slots in the loader's tables, up to API 1.17."""

from typing import NamedTuple

API_MINOR = 17
SLOTS = 12
"""How many 64-bit argument slots the widest function has."""

# A table's name, then its slots in order. A number is the minor API version that added the slots
# after it: an older loader's table ends before them.
_TABLES = """
Global: Init 10 InitDrivers;
Driver: Get GetApiVersion GetProperties GetIpcProperties GetExtensionProperties
  1 GetExtensionFunctionAddress 6 GetLastErrorDescription 13 RTASFormatCompatibilityCheckExt
  14 GetDefaultContext;
DriverExp: 7 RTASFormatCompatibilityCheckExp;
Device: Get GetSubDevices GetProperties GetComputeProperties GetModuleProperties
  GetCommandQueueGroupProperties GetMemoryProperties GetMemoryAccessProperties GetCacheProperties
  GetImageProperties GetExternalMemoryProperties GetP2PProperties CanAccessPeer GetStatus
  1 GetGlobalTimestamps 2 ReserveCacheExt SetCacheAdviceExt 3 PciGetPropertiesExt 7 GetRootDevice
  12 ImportExternalSemaphoreExt ReleaseExternalSemaphoreExt 13 GetVectorWidthPropertiesExt
  14 Synchronize 15 GetAggregatedCopyOffloadIncrementValue 16 GetRuntimeRequirements
  GetRuntimeRequirementsKey ValidateRuntimeRequirements 17 GetCounterBasedEventMaxValue;
DeviceExp: 4 GetFabricVertexExp;
Context: Create Destroy GetStatus SystemBarrier MakeMemoryResident EvictMemory MakeImageResident
  EvictImage 1 CreateEx;
CommandQueue: Create Destroy ExecuteCommandLists Synchronize 9 GetOrdinal GetIndex
  17 GetFlags GetMode GetPriority;
CommandList: Create CreateImmediate Destroy Close Reset AppendWriteGlobalTimestamp AppendBarrier
  AppendMemoryRangesBarrier AppendMemoryCopy AppendMemoryFill AppendMemoryCopyRegion
  AppendMemoryCopyFromContext AppendImageCopy AppendImageCopyRegion AppendImageCopyToMemory
  AppendImageCopyFromMemory AppendMemoryPrefetch AppendMemAdvise AppendSignalEvent
  AppendWaitOnEvents AppendEventReset AppendQueryKernelTimestamps AppendLaunchKernel
  AppendLaunchCooperativeKernel AppendLaunchKernelIndirect AppendLaunchMultipleKernelsIndirect
  3 AppendImageCopyToMemoryExt AppendImageCopyFromMemoryExt 6 HostSynchronize
  9 GetDeviceHandle GetContextHandle GetOrdinal ImmediateGetIndex IsImmediate
  12 AppendSignalExternalSemaphoreExt AppendWaitExternalSemaphoreExt
  14 AppendLaunchKernelWithParameters AppendLaunchKernelWithArguments
  16 AppendMemoryCopyWithParameters AppendMemoryFillWithParameters
  ImmediateAppendCommandListsWithParameters
  17 GetFlags ImmediateGetFlags ImmediateGetMode ImmediateGetPriority BeginGraphCaptureExt
  BeginCaptureIntoGraphExt IsGraphCaptureEnabledExt EndGraphCaptureExt GetGraphExt AppendGraphExt
  AppendHostFunction;
CommandListExp: 9 CreateCloneExp ImmediateAppendCommandListsExp GetNextCommandIdExp
  UpdateMutableCommandsExp UpdateMutableCommandSignalEventExp UpdateMutableCommandWaitEventsExp
  10 GetNextCommandIdWithKernelsExp UpdateMutableCommandKernelsExp 17 IsMutableExp;
Mem: AllocShared AllocDevice AllocHost Free GetAllocProperties GetAddressRange GetIpcHandle
  OpenIpcHandle CloseIpcHandle 3 FreeExt 6 PutIpcHandle 9 GetPitchFor2dImage
  15 GetIpcHandleWithProperties;
MemExp: 6 GetIpcHandleFromFileDescriptorExp GetFileDescriptorFromIpcHandleExp
  7 SetAtomicAccessAttributeExp GetAtomicAccessAttributeExp;
Fence: Create Destroy HostSynchronize QueryStatus Reset;
EventPool: Create Destroy GetIpcHandle OpenIpcHandle CloseIpcHandle 6 PutIpcHandle
  9 GetContextHandle GetFlags;
Event: Create Destroy HostSignal HostSynchronize QueryStatus HostReset QueryKernelTimestamp
  6 QueryKernelTimestampsExt 9 GetEventPool GetSignalScope GetWaitScope
  15 CounterBasedCreate CounterBasedGetIpcHandle CounterBasedOpenIpcHandle
  CounterBasedCloseIpcHandle CounterBasedGetDeviceAddress 17 GetCounterBasedFlags;
EventExp: 2 QueryTimestampsExp;
Module: Create Destroy DynamicLink GetNativeBinary GetGlobalPointer GetKernelNames GetProperties
  GetFunctionPointer 3 InspectLinkageExt;
ModuleBuildLog: Destroy GetString;
Kernel: Create Destroy SetCacheConfig SetGroupSize SuggestGroupSize
  SuggestMaxCooperativeGroupCount SetArgumentValue SetIndirectAccess GetIndirectAccess
  GetSourceAttributes GetProperties GetName;
KernelExp: 1 SetGlobalOffsetExp 2 SchedulingHintExp 11 GetBinaryExp 14 GetAllocationPropertiesExp;
Graph: 17 CreateExt GetPrimaryCommandListExt SetDestructionCallbackExt InstantiateExt IsEmptyExt
  DumpContentsExt DestroyExt;
ExecutableGraph: 17 GetSourceGraphExt DestroyExt;
Image: GetProperties Create Destroy 3 GetAllocPropertiesExt 5 ViewCreateExt;
ImageExp: 2 GetMemoryPropertiesExp ViewCreateExp 9 GetDeviceOffsetExp;
Sampler: Create Destroy;
PhysicalMem: Create Destroy 15 GetProperties;
VirtualMem: Reserve Free QueryPageSize Map Unmap SetAccessAttribute GetAccessAttribute;
FabricVertexExp: 4 GetExp GetSubVerticesExp GetPropertiesExp GetDeviceExp;
FabricEdgeExp: 4 GetExp GetVerticesExp GetPropertiesExp;
RTASBuilder: 13 CreateExt GetBuildPropertiesExt BuildExt CommandListAppendCopyExt DestroyExt;
RTASBuilderExp: 7 CreateExp GetBuildPropertiesExp BuildExp DestroyExp;
RTASParallelOperation: 13 CreateExt GetPropertiesExt JoinExt DestroyExt;
RTASParallelOperationExp: 7 CreateExp GetPropertiesExp JoinExp DestroyExp
"""

_MANAGEMENT_TABLES = """
Global: 5 Init;
Driver: EventListen 1 EventListenEx 5 Get 8 GetExtensionProperties GetExtensionFunctionAddress;
DriverExp: 9 GetDeviceByUuidExp;
Device: GetProperties GetState Reset ProcessesGetState PciGetProperties PciGetState PciGetBars
  PciGetStats EnumDiagnosticTestSuites EnumEngineGroups EventRegister EnumFabricPorts EnumFans
  EnumFirmwares EnumFrequencyDomains EnumLeds EnumMemoryModules EnumPerformanceFactorDomains
  EnumPowerDomains GetCardPowerDomain EnumPsus EnumRasErrorSets EnumSchedulers EnumStandbyDomains
  EnumTemperatureSensors 4 EccAvailable EccConfigurable GetEccState SetEccState 5 Get;
Memory: GetProperties GetState GetBandwidth
"""

# The other tables of system management, tools and tracing. A loader may insist on them.
_EMPTY_TABLES = {
    "zes": """DeviceExp Overclock Scheduler PerformanceFactor Power Frequency Engine Standby
        Firmware FirmwareExp FabricPort Temperature Psu Fan Led Ras RasExp Diagnostics
        VFManagement VFManagementExp""",
    "zet": """MetricProgrammableExp MetricTracerExp MetricDecoderExp Device DeviceExp Context
        CommandList CommandListExp Module Kernel Metric MetricExp MetricGroup MetricGroupExp
        MetricStreamer MetricQueryPool MetricQuery TracerExp Debug""",
    "zer": "Global",
    "zel": "TracerApi",
}

# Functions in no table that we fill: Intel's extensions, and the management calls that UR links.
_BY_NAME_ONLY = """
zeIntelGetDriverVersionString zexCounterBasedEventCreate2 zesFanGetConfig zesFanGetState
zesFrequencyGetProperties zesFrequencyGetState zesPowerGetProperties
"""


class Slot(NamedTuple):
    function: str
    since_minor: int


def _read_tables(api: str, listing: str) -> dict[str, list[Slot]]:
    tables: dict[str, list[Slot]] = {}
    for text in listing.split(";"):
        table, *words = text.replace(":", "").split()
        prefix = api + table.removesuffix("Exp").removeprefix("Global")
        slots = tables[f"{api}Get{table}ProcAddrTable"] = []
        minor = 0
        for word in words:
            if word.isdigit():
                minor = int(word)
            else:
                slots.append(Slot(prefix + word, minor))
    return tables


TABLES = _read_tables("ze", _TABLES) | _read_tables("zes", _MANAGEMENT_TABLES)
TABLES |= {
    f"{api}Get{table}ProcAddrTable": []
    for api, names in _EMPTY_TABLES.items()
    for table in names.split()
}
"""The slots that each getter fills."""

FUNCTIONS = (
    *(slot.function for slots in TABLES.values() for slot in slots),
    *_BY_NAME_ONLY.split(),
)
"""The shim and the dispatcher know a function by its position here."""
