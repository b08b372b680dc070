"""The cache, and what is built and downloaded into it."""

import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from adapter.intel.installation import install
from adapter.intel.releases import Release
from l0sim import InputError
from l0sim.native import cached, mailboxes, stand_in_loader

RUNTIME = "libintlc.so.5", "libimf.so", "libsvml.so", "libirng.so"
UR = "libur_loader.so", "libur_loader.so.0", "libur_adapter_level_zero.so.0"
UMF = "libumf.so", "libhwloc.so"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("L0SIM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Makes pip see only the wheels that the test adds."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    def add(package, version, *libraries, needs=None):
        with zipfile.ZipFile(tmp_path / f"{package}-{version}-py3-none-any.whl", "w") as wheel:
            info = f"{package}-{version}.dist-info"
            metadata = f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n"
            metadata += f"Requires-Dist: {needs}\n" * bool(needs)
            wheel.writestr(f"{info}/METADATA", metadata)
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\n")
            wheel.writestr(f"{info}/LICENSE.txt", "terms")
            for library in libraries:
                wheel.writestr(f"data/lib/{library}", library.partition(".")[0])

    return add


def test_a_release_is_installed_once_and_each_library_stored_once(cache, index, capsys):
    index("intel_cmplr_lib_rt", "2026.2.1", *RUNTIME, "icx-lto.so")
    with pytest.raises(InputError, match=r"could not download intel-cmplr-lib-ur==2025\.0\.3"):
        install(Release("2025.0.3"))
    assert [path.name for path in (cache / "intel").iterdir() if path.is_dir()] == [
        "runtime-2026.2.1"
    ]

    index("intel_cmplr_lib_ur", "2025.0.3", *UR, *UMF)
    installed = install(Release("2025.0.3"))
    assert "licences" in capsys.readouterr().err
    assert installed.loader.is_symlink()
    assert installed.loader.read_text() == "libur_loader"
    assert (installed.libraries / "libsvml.so").read_text() == "libsvml"
    assert len(os.listdir(installed.libraries / "licences")) == 2
    assert not list(cache.rglob("icx-lto.so"))
    assert (install(Release("2025.0.3")), capsys.readouterr().err) == (installed, "")


@pytest.fixture
def whole_index(index):
    index("intel_cmplr_lib_rt", "2026.2.1", *RUNTIME)
    index("intel_cmplr_lib_ur", "2025.0.3", *UR, needs="umf")
    index("umf", "1", *UMF)


def test_a_setting_of_pips_cannot_leave_out_what_a_release_needs(cache, whole_index, monkeypatch):
    monkeypatch.setenv("PIP_NO_DEPS", "1")
    assert all(path.is_file() for path in install(Release("2025.0.3")).dependencies)


@pytest.mark.parametrize("libraries", [(), UR])
def test_an_empty_or_partial_download_is_not_kept(cache, index, libraries):
    index("intel_cmplr_lib_rt", "2026.2.1", *RUNTIME)
    index("intel_cmplr_lib_ur", "2025.0.3", *libraries)
    with pytest.raises(InputError, match=r"lacks libhwloc\.so"):
        install(Release("2025.0.3"))
    assert not (cache / "intel/2025.0.3").exists()


def test_a_release_that_lacks_a_library_is_installed_again(cache, whole_index):
    (library := install(Release("2025.0.3")).libraries / "libumf.so").unlink()
    install(Release("2025.0.3"))
    assert library.is_file()


@pytest.mark.parametrize("path", ["", ".", ":/nowhere"])
def test_a_pip_in_the_current_folder_does_not_run(cache, whole_index, here, path, monkeypatch):
    (here / "pip.py").write_text("open('ran', 'w')")
    monkeypatch.setenv("PYTHONPATH", path)
    assert (install(Release("2025.0.3")).loader.is_file(), (here / "ran").exists()) == (True, False)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_pip_ends_with_the_run_that_started_it(cache, index, tmp_path, monkeypatch, number):
    os.mkfifo(stalled := tmp_path / "constraints")
    monkeypatch.setenv("PIP_CONSTRAINT", str(stalled))
    words = "run", "blocking-copy-left-in-batch", "--adapter=intel:2025.0.3"
    # Opening the pipe returns once pip reads it, and pip then waits for what never comes.
    with subprocess.Popen([sys.executable, "-m", "l0lab", *words]) as run, stalled.open("w"):
        (pip,) = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        run.send_signal(number)
        run.wait()
        deadline = time.monotonic() + 30
        while is_running(pip) and time.monotonic() < deadline:
            time.sleep(0.01)
        assert not is_running(pip)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_a_killed_run_leaves_nothing_that_counts_as_complete(cache):
    die = "cached('x', lambda d: ((d / 'half').touch(), os._exit(9)))"
    subprocess.run([sys.executable, "-c", f"import os; from l0sim.native import cached; {die}"])
    assert list(cache.rglob("half"))
    assert os.listdir(cached("x", lambda directory: (directory / "whole").touch())) == ["whole"]


def test_of_parallel_runs_one_does_the_work(cache):
    code = (
        "import time; from l0sim.native import cached; cached('x', lambda _: print(time.sleep(1)))"
    )
    runs = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for _ in "abc"]
    assert sorted((run.communicate()[0], run.returncode) for run in runs) == [
        (b"", 0),
        (b"", 0),
        (b"None\n", 0),
    ]


def test_the_cache_follows_xdg_and_says_when_it_cannot_be_written(tmp_path, monkeypatch):
    monkeypatch.delenv("L0SIM_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cached("x", print) == tmp_path / "l0sim" / "x"
    monkeypatch.setenv("L0SIM_CACHE", os.devnull)
    with pytest.raises(InputError, match="Set L0SIM_CACHE"):
        cached("x", print)


def test_the_shim_needs_a_compiler_and_builds_with_no_warning(cache, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(InputError, match="Install gcc or clang"):
        stand_in_loader()
    monkeypatch.setenv("CC", "cc -Wall -Wextra -Werror")
    assert stand_in_loader().is_file()
    assert mailboxes._library.__wrapped__().collect


def test_another_system_is_refused_plainly(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with pytest.raises(InputError, match="needs Linux on x86-64, and this is Linux on aarch64"):
        stand_in_loader()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("v1", "is not intel:RELEASE"),
        ("intel", "is not intel:RELEASE"),
        ("intel:2025.0.9", "unknown release"),
        ("intel:2026.2.1:v3", "Valid: v1, v2"),
        ("intel:2025.1.1:v2", "has no v2"),
    ],
)
def test_a_bad_name_of_a_release(text, problem):
    with pytest.raises(InputError, match=problem):
        Release.parse(text)
    assert str(Release.parse("intel:2025.2.0:v2")) == "intel:2025.2.0:v2"
