"""A command buffer reads old bytes of a buffer that another device has written."""

from l0lab.catalogue.buffers import new_buffer, queue_on_each, write
from l0lab.catalogue.entry import READ_AND_SEEN, Case, Entry
from l0lab.catalogue.idioms import SIZE, TWO_DEVICES, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def record_write_run(sim: Sim, writer: int) -> None:
    ur, queues, to = sim.ur, queue_on_each(sim), sim.usm("host", SIZE)
    with new_buffer(sim) as buffer:
        commands = ur.command_buffer_create_exp(sim.context, sim.device)
        ur.command_buffer_append_mem_buffer_read_exp(commands, buffer, 0, SIZE, to)
        ur.command_buffer_finalize_exp(commands)
        settle(sim, write(sim, queues[writer], buffer, b"a"))
        settle(sim, ur.enqueue_command_buffer_exp(queues[0], commands, event=True))
        sim.expect(sim.host.read(to, SIZE), b"a" * SIZE, "what the command buffer read")
        ur.queue_finish(queues[0])
        ur.command_buffer_release_exp(commands)


def on_another_device(sim: Sim) -> None:
    record_write_run(sim, 1)


def on_the_same_device(sim: Sim) -> None:
    record_write_run(sim, 0)


ENTRY = Entry(
    name="command-buffer-uses-stale-buffer",
    title="A command buffer reads old bytes of a buffer that another device has written",
    adapter="v1",
    upstream=READ_AND_SEEN,
    risk=Risk(Reach.DEFAULT, Harm.DATA, "a graph with a buffer that another device writes later"),
    story="""
        A buffer is brought to a command buffer's device when a command on it is recorded. Nothing
        does so again when the command buffer is enqueued, so it runs on the copy from then. v2 has
        one copy only, which hides the same omission.
        """,
    cases=(
        Case(
            "another device writes after the recording",
            on_another_device,
            TWO_DEVICES,
            draws="SCENARIO-EXPECTATION",
        ),
        Case("the same one does", on_the_same_device, TWO_DEVICES, twin=True),
    ),
)
