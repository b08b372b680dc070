"""The OpenCL C that l0sim compiles: what a card has and the CPU can run, so no images."""

VERSIONS = ("1.0.0", "1.1.0", "1.2.0", "3.0.0")
_KHRONOS = """byte_addressable_store fp16 fp64 global_int32_base_atomics
    global_int32_extended_atomics local_int32_base_atomics local_int32_extended_atomics
    int64_base_atomics int64_extended_atomics subgroups"""
_INTEL = "required_subgroup_size subgroups subgroups_char subgroups_short subgroups_long"
_FEATURES = """atomic_order_acq_rel atomic_order_seq_cst atomic_scope_all_devices
    atomic_scope_device fp64 generic_address_space int64 program_scope_global_variables subgroups
    work_group_collective_functions"""

EXTENSIONS = (
    *(f"cl_khr_{name}" for name in _KHRONOS.split()),
    *(f"cl_intel_{name}" for name in _INTEL.split()),
)
FEATURES = tuple(f"__opencl_c_{name}" for name in _FEATURES.split())

COMPILER_OPTIONS = " ".join(
    (
        "-emit-spirv -spirv-ext=-all,+SPV_INTEL_subgroups",
        "-cl-ext=" + ",".join(f"+{name}" for name in EXTENSIONS + FEATURES),
        *(f"-D{name}=1" for name in FEATURES),
    )
)
