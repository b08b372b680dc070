"""`l0sim doctor` and `l0sim prefetch`."""

import os
import shutil

import pytest
from cli_rig import EXAMPLE, l0sim, report, shell

from adapter.intel.installation import install
from adapter.intel.releases import Release


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty one. The usual one has a release to copy."""
    release = install(Release("2026.2.1")).libraries
    monkeypatch.setenv("L0SIM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache", release


def missing():
    status, data = report("doctor")
    assert status == 0
    return {need["name"]: need for need in data["needs"] if not need["is_met"]}


def test_doctor_installs_nothing_and_says_how_to_get_what_is_missing(cache):
    printed = " ".join(l0sim("doctor").stdout.split())
    assert "missing Intel's adapters: 0 of 21 releases are in the cache" in printed
    assert "`l0sim prefetch kernels`" in printed
    assert "ok C compiler" in printed
    assert not cache[0].exists()


@pytest.mark.parametrize("compiler", ["no-such-compiler", "cc -nostdinc"])
def test_doctor_tries_the_compiler(cache, monkeypatch, compiler):
    assert "C compiler" not in missing()
    monkeypatch.setenv("CC", compiler)
    assert "apt install" in missing()["C compiler"]["cure"]


def test_doctor_on_another_system_and_with_few_addresses(cache, monkeypatch):
    assert "missing  Address space" in shell("ulimit -v 16000000; l0sim doctor").stdout
    assert "Address space" not in missing()
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert "aarch64" in missing()["System"]["state"]


def test_doctor_counts_a_file_of_the_cache_once(cache):
    (folder := cache[0] / "kernels").mkdir(parents=True)
    (folder / "one").write_bytes(bytes(3 * 2**20))
    (folder / "link").symlink_to("one")
    assert report("doctor")[1]["cache_bytes"] == {"kernels": 3 * 2**20 + len("one")}
    assert "with 3 MiB" in l0sim("doctor").stdout


def test_a_mistyped_name_is_refused_before_anything_is_fetched(cache):
    result = l0sim("prefetch", "kernels", "2026.2.9")
    assert (result.exit_code, "Did you mean 2026.2.1" in result.stderr) == (2, True)
    assert not cache[0].exists()


def test_a_prefetched_cache_can_be_moved_and_needs_no_network_or_compiler(cache, here):
    folder, release = cache
    for each in release, release.with_name("runtime-2026.2.1"):
        shutil.copytree(each, folder / "intel" / each.name, symlinks=True)
    bare = os.environ | {"CC": "no-such-compiler", "PIP_NO_INDEX": "1"}
    run = f"l0sim run {EXAMPLE} --adapter intel:2026.2.1"
    assert shell(run, env=bare).returncode == 2

    assert shell("l0sim prefetch intel:2026.2.1").returncode == 0
    bare["L0SIM_CACHE"] = str(folder.rename(here / "elsewhere"))
    assert shell(run, env=bare).returncode == 0
    assert shell("l0sim exec -- true", env=bare).returncode == 0
