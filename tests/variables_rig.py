"""Programs that show what an adapter makes of variables, for presets and binaries alike."""

from adapter import UrError
from l0lab import Setup, run_scenario

LIMIT = 4 * 2**30 - 8 * 2**10
RELAXED = {"UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS": "1"}
GRANTS = [
    ("v1@2026.2.1", {}, ["shared"]),
    ("v1@2026.2.1", RELAXED, ["device", "shared"]),
    ("v2@2025.2.2", {}, ["device", "shared"]),
    ("v2@2026.2.1", {}, ["host", "device", "shared"]),
]
MISREAD = "SETUP-VARIABLE-MISREAD"
FATAL = [
    ("v1@2026.2.1", "UR_L0_USE_COPY_ENGINE_FOR_FILL", "UR-CRASH"),
    ("v2@2026.2.1", "UR_L0_USE_COPY_ENGINE_FOR_FILL", "UR-CRASH"),
    ("v2@2025.2.2", "UR_L0_USE_COPY_ENGINE_FOR_FILL", None),
    ("v2@2026.2.1", "UR_L0_USE_COPY_ENGINE", "SCENARIO-CALL-FAILED"),
    ("v1@2025.0.5", "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS", "SCENARIO-CALL-FAILED"),
    ("v2@2026.2.1", "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS", None),
    ("v1@2026.2.1", "UR_L0_QUEUE_FINISH_HOLD_LOCK", "SCENARIO-CALL-FAILED"),
]


def rounds(sim):
    queue, memory = sim.queue(), sim.usm("device", 64)
    for _ in range(3):
        event = sim.ur.enqueue_usm_fill(queue, memory, b"\1", 64, event=True)
        sim.ur.event_wait([event])
        sim.ur.event_release(event)
        sim.ur.queue_finish(queue)


def run(adapter, **env):
    return run_scenario(rounds, Setup(adapter=adapter, env=env))


def errors_of_true(adapter, name):
    batched = {"UR_L0_USE_IMMEDIATE_COMMANDLISTS": "0"}
    return [finding.rule for finding in run(adapter, **batched, **{name: "true"}).errors]


def granted(adapter, env):
    """Return the kinds of USM of which it gives more than the limit, and the rules broken."""

    def scenario(sim):
        for kind in ("host", "device", "shared"):
            sim.usm(kind, LIMIT)
            try:
                sim.usm(kind, LIMIT + 2**16)
            except UrError as error:
                sim.expect(error.result.name, "INVALID_USM_SIZE")
            else:
                sim.note(kind)

    run = run_scenario(scenario, Setup(adapter=adapter, env=env, device="dg2", moves_bytes=False))
    return run.notes, {finding.rule for finding in run.findings}
