"""A schedule is said to repeat a run exactly when it does."""

from l0sim import Machine, Transcript, Transcripts

KINDS = "random", "pct"


def choices_under(schedule, fills=2):
    machine = Machine(schedule=schedule)
    transcript, ze = Transcript(machine.scheduler.schedule), machine.ze
    context = ze.context_create()

    def work():
        target = ze.command_list_create_immediate(context, ze.devices[0])
        for _ in range(fills):
            ze.command_list_append_memory_fill(target, ze.mem_alloc_host(context, 8), b"*", 8)
        ze.command_list_host_synchronize(target)

    thread = machine.host.spawn(work)
    work()
    machine.host.join(thread)
    return transcript, bytes(machine.scheduler.schedule.choices)


def test_what_is_foretold_comes_true_and_each_repeat_is_foretold():
    transcripts, made = Transcripts(), []
    for name in (
        f"{kind}:{seed}" + ":20" * (kind == "pct") for seed in range(60) for kind in KINDS
    ):
        foretold = transcripts.outcome_of(name)
        transcript, choices = choices_under(name)
        assert foretold == (choices if choices in made else None)
        transcripts.add(transcript, choices)
        made.append(choices)
    assert 60 < len(set(made)) < 110


def test_nothing_is_foretold_of_a_program_that_has_gone_two_ways():
    transcripts = Transcripts()
    transcripts.add(*choices_under("pct:1"))
    assert transcripts.outcome_of("pct:1") is not None
    transcripts.add(*choices_under("pct:1", fills=3))
    assert transcripts.outcome_of("pct:1") is None
