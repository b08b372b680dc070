"""Replays a log from its first line to its last."""

import os
from functools import partial

from l0lab.replay.handlers import HANDLERS
from l0lab.replay.lines import LogLines
from l0lab.replay.player import Player
from l0lab.replay.races import soften_doubtful_races
from l0lab.replay.scanner import Scanner
from l0lab.running.child import in_child, needs_a_child
from l0lab.running.result import Run
from l0lab.running.runner import opened
from l0lab.running.setup import Setup
from l0sim import InputError, Location

_MAY_WAIT = ("urEventWait", "urQueueFinish", "urQueueRelease", "urDeviceWait", "urEnqueue")
_HOW_TO_RECORD = (
    "Record a usable log with UR_ENABLE_LAYERS=UR_LAYER_TRACING "
    'UR_LOG_TRACING="level:info;output:file,app.log", or with SYCL_UR_TRACE=2. '
    "The output of UR_L0_DEBUG and UR_L0_LEAKS_DEBUG has no argument values."
)


def replay_log(
    path: str | os.PathLike[str], setup: Setup | None = None, *, rank: int | None = None
) -> Run:
    """Make the calls in a log of UR's tracing layer, and return what the checks found.

    `path` may end in `.gz`, or be `-`. A log that cannot be used raises `InputError`.
    """
    setup = setup or Setup()
    if needs_a_child(setup):
        return in_child(partial(replay_log, path, rank=rank), setup)
    lines = LogLines(os.fspath(path), rank)
    scanner = Scanner(HANDLERS)
    notes: list[str] = []
    with opened(setup, moves_bytes=False) as (machine, ur):
        player = Player(machine, ur, setup.device or "pvc")
        for number, line in lines:
            for call in scanner.scan(line, Location(lines.name, number)):
                player.play(call)
        if not player.replayed_any:
            cause = " It is binary or UTF-16; a log is UTF-8 text." * lines.has_nul
            cause += " `l0sim run` takes a scenario." * lines.name.endswith(".py")
            raise InputError(f"{lines.name} holds no UR call to replay.{cause} {_HOW_TO_RECORD}")
        cut_off = lines.cut_short or scanner.ends_mid_call or not player.saw_the_end
        if cut_off:
            notes.append("The log ends before the program does, so leaks are not judged.")
            if waits := [call for call in scanner.open if call.function.startswith(_MAY_WAIT)]:
                player.finish_open_call(waits[-1], notes)
        elif player.objects.has_stand_ins:
            notes.append("The log lacks the program's start, so leaks are not judged.")
        else:
            ur.finish()
    soften_doubtful_races(machine.findings, player, scanner.overlapped)
    run = Run.of(machine, setup, ur.adapter, player.calls)
    run.not_modelled = dict(sorted(player.not_modelled.items()))
    run.notes = _remarks(player, scanner, ur.adapter) + notes
    return run


def _remarks(player: Player, scanner: Scanner, adapter: str) -> list[str]:
    remarks = []
    if (logged := player.logged_adapter) and logged not in adapter:
        remarks.append(f"The log was recorded on {logged}; --adapter {logged} replays it on that.")
    if assumed := player.objects.assumptions():
        remarks.append(
            "The log uses objects that it does not make, as when it starts mid-run. "
            f"Assumed: {', '.join(assumed)}."
        )
    if scanner.overlapped:
        remarks.append(
            "Calls overlap, as those of several threads do. They were replayed on one thread, "
            "in the order in which they returned."
        )
    return remarks
