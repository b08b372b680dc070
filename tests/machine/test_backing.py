"""Memory that another process maps."""

import mmap
import subprocess
import sys

from ze_rig import SIZE, Rig

from l0sim.device.backing import FileBacking

CHILD = """
import mmap, sys
memory = mmap.mmap(int(sys.argv[1]), 64, offset=int(sys.argv[2]))
memory[:] = bytes(byte + 1 for byte in memory[:])
"""


def test_another_process_works_on_the_bytes_that_commands_move(tmp_path):
    rig, page = Rig(), mmap.ALLOCATIONGRANULARITY
    commands, memory, result = rig.immediate(), rig.device_buffer(), rig.buffer()
    rig.fill(commands, memory, 4)
    rig.ze.command_list_host_synchronize(commands)
    with open(tmp_path / "memory", "w+b") as file:
        file.truncate(2 * page)
        backing = FileBacking(file.fileno(), mmap.mmap(file.fileno(), 0), page, SIZE)
        memory.allocation.move_to(backing)
        command = [sys.executable, "-S", "-c", CHILD, str(backing.file), str(backing.offset)]
        subprocess.run(command, pass_fds=[backing.file], check=True)
    rig.copy(commands, result, memory)
    rig.ze.command_list_host_synchronize(commands)
    assert (rig.value(result), rig.findings) == (5, [])
