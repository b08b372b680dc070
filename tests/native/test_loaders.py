"""The handles that a program gets of the C driver, and the tables that a loader gets."""

import subprocess
import sys
from pathlib import Path

import pytest
from c_rig import built

LISTS, KERNELS = "zeGetCommandListExpProcAddrTable", "zeGetKernelExpProcAddrTable"
ASK = """
import ctypes, sys
from l0sim.native import alternative_driver
from l0sim.spec.interface import FUNCTIONS
loader, release, minor, getter = sys.argv[1:]
(ctypes.c_int * 3).in_dll(ctypes.CDLL(loader), "release")[:] = [*map(int, release.split("."))]
shim, table = ctypes.CDLL(str(alternative_driver())), (ctypes.c_void_p * 64)()
shim[getter](1 << 16 | int(minor), table)
entries = list((ctypes.c_void_p * len(FUNCTIONS)).in_dll(shim, "l0sim_entries"))
print(*(FUNCTIONS[entries.index(address)] for address in table if address))
"""


def test_a_program_sees_a_driver_for_each_family_and_integrated_ones_last(execute):
    run = execute("--device", "lnl,dg2,pvc,bmg,pvc", built("drivers.c"))
    assert run.out.splitlines() == [" e20b", " 0bda 0bda", " 5693", " 64a0 integrated"]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    loader = tmp_path_factory.mktemp("loader") / "libze_loader.so.1"
    source, flags = Path(__file__).with_name("mock_loader.c"), ("-shared", "-fPIC")
    subprocess.run(["cc", *flags, f"-Wl,-soname,{loader.name}", source, "-o", loader], check=True)

    def filled(release, minor, getter):
        command = [sys.executable, "-c", ASK, loader, release, str(minor), getter]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    return filled


@pytest.mark.parametrize(
    ("release", "minor", "getter", "count", "second"),
    [
        ("1.18.5", 11, KERNELS, 2, "zeKernelSchedulingHintExp"),
        ("1.19.0", 11, KERNELS, 3, "zeKernelSchedulingHintExp"),
        ("1.18.2", 11, LISTS, 8, "zeCommandListUpdateMutableCommandsExp"),
        ("1.18.3", 11, LISTS, 8, "zeCommandListGetNextCommandIdExp"),
        ("1.18.4", 11, LISTS, 8, "zeCommandListImmediateAppendCommandListsExp"),
        ("1.16.0", 8, LISTS, 6, "zeCommandListImmediateAppendCommandListsExp"),
        ("1.5.4", 2, "zesGetDeviceProcAddrTable", 24, "zesDeviceGetState"),
    ],
)
def test_a_loader_gets_the_table_of_its_own_release(filled, release, minor, getter, count, second):
    table = filled(release, minor, getter)
    assert (len(table), table[1]) == (count, second)
