"""A tool of the user's that listens through XPTI hears the calls that l0sim does."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from sycl_rig import compiled, compiler, python_with_dpnp

HERE = Path(__file__).parent


@pytest.fixture
def trace(execute, tmp_path):
    def trace(libraries, stream, *command):
        dispatcher, subscriber = libraries / "libxptifw.so", tmp_path / "subscriber.so"
        options = "-shared", "-fPIC", dispatcher, f"-Wl,-rpath,{libraries}", "-o", subscriber
        subprocess.run(["cc", HERE / "subscriber.c", *options], check=True)
        run = execute(
            "--env=XPTI_TRACE_ENABLE=1",
            f"--env=XPTI_FRAMEWORK_DISPATCHER={dispatcher}",
            f"--env=XPTI_SUBSCRIBERS={subscriber}",
            f"--env=STREAM={stream}",
            *command,
        )
        assert (run.status, run.report["verdict"]) == (0, "clean"), run.err
        return Counter(re.findall(r"heard (\w+)", run.err)), run.report["ur_calls"]

    return trace


def test_with_a_shared_loader(trace):
    heard, ours = trace(compiler() / "lib", "ur.call", compiled(HERE / "programs/buffers.cpp"))
    assert heard == ours
    assert heard["urMemBufferCreate"]


@pytest.mark.dpctl
def test_with_a_loader_inside_sycl_and_the_stream_that_has_places(trace):
    python = python_with_dpnp()
    program = HERE.parent / "native/dpctl_program.py"
    heard, ours = trace(python.parent.parent / "lib", "ur.call.debug", python, program)
    assert heard == ours
    assert heard["urEnqueueUSMFill"] == 2
