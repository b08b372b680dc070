"""A grid finds what shares a byte, passes over what is merely near, and is left empty."""

import random

import pytest

from l0sim.device.grids import Area, Grid
from l0sim.device.memory import Access, Allocation, MemoryType, Pointer

MEMORY = Pointer(Allocation("memory", MemoryType.DEVICE, 2**30))


def solid(start, end):
    return Area(start, end, 0, 0, True, False)


def rows(start, pitch, width, height):
    return Area.of(Access.of_rows(MEMORY + start, pitch, width, height, True))


def bytes_of(area):
    spans = area.rows() if area.pitch else [(area.start, area.end)]
    return {byte for span in spans for byte in range(*span)}


def grid_of(*areas):
    grid = Grid()
    for area in areas:
        grid.add(area)
    return grid


def test_rows_with_no_gap_are_one_range():
    assert Area.of(Access(MEMORY + 3, 8, False, 4, 4, True)) == (3, 11, 0, 0, False, True)
    area = rows(3, 5, 4, 3)
    assert (area, area.height) == ((3, 17, 5, 4, True, False), 3)
    assert [*area.rows()] == [(3, 7), (8, 12), (13, 17)]


def test_among_plain_ranges_it_finds_exactly_those_that_meet():
    every = [solid(start, end) for end in range(13) for start in range(end)]
    rng = random.Random(0)
    for count in (1, 2, 5, 20, len(every)):
        grid = grid_of(*(filed := rng.sample(every, count)))
        for area in every:
            expected = [each for each in filed if bytes_of(each) & bytes_of(area)]
            assert sorted(grid.near(area)) == sorted(expected)


@pytest.mark.parametrize("pitch", [1, 2, 3])
def test_a_column_of_a_matrix_meets_no_other_column(pitch):
    grid = grid_of(*(columns := [rows(2 * n, 16, 2, 30) for n in range(8)]))
    for n, column in enumerate(columns):
        assert [*grid.near(rows(2 * n, 16 * pitch, 2, 10))] == [column]
        assert [*grid.near(solid(32 + 2 * n, 34 + 2 * n))] == [column]


def test_rows_at_half_the_pitch_meet_two_columns():
    grid = grid_of(*(columns := [rows(2 * n, 16, 2, 30) for n in range(8)]))
    assert sorted(grid.near(rows(2, 8, 2, 20))) == [columns[1], columns[5]]


def test_a_column_that_ends_where_a_range_starts_is_not_near_it():
    grid = grid_of(column := rows(64, 8, 2, 3))
    assert [*grid.near(solid(82, 99)), *grid.near(solid(40, 64))] == []
    assert [*grid.near(solid(81, 99)), *grid.near(solid(40, 65))] == [column, column]


def test_a_few_rows_pass_over_the_many_ranges_between_them():
    grid = grid_of(*(ranges := [solid(n, n + 1) for n in range(20)]))
    assert sorted(grid.near(rows(1, 8, 1, 3))) == ranges[1::8]


@pytest.mark.parametrize("seed", range(4))
def test_what_is_removed_is_never_found_and_the_last_removal_empties_it(seed):
    rng = random.Random(seed)

    def some_area():
        start, width = rng.randrange(60), rng.randint(1, 4)
        if rng.random() < 0.2:
            return solid(start, start + width**2)
        return rows(start, rng.randint(5, 14), width, rng.randint(2, 6))

    filed = {area: bytes_of(area) for area in (some_area() for _ in range(60))}
    grid = grid_of(*filed)
    for gone in rng.sample([*filed], len(filed)):
        assert grid
        for area in (gone, some_area()):
            own, found = bytes_of(area), [*grid.near(area)]
            assert len(found) == len(set(found))
            assert {each for each in filed if filed[each] & own} <= set(found) <= set(filed)
            assert all(each.start < area.end and area.start < each.end for each in found)
        grid.remove(gone)
        del filed[gone]
    assert not grid
