"""Compiles reproducers against a release of Intel's, and runs them under `l0sim exec`."""

import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from sycl_rig import from_conda_forge

from adapter.intel.installation import install
from adapter.intel.releases import RELEASES, Release, series_of
from l0sim import KernelCode
from l0sim.native import cached


@cache
def sycl_runtime(release):
    """Return a folder with that release's `include`, and for the latest also its libsycl."""

    def fill(folder):
        with TemporaryDirectory(dir=folder) as prefix:
            pip = sys.executable, "-m", "pip", "install", "-q", "--no-cache-dir", "--no-deps"
            wheel = f"intel-sycl-rt=={release}"
            subprocess.run([*pip, "-I", "--prefix", prefix, wheel], check=True, capture_output=True)
            Path(prefix, "include").rename(folder / "include")
            for library in Path(prefix).glob("lib/libsycl.so*") if release == RELEASES[-1] else ():
                library.rename(folder / library.name)

    return cached(f"tests/sycl-runtime-{release}", fill)


def build(source, release):
    """Return the program, which is beside its source."""
    # Releases of one series share their headers.
    runtime = sycl_runtime([each for each in RELEASES if series_of(each) == series_of(release)][-1])
    libraries, program = install(Release(release)).libraries, source.with_suffix("")
    paths = "-isystem", runtime / "include", "-isystem", runtime / "include/sycl"
    if source.suffix == ".c":
        command = ["cc", "-Wall", "-Wextra", "-Werror", source, f"{libraries}/libur_loader.so.0"]
    else:
        command = ["c++", "-std=c++17", "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING", source, "-lsycl"]
        command += f"-L{runtime}", f"-Wl,-rpath,{runtime}"
    linking = "-pthread", "-Wl,--allow-shlib-undefined", f"-Wl,-rpath-link,{libraries}"
    done = subprocess.run(
        [*command, "-g1", *paths, *linking, "-o", program], capture_output=True, text=True
    )
    assert not done.returncode, done.stderr
    return program


def build_together(folder, texts):
    """Return one program that runs the SYCL reproducer of a number. sycl.hpp is slow to compile."""
    lines = [line for line in texts[0].splitlines() if line.startswith("#include")]
    lines += [f"namespace n{number} {{\n{text}}}" for number, text in enumerate(texts)]
    mains = ", ".join(f"n{number}::main" for number in range(len(texts)))
    lines.append(f"int (*mains[])() = {{{mains}}};")
    lines.append("int main(int, char **words) { return mains[std::atoi(words[1])](); }")
    (source := folder / "together.cpp").write_text("\n".join(lines))
    return build(source, RELEASES[-1])


def execute(program, *options):
    """Return the report, with all that the program itself printed as `output`."""
    with TemporaryDirectory() as folder:
        report, output = Path(folder, "report"), Path(folder, "output")
        command = sys.executable, "-m", "l0lab", "exec", "--json", report, *options, "--"
        words = program if isinstance(program, list) else [program]
        shell = "sh", "-c", 'exec "$@" >"$0" 2>&1', output
        done = subprocess.run([*command, *shell, *words], capture_output=True, text=True)
        assert report.exists(), done.stderr
        return json.loads(report.read_text()) | {"output": output.read_text(errors="replace")}


@cache
def real_loader(release="1.33.1"):
    """From 2025.2 it is the loader that prints the leak table and the driver's calls."""

    def install(folder):
        from_conda_forge(folder / "env", f"level-zero={release}")

    return cached(f"tests/loader-{release}", install) / "env/lib/libze_loader.so.1"


def pasted(program, *options):
    """Return what a user would have to paste: `plain` output with a backtrace, and `debug`."""
    options = *options, "--loader", real_loader(), "--env=UR_L0_LEAKS_DEBUG=1"
    plain = execute(program, *options)
    with TemporaryDirectory() as folder:
        log = Path(folder, "log")
        # With its debug output on, a wait that hangs polls, and prints for ever.
        cut = ["sh", "-c", '"$0" 2>&1 | head -n 20000', program]
        debug = execute(cut, *options, "--env=UR_L0_DEBUG=1", "--log", log)["output"]
        logged = log.read_text(errors="replace")
    return {"plain": plain["output"] + backtrace_in(plain), "debug": debug, "log": logged}


def backtrace_in(report):
    """Return the stack of a crash or a hang, as gdb prints it."""
    for finding in report["findings"]:
        message, stack = finding["message"], finding["stack"]
        if stack and (signal := re.search(r"crashed with (SIG\w+)", message)):
            lines, frames = [f'Thread 1 "app" received signal {signal[1]}.'], []
        elif stack and "can never return" in message:
            lines = ['Thread 1 "app" received signal SIGINT, Interrupt.']
            frames = [("sched_yield", "libc.so.6"), ("??", "libze_intel_gpu.so.1")]
        else:
            continue
        frames += [(each["function"] or "??", each["module"]) for each in stack]
        for number, (function, module) in enumerate(frames):
            lines.append(f"#{number:<2} 0x00007ffff7{number:06x} in {function} () from {module}")
        return "\n".join(lines) + "\n"
    return ""


def amid_other_work(trigger):
    """Return a scenario that first computes something, as a program of a user's would."""

    def scenario(sim):
        ur, queue = sim.ur, sim.queue()
        host, device = sim.usm("host", 512), sim.usm("device", 512)
        kernel = sim.kernel(KernelCode("step", reads=(0,), writes=(0,)), [device])
        for value in b"xyz":
            events = [ur.enqueue_usm_fill(queue, device, bytes([value]), 512, event=True)]
            events.append(ur.enqueue_kernel_launch(queue, kernel, event=True))
            events.append(ur.enqueue_usm_memcpy(queue, host, device, 512, event=True))
            ur.event_wait(events[-1:])
            sim.host.read(host, 512)
            ur.queue_finish(queue)
            for event in events:
                ur.event_release(event)
        trigger(sim)

    return scenario
