"""A script's failure is shrunk from the calls that it made. Its own code only ever runs whole."""

import re
import sys
import textwrap
from pathlib import Path

import pytest
from cli_rig import BLOCKING, EXAMPLE, rules_in, shell
from distributed import LocalCluster
from log_rig import DATA

from l0lab.executors import open_executor
from l0lab.search.reduction import Reduction

COPY = """
queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
on_device, on_host = sim.usm("device", 4096), sim.usm("host", 4096)
sim.ur.enqueue_usm_fill(queue, on_device, b"*", 4096)
sim.ur.enqueue_usm_memcpy(queue, on_host, on_device, 4096, blocking=True)
"""
NOISE = (
    "for n in range(9):\n    sim.ur.enqueue_usm_fill(sim.queue(), sim.usm('host', 7), b'n', 7)\n"
)
MISTAKES = {
    "a kernel's race": (
        "ZE-MEM-RACE",
        """
        memory = sim.usm("shared", 64)
        code = KernelCode("k", lambda data: data.fill(1), writes=(0,))
        sim.ur.enqueue_kernel_launch(sim.queue(), sim.kernel(code, [memory + 8]))
        sim.host.read(memory, 16)
        """,
    ),
    "the driver alone": (
        "ZE-MEM-FREE-IN-USE",
        """
        context = sim.ze.context_create()
        commands = sim.ze.command_list_create_immediate(context, sim.ze.device_get()[0])
        memory = sim.ze.mem_alloc_host(context, 4)
        sim.ze.command_list_append_memory_fill(commands, memory, b"*", 4)
        sim.ze.command_list_host_synchronize(commands, timeout_ns=0)
        sim.ze.mem_free(context, memory)
        """,
    ),
    "threads and locks": (
        "HOST-DEADLOCK",
        """
        def take(first, second):
            with first:
                sim.host.sleep(1000)
                with second:
                    pass
        a, b = sim.host.lock(), sim.host.lock()
        sim.host.spawn(take, a, b)
        take(b, a)
        """,
    ),
    "an event from another thread": (
        "UR-USE-AFTER-RELEASE",
        """
        thread = sim.host.spawn(lambda: sim.ur.enqueue_events_wait(sim.queue(), event=True))
        event = sim.host.join(thread)
        sim.ur.event_release(event)
        sim.ur.event_wait([event])
        """,
    ),
    "a host task": (
        "ZE-MEM-RACE",
        """
        memory = sim.usm("host", 4)
        sim.ur.enqueue_usm_fill(sim.queue(), memory, b"*", 4)
        sim.ur.enqueue_host_task_exp(sim.queue(), lambda: sim.host.write(memory, b"abcd"))
        """,
    ),
    "a leak": ("UR-LEAK", "sim.ur.usm_host_alloc(sim.context, 4)"),
    "a failed call": ("SCENARIO-CALL-FAILED", "sim.ur.usm_host_alloc(sim.context, 0)"),
}


def write(body, name="app.py", top=""):
    imports = "import os, shutil\nfrom adapter import QueueFlag\nfrom l0sim import KernelCode\n"
    Path(name).write_text(f"{imports}{top}\ndef scenario(sim):\n{textwrap.indent(body, '    ')}\n")


def test_a_file_that_the_whole_script_keeps_is_kept(l0sim):
    Path("data.txt").write_text("mine")
    change = 'shutil.copy("data.txt", "data.bak")\nopen("data.txt", "w").write("test")'
    write(f'{change}\n{NOISE}{COPY}shutil.move("data.bak", "data.txt")')
    status, report = l0sim("explore", "app.py", "--defect", BLOCKING)
    assert (status, Path("data.txt").read_text(), Path("data.bak").exists()) == (1, "mine", False)
    scenario = report["failure"]["scenario"]
    assert ("data" in scenario, scenario.count("enqueue")) == (False, 2)
    assert l0sim("run", "shrunk_scenario.py", "--defect", BLOCKING)[0] == 1
    assert l0sim("run", "shrunk_scenario.py")[0] == 0


@pytest.mark.parametrize("name", MISTAKES)
def test_the_recorded_calls_keep_the_mistake_and_lose_the_rest(l0sim, name):
    rule, body = MISTAKES[name]
    write(NOISE + textwrap.dedent(body))
    scenario = l0sim("explore", "app.py", "--adapter", "v2")[1]["failure"]["scenario"]
    assert [word for word in (", 7)", "lambda", "abcd") if word in scenario] == []
    assert len(scenario.splitlines()) <= 20
    assert rule in rules_in(l0sim("run", "shrunk_scenario.py")[1])


@pytest.mark.parametrize("noise_first", [True, False])
def test_shrinking_a_leak_makes_no_other_one(l0sim, noise_first):
    parts = [NOISE, "sim.ur.usm_host_alloc(sim.context, 4)\n"]
    write("".join(parts if noise_first else reversed(parts)))
    scenario = l0sim("explore", "app.py")[1]["failure"]["scenario"]
    assert re.findall(r"_alloc\(.*, (\d+)\)", scenario) == ["4"]


def test_a_scripts_own_check_has_only_its_schedule_shrunk(l0sim):
    write(f"{NOISE}sim.expect(1, 2)")
    failure = l0sim("explore", "app.py")[1]["failure"]
    assert (failure["token"], failure["scenario"]) == ("timed", None)


def test_a_finding_outlives_a_failure_to_shrink_it(l0sim, monkeypatch):
    monkeypatch.setattr(Reduction, "reduce", lambda _: 1 / 0)
    status, report = l0sim("explore", EXAMPLE, "--defect", BLOCKING)
    assert (status, rules_in(report["failure"])[0]) == (1, "UR-BLOCKING-RETURNED-EARLY")
    assert "ZeroDivisionError" in report["problem"]


def test_a_finding_outlives_a_killed_worker(l0sim):
    killing = "if type(sim.machine.scheduler.schedule) is not TIMED:\n"
    killing += "    import time; time.sleep(2); os.kill(os.getpid(), 9)\n"
    write(
        killing + COPY, top="from l0sim import Machine\nTIMED = type(Machine().scheduler.schedule)"
    )
    status, report = l0sim("explore", "app.py", "--defect", BLOCKING, "--jobs=2", "--keep-going")
    assert (status, rules_in(report["failure"])) == (1, ["UR-BLOCKING-RETURNED-EARLY"])
    assert "worker process died" in report["problem"]


def test_a_log_from_a_pipe(here):
    log = DATA / "blocking-busy-2025.2.2.log.gz"
    run = shell(f"l0sim explore <(gzip -dc {log}) --jobs 2")
    assert (run.returncode, "again: l0sim replay - --adapter v1@2025.2.2" in run.stdout) == (
        1,
        True,
    )
    assert "blocking=True" in (here / "shrunk_scenario.py").read_text()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its worker has older copies of the files, in a folder of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("worker"))
        write("sim.queue()")
        Path("steps.py").write_text("def copy(sim):\n    sim.queue()\n")
        Path("card.toml").write_text("older")
        options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        made = LocalCluster(
            n_workers=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=options
        )
    with made:
        yield made


def test_dask_workers_are_sent_the_script_its_modules_and_its_profile(l0sim, cluster):
    write("import steps\nsteps.scenario(sim)")
    write(COPY, "steps.py")
    Path("card.toml").write_text('format = 1\nbase = "pvc"')
    options = "--defect", BLOCKING, "--device=card.toml", "--schedules=2", "--no-shrink"
    assert l0sim("explore", "app.py", *options, "--scheduler", cluster.scheduler_address)[0] == 1


def test_losing_the_last_worker_ends_the_run(cluster, monkeypatch):
    monkeypatch.setattr("l0lab.executors._WITHOUT_WORKERS_S", 0)
    with open_executor(scheduler=cluster.scheduler_address) as executor:
        cluster.scale(0)
        while cluster.scheduler.workers:
            cluster.sync(cluster._correct_state)
        with pytest.raises(ValueError, match="lost its last worker"):
            list(executor.map(sys.intern, ["never"]))


def test_a_scripts_top_level_runs_once_for_its_setup_and_once_for_each_run(l0sim):
    write(NOISE, top="with open('loads', 'a') as loads: loads.write('x')")
    assert l0sim("explore", "app.py", "--schedules=3")[1]["schedules"] == 3
    assert Path("loads").read_text() == "x" * (1 + 3)
