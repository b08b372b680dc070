"""`l0sim prefetch`."""

import click

from adapter.intel.installation import download_of
from adapter.intel.releases import RELEASES, Release
from l0lab.commands.help import Command
from l0sim import InputError
from l0sim.native import OPENCL_RUNTIME, build_all_libraries, cache_directory


@click.command(
    "prefetch",
    cls=Command,
    examples=[
        "l0sim prefetch                    # everything: about 1 GB on disk",
        "l0sim prefetch kernels            # all that a SYCL or dpnp program needs",
        "l0sim prefetch 2025.3.3 2026.2.1  # two of Intel's releases",
    ],
)
@click.argument("names", metavar="[kernels | RELEASE]...", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """Fill the cache now, so that later runs need no network and no C compiler.

    It builds l0sim's C libraries, and downloads Intel's OpenCL runtime for CPUs and each release
    of Intel's adapter with pip. Those are Intel's software, under the licences stored beside them.

    The cache is $L0SIM_CACHE, or else l0sim under $XDG_CACHE_HOME or ~/.cache. Parallel runs may
    share it, and it can be moved or deleted between runs. Run this again after you upgrade l0sim.
    """
    downloads = {"kernels": OPENCL_RUNTIME} | {r: download_of(Release(r)) for r in RELEASES}
    wanted = [name.removeprefix("intel:") for name in names or downloads]
    for name in wanted:
        if name not in downloads:
            raise InputError.unknown("download", name, downloads)
    build_all_libraries()
    for name in wanted:
        downloads[name].install()
    click.echo(f"Ready in {cache_directory()}: l0sim's C libraries, {', '.join(wanted)}.")
