"""The Level Zero programs in C of tests/native, each compiled once."""

import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from l0sim.native import stand_in_loader

_FOLDER = TemporaryDirectory()


@cache
def built(name, *options):
    source = Path(__file__).parent / "native" / name
    program = Path(_FOLDER.name, source.stem + "".join(options))
    link = f"-L{stand_in_loader().parent}", "-lze_loader", "-pthread"
    subprocess.run(["cc", "-g", *options, source, *link, "-o", program], check=True)
    return program
