"""A command buffer that holds the last reference to its context destroys that too soon."""

from l0lab.catalogue.entry import READ_AND_SEEN, Case, Entry
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def release_both(sim: Sim, context_first: bool) -> None:
    ur = sim.ur
    context = ur.context_create([sim.device])
    commands = ur.command_buffer_create_exp(context, sim.device)
    if context_first:
        ur.context_release(context)
    ur.command_buffer_release_exp(commands)
    if not context_first:
        ur.context_release(context)


def context_first(sim: Sim) -> None:
    release_both(sim, True)


def command_buffer_first(sim: Sim) -> None:
    release_both(sim, False)


ENTRY = Entry(
    name="command-buffer-drops-context-first",
    title="A command buffer releases its context before its own lists",
    adapter="v1",
    upstream=READ_AND_SEEN,
    risk=Risk(Reach.DIRECT, Harm.CRASH, "a command buffer that holds its context's last reference"),
    story="""
        A command buffer retains its context, so a program may release the two in either order. But
        its end begins with that release. If it was the last, the context is destroyed with the
        command buffer's lists and events in it, and those events then go to the freed context's
        cache.
        """,
    cases=(
        Case("the context is released first", context_first, draws="ZE-CONTEXT-CHILDREN"),
        Case("the command buffer is", command_buffer_first, twin=True),
    ),
)
