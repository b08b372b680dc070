"""Real SYCL programs and Python packages, installed and compiled on first use."""

import hashlib
import os
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

from l0sim.native import cached

COMPILER = "dpcpp_linux-64=2025.3.2"
EXAMPLES = Path(__file__).parent.parent / "examples"
PACKAGES = *(EXAMPLES / "requirements.txt").read_text().split(), "pytest", "scipy"


def adapter_option(adapter):
    return f"--env=UR_LOADER_USE_LEVEL_ZERO_V2={int(adapter == 'v2')}"


def _once(name, install):
    """An environment cannot be moved into place, so a folder beside it marks it as whole."""
    prefix = cached("tests", lambda _: None) / name
    cached(f"tests/{name}.whole", lambda _: install(prefix))
    return prefix


def from_conda_forge(prefix, *packages):
    micromamba = "micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"
    subprocess.run([*micromamba, "-p", prefix, *packages], check=True)


@cache
def compiler():
    return _once(COMPILER.replace("=", "-"), lambda prefix: from_conda_forge(prefix, COMPILER))


@cache
def python_with_dpnp():
    def install(prefix):
        subprocess.run([sys.executable, "-m", "venv", "--clear", prefix], check=True)
        pip = prefix / "bin/python", "-m", "pip", "install", "-q", "--no-cache-dir"
        subprocess.run([*pip, *PACKAGES], check=True)

    return _once(f"dpnp-{_digest(PACKAGES)}-{sys.implementation.cache_tag}", install) / "bin/python"


def compiled(source, *options):
    """Return the program. One with a NAME.library.cpp beside it is linked against that."""
    source = Path(source)
    if (library := source.with_suffix(".library.cpp")).exists():
        across = "-fsycl-allow-device-image-dependencies"
        options = *options, across, compiled(library, across, "-shared", "-fPIC")
    headers = [header.read_text() for header in sorted(source.parent.glob("*.hpp"))]
    # Its debug information holds its path.
    key = _digest(COMPILER, source.resolve(), source.read_text(), options, *headers)
    return cached(f"tests/sycl/{key}", partial(_compile, source, options)) / source.stem


def spirv_of(source, *options):
    """Return the module that a file of OpenCL C compiles to."""

    def build(folder):
        tools, bitcode = compiler() / "bin/compiler", folder / "module.bc"
        flags = "-c", "-cl-std=CL2.0", "-target", "spir64", "-O2", "-emit-llvm"
        subprocess.run([tools / "clang", *flags, *options, source, "-o", bitcode], check=True)
        subprocess.run([tools / "llvm-spirv", bitcode, "-o", folder / "module.spv"], check=True)

    key = _digest(COMPILER, Path(source).read_text(), options)
    return (cached(f"tests/spirv/{key}", build) / "module.spv").read_bytes()


def on_the_cpu(program):
    """Return the variables with which a compiled program, or a Python, finds `opencl:cpu`."""
    if Path(program).name == "python":
        libraries = Path(program).parent.parent / "lib"
        found = {"LD_LIBRARY_PATH": str(libraries)}
    else:
        libraries, found = compiler() / "lib/intel-ocl-cpu", {}
    return found | {"OCL_ICD_FILENAMES": str(libraries / "libintelocl.so")}


def only_on_the_cpu(program):
    return on_the_cpu(program) | {"ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}


def _compile(source, options, folder):
    prefix = compiler()
    flags = "-fsycl", "-std=c++20", "-O2", "-gline-tables-only", "-Wno-option-ignored"
    paths = "-isystem", prefix / "include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"
    command = [prefix / "bin/icpx", *flags, *paths, source.name, *options]
    shell = os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    subprocess.run([*command, "-o", folder / source.stem], cwd=source.parent, env=shell, check=True)


def _digest(*things):
    return hashlib.sha256(repr(things).encode()).hexdigest()[:12]


@cache
def suite_tools():
    """GoogleTest, ctest and lit."""

    return _once("suite-tools", lambda prefix: from_conda_forge(prefix, "gtest", "cmake", "lit"))
