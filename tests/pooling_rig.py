"""The pooling benchmark, by its command and run by run."""

import json

from cli_rig import l0sim

from l0lab.bench.pooling.cases import Case, measure

SMALL = "--workload", "steady", "--adapter", "v1", "--no-sweep", "--pool", "adaptive"
FILLS = """
def scenario(sim):
    print("the script's own output")
    queue, memory = sim.queue(), sim.usm("device", 8)
    events = [sim.ur.enqueue_usm_fill(queue, memory, b"x", 8, event=True) for _ in range(5)]
    sim.ur.event_wait(events)
    for event in events[LEAKED:]:
        sim.ur.event_release(event)
"""


def bench(*words):
    return l0sim("bench", "pooling", *words)


def text(*words):
    return " ".join(bench(*words).stdout.split())


def data(*words, status=0):
    result = bench(*words, "--json", "-")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def standings(found):
    return {each["strategy"]: each for each in found["ranking"]}


def rows(found):
    return {each["strategy"]: each for each in found["results"]}


def measured(strategy, workload, adapter="v1", **choices):
    return measure(Case(adapter=adapter, workload=workload, strategy=strategy, env={}, **choices))
