"""dpnp, and oneMKL under it."""

from pathlib import Path

import pytest
from sycl_rig import EXAMPLES, adapter_option, python_with_dpnp

pytestmark = pytest.mark.dpctl


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_the_example_multiplies_matrices_and_solves(execute, adapter):
    run = execute(adapter_option(adapter), python_with_dpnp(), EXAMPLES / "least_squares.py")
    assert run.out.splitlines()[-1] == "coefficients: [ 3. -2.  1.]"
    assert (run.status, run.report["verdict"]) == (0, "clean")


def test_onemkl_agrees_with_numpy(execute):
    run = execute(python_with_dpnp(), Path(__file__).with_name("onemkl.py"))
    assert run.out.splitlines()[-1] == "differ: []"
    assert set(run.rules) <= {"UR-CONTEXT-KEPT"}
    assert (run.status, run.report["verdict"]) == (0, "clean")


@pytest.mark.parametrize(("kind", "blames"), [("host", ["runtime"]), ("device", [])])
def test_a_dependency_that_onemkl_drops_is_not_the_programs(execute, kind, blames):
    run = execute(python_with_dpnp(), Path(__file__).with_name("onemkl_host_input.py"), kind)
    assert [f["blame"] for f in run.report["findings"] if f["severity"] == "error"] == blames
    assert run.out == ("[0. 0. 0. 0.]\n" if blames else "[6. 6. 6. 6.]\n")


def test_what_onemkl_reads_past_its_own_scratch_memory_is_no_error(execute):
    code = "import dpnp; a = dpnp.ones((2, 64, 64)); a @ a"
    assert execute(python_with_dpnp(), "-c", code).report["verdict"] == "clean"


@pytest.mark.parametrize(("kind", "verdict"), [("c8", "inconclusive"), ("c16", "clean")])
def test_an_fft_that_has_only_native_code_is_not_clean_though_caught(execute, kind, verdict):
    code = f"import dpnp\ntry: dpnp.fft.fft(dpnp.ones(4096, dtype='{kind}'))\nexcept: pass"
    assert execute(python_with_dpnp(), "-c", code).report["verdict"] == verdict
