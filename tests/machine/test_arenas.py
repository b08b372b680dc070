"""The memory file that holds USM: where it may lie, how much is mapped, and who closes it."""

import os
from pathlib import Path

import pytest

from l0sim.device.arena import NARROW, WIDE, Arena

START, PAGE, MIB, GIB = 2**40, 2**16, 2**20, 2**30


def mappings_of(arena):
    """Return the size of each mapping of its file, as the kernel lists them."""
    status = os.fstat(arena.file)
    device = f"{os.major(status.st_dev):02x}:{os.minor(status.st_dev):02x}"
    rows = [line.split() for line in Path("/proc/self/maps").read_text().splitlines()]
    spans = [row[0].split("-") for row in rows if row[3:5] == [device, str(status.st_ino)]]
    return sorted(int(end, 16) - int(start, 16) for start, end in spans)


@pytest.mark.parametrize(("room", "ceiling"), [(WIDE, 0x5555_5555_4000), (NARROW, 512 * GIB)])
def test_the_tries_do_not_overlap_and_are_as_many_as_fit_under_the_ceiling(room, ceiling):
    """The ceilings are where Linux loads a program, and where ThreadSanitizer's shadow begins."""
    size = room.host_bytes + room.device_bytes
    last_end = room.first_address + (room.tries - 1) * room.step + size
    assert size <= room.step
    assert last_end <= ceiling
    assert ceiling < last_end + room.step or room is WIDE
    assert all(each > 0 and each % (64 * GIB) == 0 for each in room[:4])


def test_it_makes_one_file_of_its_whole_size():
    arena = Arena(START, GIB)
    file = arena.file
    assert (arena.file, os.fstat(file).st_size, mappings_of(arena)) == (file, GIB, [])
    assert os.readlink(f"/proc/self/fd/{file}") == "/memfd:usm (deleted)"


@pytest.mark.parametrize("given", [False, True])
def test_its_file_is_closed_with_it(given):
    arena = Arena(START, GIB, own := os.memfd_create("test") if given else None)
    file = arena.file
    assert (file == own, os.fstat(file).st_size) == (given, 0 if given else GIB)
    del arena
    with pytest.raises(OSError, match="Bad file descriptor"):
        os.fstat(file)


def test_a_backing_is_the_part_of_the_file_at_its_address():
    arena = Arena(START, GIB)
    backing = arena.backing(START + PAGE, 4)
    backing.store(1, b"abc")
    assert (backing.file, backing.offset) == (arena.file, PAGE)
    assert backing.view(0, 9).tobytes() == os.pread(arena.file, 4, PAGE) == b"\0abc"


@pytest.mark.parametrize(
    ("size", "end", "mapped"), [(1024, 2, 64), (1024, 40, 80), (50, 40, 50), (8, 2, 8)]
)
def test_it_maps_twice_what_is_in_use_but_at_least_64_mib_and_at_most_all(size, end, mapped):
    arena = Arena(START, size * MIB)
    arena.backing(START + MIB, (end - 1) * MIB)
    assert mappings_of(arena) == [mapped * MIB]


def test_the_mapping_grows_only_when_it_must_and_earlier_backings_stay_valid():
    arena = Arena(START, GIB)
    first = arena.backing(START, 2)
    arena.backing(START + 63 * MIB, MIB)
    assert mappings_of(arena) == [64 * MIB]
    arena.backing(START + 64 * MIB, MIB)
    assert mappings_of(arena) == [64 * MIB, 130 * MIB]
    first.store(0, b"ab")
    assert arena.backing(START, 2).view(0, 2).tobytes() == b"ab"


@pytest.mark.parametrize("sharers", [0, 1, 2])
def test_shared_bytes_stay_until_the_last_holder_releases_them(sharers):
    backing = Arena(START, MIB).backing(START, PAGE)
    backing.store(0, b"ab")
    for holder in [backing, *(backing.share() for _ in range(sharers))]:
        assert holder.view(0, 2).tobytes() == b"ab"
        holder.release()
    assert backing.view(0, 2).tobytes() == bytes(2)
