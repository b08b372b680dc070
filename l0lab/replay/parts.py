"""Replays one part of a log on one adapter."""

from functools import partial
from typing import NamedTuple

from attrs import evolve

from adapter.assembly import ADAPTERS
from l0lab.replay.player import Player
from l0lab.replay.processes import Part
from l0lab.replay.races import RaceDoubts
from l0lab.replay.reading import RECIPE
from l0lab.replay.traits import may_wait
from l0lab.results.coverage import Omission
from l0lab.results.run import Run
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.child import in_child, needs_a_child
from l0lab.running.rig import Rig
from l0lab.running.setup import Setup
from l0sim import LoggedRun


class Replayed(NamedTuple):
    run: Run
    lacks_state: bool = False
    """Whether the adapter started afresh where the program's had a past."""
    reached_the_end: bool = False


def replay_part(part: Part, setup: Setup) -> Replayed:
    if needs_a_child(setup):
        result = in_child(partial(replay_part, part), setup)
        return Replayed(result) if isinstance(result, Run) else result
    rig = Rig(evolve(setup, moves_bytes=False))
    machine, ur = rig.machine, rig.open_adapter()
    signs, race_doubts = part.process.signs, RaceDoubts(part, machine.findings)
    machine.doubt_races(race_doubts)
    machine.arbiter.reads_a_sycl_log = signs.under_sycl
    log = LoggedRun("adapter" if signs.has_start else "unknown", race_doubts)
    machine.blocks.read_log(log, signs.under_sycl)
    player: Player | None = None
    notes: list[str] = []
    doubts: list[str] = []
    reached_the_end = False
    with rig.running():
        player = Player(machine, ur, setup.device_name, part)
        for call in part:
            player.play(call)
        reached_the_end = True
        sees_all = not player.objects.lacks_state
        if part.cut_short or not player.saw_the_end:
            if part.gap is None:
                doubts.append("The log ends before the program does, so leaks are not judged.")
            if waits := [call for call in part.open if may_wait(call.function)]:
                player.finish_open_call(waits[-1], notes, sees_all)
        elif sees_all:
            ur.finish(signs.under_sycl)

    # Only the start of a log tells whether a SYCL runtime made its calls.
    may_be_sycl = signs.under_sycl or not signs.has_start
    run = rig.result(ur.adapter, player.calls if player else {}, may_be_sycl)
    run.coverage.withdraw(Omission.BYTES)
    run.coverage.omit(Omission.UNLOGGED_ACCESSES)
    run.coverage.omit(Omission.UNLOGGED_SETUP)
    if player is None:
        return Replayed(run)
    run.not_modelled = dict(sorted(player.not_modelled.items()))
    run.could_not_judge(*_what_is_missing(player, part), *doubts)
    run.notes += _remarks(part, run) + notes
    if ur.adapter in ADAPTERS:
        run.coverage.omit(Omission.BUGS_OF_RELEASES, ur.adapter)
    rig.write_timeline(run)
    return Replayed(run, player.objects.lacks_queues, reached_the_end)


def _what_is_missing(player: Player, part: Part) -> list[str]:
    missing = []
    assumed = ", ".join(player.objects.assumptions())
    if part.gap and not player.saw_the_end:
        missing.append(
            f"The log has a gap at {part.gap}. What follows it is replayed as a log of its own, "
            "and leaks are not judged."
        )
    if part.follows_a_gap:
        missing.append(
            f"Assumed after the gap, from line {part.first_line}: {assumed or 'nothing'}."
        )
    elif player.objects.lacks_state:
        missing.append(
            "The log lacks the program's start, so the adapter's state is unknown, and leaks are "
            f"not judged. Assumed: {assumed}. Record the whole run with {RECIPE}"
        )
    elif assumed:
        missing.append(f"The log uses objects that it does not make. Assumed: {assumed}.")
    if player.unmade:
        calls = ", ".join(f"{function} ({where})" for function, where in player.unmade.items())
        missing.append(f"The replay could not make these calls as the program did: {calls}.")
    return missing


def _remarks(part: Part, run: Run) -> list[str]:
    remarks = []
    other = {"v1": "v2", "v2": "v1"}.get(logged := part.process.signs.adapter or "")
    if other and other == plain_adapter(run.adapter):
        remarks.append(f"The log was recorded on {logged}; --adapter {logged} replays it on that.")
    if part.overlapped:
        remarks.append(
            "Calls overlap, as those of several threads do. They were replayed on one thread, "
            "in the order in which they returned."
        )
        run.coverage.omit(Omission.THREADS_IN_THE_ADAPTER)
    return remarks
