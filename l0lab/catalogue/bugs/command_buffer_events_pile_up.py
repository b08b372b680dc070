"""Each command buffer makes new driver events, while those of all earlier ones lie in the cache."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim

_ROUNDS = 100


def record_and_release(sim: Sim, rounds: int, fills: int) -> None:
    ur, memory = sim.ur, sim.usm("device", SIZE)
    for _ in range(rounds):
        commands = ur.command_buffer_create_exp(sim.context, sim.device)
        for _ in range(fills):
            ur.command_buffer_append_usm_fill_exp(commands, memory, b"\x2a", SIZE, sync_point=True)
        ur.command_buffer_finalize_exp(commands)
        ur.command_buffer_release_exp(commands)


def many_small_ones(sim: Sim) -> None:
    record_and_release(sim, _ROUNDS, 4)


def one_large_one(sim: Sim) -> None:
    record_and_release(sim, 1, 4 * _ROUNDS)


ENTRY = Entry(
    name="command-buffer-events-pile-up",
    title="The events of released command buffers are cached and never reused",
    adapter="v1",
    upstream="intel/llvm #23073",
    risk=Risk(Reach.DEFAULT, Harm.GROWTH, "many graphs, each finalized and then destroyed"),
    story="""
        A command buffer's events belong to no queue, and v1 takes such an event for a profiling one
        when it files it in the cache. The next command buffer asks for events without profiling,
        finds none and makes more. They stay until the context ends, whether or not anything ran.
        """,
    cases=(
        Case("100 are recorded and released in turn", many_small_ones, draws="ZE-GROWTH"),
        Case("one has all their commands", one_large_one, twin=True),
    ),
    figures=("zeEventCreate",),
)
