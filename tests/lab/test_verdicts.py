"""A scenario is called clean only if it ran and was checked, and a valid one draws nothing."""

import threading

import pytest
from cli_rig import EXAMPLE, l0sim, report

from l0lab import Setup, run_scenario
from l0sim import InputError, KernelCode


def rules_of(scenario, **setup):
    return [finding.rule for finding in run_scenario(scenario, Setup(**setup)).findings]


def test_a_report_says_what_was_checked_and_what_was_not():
    status, run = report("run", EXAMPLE, "--require-verdict")
    assert (status, run["verdict"], run["not_checked"]) == (0, "clean", ["other schedules"])
    assert {"races", "leaks", "UR's promises"} <= set(run["checked"])
    assert "not checked: other schedules" in l0sim("run", EXAMPLE).stdout


def test_threads_are_said_to_have_run_under_one_schedule():
    run = run_scenario(lambda sim: sim.host.spawn(sim.queue))
    assert "2 threads ran under one schedule" in run.not_checked[0]


def test_leaks_are_not_called_checked_after_an_early_end():
    def scenario(sim):
        sim.queue()
        raise AssertionError

    run = run_scenario(scenario)
    assert ("leaks" in run.checked, "leaks" in run.not_checked) == (False, True)


@pytest.mark.parametrize(
    ("body", "options", "reason"),
    [
        ("pass", [], "made no UR or driver call"),
        ("sim.queue()", ["--no-checks"], "checks were off"),
        ("sim.queue()", ["--fault", "device-lost:99"], "never happened"),
    ],
)
def test_a_run_that_could_not_judge_says_so_first(here, body, options, reason):
    (here / "app.py").write_text(f"def scenario(sim):\n    {body}\n")
    for command in ("run", "explore")[: 1 + (not options)]:
        result = l0sim(command, "app.py", *options)
        assert (result.exit_code, "clean" in result.stdout) == (0, False)
        assert reason in result.stdout.partition("\n")[0]
        assert l0sim(command, "app.py", *options, "--require-verdict").exit_code == 1


async def coroutine(*_):
    raise AssertionError


def generator(*_):
    yield


async def async_generator(*_):
    yield


def launch(sim, code, *arguments):
    queue = sim.queue()
    sim.ur.enqueue_kernel_launch_with_args_exp(queue, sim.kernel(code), [1], arguments)
    sim.ur.queue_finish(queue)


@pytest.mark.parametrize("lazy", [coroutine, generator, async_generator])
@pytest.mark.parametrize(
    "use",
    [
        lambda sim, lazy: lazy(sim),
        lambda sim, lazy: sim.host.join(sim.host.spawn(lazy)),
        lambda sim, lazy: launch(sim, KernelCode("lazy", lazy)),
        lambda sim, lazy: sim.ur.enqueue_host_task_exp(sim.queue(), lazy),
    ],
    ids=["scenario", "thread", "kernel", "host task"],
)
def test_a_function_whose_body_never_runs_is_refused(use, lazy):
    with pytest.raises(InputError, match="whose body never ran"):
        run_scenario(lambda sim: use(sim, lazy), Setup(adapter="v2"))


def test_a_decorator_does_not_hide_a_coroutine(here):
    (here / "app.py").write_text(
        "import functools\n"
        "def logged(function):\n    return functools.wraps(function)(lambda sim: function(sim))\n"
        "@logged\nasync def scenario(sim):\n    sim.queue()\n"
    )
    result = l0sim("run", "app.py")
    assert (result.exit_code, "coroutine" in result.stderr) == (2, True)


@pytest.mark.parametrize("joins", [True, False])
@pytest.mark.parametrize("value", [1, 2])
def test_an_assertion_in_a_plain_thread_counts(value, joins):
    def check():
        assert value == 1

    def scenario(sim):
        sim.queue()
        (thread := threading.Timer(0.05, check)).start()
        if joins:
            thread.join()

    assert rules_of(scenario) == ["SCENARIO-EXPECTATION"] * (value != 1)


def test_another_exception_in_a_plain_thread_is_raised():
    with pytest.raises(KeyError):
        run_scenario(lambda sim: threading.Thread(target={}.pop, args=[0]).start())


@pytest.mark.parametrize("declared", [{"reads": (0,)}, {}])
@pytest.mark.parametrize("write", ["data[0] = 1", "data += 1", "data.view('i4').fill(1)"])
def test_a_kernel_cannot_write_what_it_does_not_declare(here, declared, write):
    def outcome(declared):
        (here / "app.py").write_text(
            f"from l0sim import KernelCode\ndef body(data):\n    {write}\ndef scenario(sim):\n"
            f"    kernel = sim.kernel(KernelCode('k', body, **{declared}), [sim.usm('host', 4)])\n"
            "    sim.ur.enqueue_kernel_launch(sim.queue(), kernel)\n"
        )
        return l0sim("run", "app.py")

    wrong = outcome(declared)
    assert (wrong.exit_code, outcome({"writes": (0,)}).exit_code) == (2, 0)
    assert "app.py:3" in wrong.stderr
    assert "KernelCode(writes=" in wrong.stderr


def test_a_pointer_that_a_kernel_does_not_declare_is_said_to_be_unchecked():
    run = run_scenario(lambda sim: launch(sim, KernelCode("peek", len), sim.usm("host", 4)))
    assert run.not_checked[-1].endswith("do not declare (peek)")


@pytest.mark.parametrize("name", ["peek", "scheduler"])
def test_a_search_says_so_too_whatever_the_kernels_name(here, name):
    (here / "app.py").write_text(
        "from l0sim import KernelCode\ndef scenario(sim):\n"
        f"    kernel = sim.kernel(KernelCode({name!r}, len), [sim.usm('host', 4)])\n"
        "    sim.host.join(sim.host.spawn(sim.ur.enqueue_kernel_launch, sim.queue(), kernel))\n"
    )
    (unchecked,) = report("explore", "app.py", "--schedules=2")[1]["not_checked"]
    assert unchecked.endswith(f"do not declare ({name})")


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_driver_objects_that_the_program_holds_are_no_growth(adapter):
    def scenario(sim):
        ze = sim.ze
        pool = ze.event_pool_create(context := ze.context_create(), 1100)
        lists = [ze.command_list_create_immediate(context, ze.device_get()[0]) for _ in range(200)]
        events = []
        for index in range(1100):
            events.append(event := ze.event_create(pool, index))
            ze.command_list_append_signal_event(lists[0], event)
            ze.event_host_synchronize(event)
        for event in events:
            ze.event_destroy(event)
        for each in lists:
            ze.command_list_destroy(each)
        ze.event_pool_destroy(pool)
        ze.context_destroy(context)

    assert rules_of(scenario, adapter=adapter) == []


@pytest.mark.parametrize("schedule", ["timed", "random:1", "random:2"])
@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_threads_may_be_the_first_to_use_sim(adapter, schedule):
    def scenario(sim):
        def work():
            tile = sim.ur.device_partition(sim.ur.device_get()[0])[0]
            sim.ur.enqueue_usm_fill(sim.queue(), sim.usm("host", 64), b"*", 64)
            return tile

        tiles = {sim.host.join(thread) for thread in [sim.host.spawn(work) for _ in range(4)]}
        assert len(tiles) == 1

    run = run_scenario(
        scenario, Setup(adapter=adapter, schedule=schedule, device="pvc-1550-composite")
    )
    assert (run.verdict, run.ur_calls["urContextCreate"]) == ("clean", 1)


def test_threads_may_start_threads_to_any_depth():
    def scenario(sim):
        def descend(depth):
            return sim.host.join(sim.host.spawn(descend, depth - 1)) if depth else sim.queue()

        descend(2000)

    assert rules_of(scenario) == []


@pytest.mark.parametrize("moves_bytes", [True, False])
def test_bytes_need_not_move(moves_bytes):
    def scenario(sim):
        queue, memory = sim.queue(), sim.usm("host", 4)
        sim.ur.enqueue_usm_fill(queue, memory, b"*", 4)
        sim.ur.queue_finish(queue)
        assert sim.host.read(memory, 4) == (b"****" if moves_bytes else bytes(4))

    assert rules_of(scenario, moves_bytes=moves_bytes) == []


@pytest.mark.parametrize("leaked", ["event", "USM", "buffer", None])
def test_what_leaks_under_a_kept_context_is_a_leak(leaked):
    def scenario(sim):
        ur = sim.ur
        queue = ur.queue_create(context := ur.context_create(sim.devices), sim.device)
        memory, buffer = ur.usm_host_alloc(context, 4), ur.mem_buffer_create(context, 4)
        ur.event_wait([event := ur.enqueue_usm_fill(queue, memory, b"*", 4, event=True)])
        if leaked != "event":
            ur.event_release(event)
        if leaked != "USM":
            ur.usm_free(context, memory)
        if leaked != "buffer":
            ur.mem_release(buffer)

    assert rules_of(scenario) == ["UR-LEAK"] * bool(leaked) + ["UR-CONTEXT-KEPT"]
