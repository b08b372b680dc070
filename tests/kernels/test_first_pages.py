"""Each command of the README and the tutorial works as written, and prints what they show."""

import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from page_rig import blocks, copy_of_the_checkout, follow, text
from sycl_rig import compiler

TUTORIAL = "docs/tutorial.md"


def as_a_wheel(checkout):
    pip = sys.executable, "-m", "pip", "wheel", "-q", "--no-deps"
    subprocess.run([*pip, "-w", checkout / "dist", checkout], check=True)
    return str(next(checkout.glob("dist/*.whl")))


def as_a_git_url(checkout):
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for words in ("init", "-q"), ("add", "."), ("commit", "-qm", "all"):
        subprocess.run([*git, *words], cwd=checkout, check=True)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("form", [as_a_wheel, as_a_git_url])
def test_the_tutorial(tmp_path, form):
    compiler()  # Its packages are then in micromamba's cache.
    (folder := tmp_path / "empty").mkdir()
    [program] = blocks(TUTORIAL, "cpp")
    (folder / "scale.cpp").write_text(program)
    follow(TUTORIAL, folder, L0SIM=form(copy_of_the_checkout(tmp_path / "checkout")))

    assert (folder / "race.svg").read_text() == text("docs/images/race.svg")
    assert ElementTree.parse(folder / "l0sim.xml").find(".//testcase") is not None
    assert "<failure" not in (folder / "l0sim.xml").read_text()
    assert "clean" in (folder / "l0sim.html").read_text()


def test_the_readme(tmp_path):
    assert blocks("README.md", "cpp") == [text("examples/barrier.cpp")]
    set_up, _, four_ways = follow(
        "README.md",
        copy_of_the_checkout(tmp_path / "checkout"),
        PATH=f"{compiler()}/bin:{os.environ['PATH']}",
        LD_LIBRARY_PATH=f"{compiler()}/lib",
        # `make test` itself is what CI runs. Here a few of its tests will do.
        PYTEST_ADDOPTS="-k 'released_name or a_blocking_copy_has_run_when_it_returns'",
    )
    assert re.search(r"(?si)reproduced.*Reproduced.*\d+ passed", set_up)
    assert re.search(r"(?s)timed schedule: clean.*reproduced.*2 passed.*keyed-lifo", four_ways)
