import pytest

from l0lab.bench.hardware.cases import read_cases
from l0lab.bench.hardware.simulation import simulate
from l0sim import load_profile


@pytest.fixture
def case(tmp_path):
    def make(benchmark, adapter, **parameters):
        path = tmp_path / "case.csv"
        text = ";".join(f"{name}={value}" for name, value in parameters.items())
        path.write_text(f"benchmark,adapter,parameters\n{benchmark},{adapter},{text}\n", "utf-8")
        return read_cases(path)[0]

    return make


@pytest.fixture
def ns(case):
    """The simulated time of one row on pvc."""

    def run(benchmark, adapter, **parameters):
        outcome = simulate(case(benchmark, adapter, **parameters), load_profile("pvc"))
        return round(outcome.simulated_us * 1000)

    return run
