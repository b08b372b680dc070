"""The C structures that the C driver reads or fills by hand."""

from l0sim.spec.structures import Layout

DRIVER_TYPE = Layout(0x20021, "flags:I")
DRIVER = Layout(0x1, "uuid:16s version:I")
EXTENSION = Layout(None, "name:256s version:I")
DEVICE = Layout(
    0x3,
    """type:I vendor:I id:I flags:I sub_device:I clock_mhz:I max_alloc:Q contexts:I priority:I
    threads_per_eu:I simd:I eus_per_subslice:I subslices:I slices:I timer:Q timestamp_bits:I
    kernel_timestamp_bits:I uuid:16s name:256s""",
)
DEVICE_WITH_TIMER_IN_HZ = 0x20006
"""The type that asks for `DEVICE` as API 1.2 defines it."""
IP_VERSION = Layout(0x1000F, "version:I")
EU_COUNT = Layout(0x10005, "count:I")
COMPUTE = Layout(
    0x4,
    """group_size:I size_x:I size_y:I size_z:I count_x:I count_y:I count_z:I local_memory:I
    sub_group_sizes:I narrow:I wide:I rest:24s""",
)
DEVICE_MODULE = Layout(
    0x5, "spirv:I flags:I fp16:I fp32:I fp64:I argument_bytes:I printf_bytes:I uuid:16s"
)
QUEUE_GROUP = Layout(0x6, "flags:I max_pattern:Q queues:I")
MEMORY = Layout(0x7, "flags:I clock_mhz:I bus_width:I size:Q name:256s")
MEMORY_ACCESS = Layout(0x8, "host:I device:I shared:I cross_device:I system:I")
CACHE = Layout(0x9, "flags:I size:Q")
IMAGE = Layout(0xA, "d1:I d2:I d3:I buffer:Q slices:I samplers:I reads:I writes:I")
PEER = Layout(0xB, "flags:I")
PCI = Layout(0x10008, "domain:I bus:I device:I function:I generation:i width:i bandwidth:q")

MUTABILITY = Layout(0x20015, "of_lists:I of_commands:I")
EXTERNAL_MEMORY = Layout(0xC, "imports:I exports:I image_imports:I image_exports:I")
TIMESTAMP_KINDS = Layout(0x10011, "flags:I")
GRAPH_KINDS = Layout(0x20047, "flags:I"), Layout(0x30029, "flags:I")
"""Of the extension, and of its experimental form."""
IPC = Layout(0x2, "flags:I")

MANAGED_DEVICE = Layout(
    None,
    """sub_devices:I serial:64s board:64s brand:64s model:64s vendor:64s driver:64s""",
)
"""What follows the header and a whole `DEVICE`."""
MANAGED_UUID = Layout(0x2D, "uuid:16s type:I flags:I")
MEMORY_MODULE = Layout(
    0xB, "type:I on_sub_device:B sub_device:I location:I size:Q bus_width:i channels:i"
)
MEMORY_STATE = Layout(0x1E, "health:I free:Q size:Q")

TIMESTAMP_BUFFERS = Layout(0x10012, "ticks:P host_ns:P")

ALLOCATION = Layout(0x17, "type:I id:Q page_size:Q")
PHYSICAL_DESC = Layout(0x20, "flags:I size:Q")
IMPORT_FD = Layout(0x19, "flags:I fd:I")
EXPORT_FD = Layout(0x1A, "flags:I fd:I")
PHYSICAL = Layout(0x20040, "id:Q size:Q")
REGION = Layout(None, "x:I y:I z:I width:I height:I depth:I")

MODULE_DESC = Layout(0x1B, "format:I size:Q code:P options:P constants:P")
PROGRAM_DESC = Layout(0x20002, "modules:I sizes:P codes:P options:P constants:P")
CONSTANTS = Layout(None, "number:I ids:P values:P")
MODULE = Layout(0x1C, "flags:I")
KERNEL_DESC = Layout(0x1D, "flags:I name:P")
KERNEL = Layout(
    0x1E,
    """arguments:I size_x:I size_y:I size_z:I sub_groups:I sub_group_size:I max_sub_group_size:I
    max_sub_groups:I local_memory:I private_memory:I spill_memory:I uuid:32s""",
)
PREFERRED_GROUP_SIZE = Layout(0x21, "multiple:I")
MAX_GROUP_SIZE = Layout(0x10013, "size:I")

ARGUMENT_CHANGE = Layout(0x20019, "command:Q position:I size:Q value:P")
GROUPS_CHANGE = Layout(0x2001A, "command:Q groups:P")
GROUP_SIZE_CHANGE = Layout(0x2001B, "command:Q x:I y:I z:I")
OFFSET_CHANGE = Layout(0x2001C, "command:Q x:I y:I z:I")
