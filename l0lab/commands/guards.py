"""Finds the files that a command reads, so that none of its outputs replaces one."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence

from l0lab.reports.files import check_outputs
from l0lab.running.adapter_names import path_of_build
from l0lab.running.setup import Setup
from l0sim import InputError


def guard_outputs(
    setup: Setup, outputs: Mapping[str, str | None], inputs: Iterable[str | None] = ()
) -> None:
    """Refuse `outputs`, or the setup's timeline, that would replace an input or one another."""
    timeline = None if setup.timeline is None else os.fspath(setup.timeline)
    if timeline == "-":
        raise InputError("--timeline takes a file, as standard output has the report")
    check_outputs({**outputs, "--timeline": timeline}, [*inputs, *_files_of(setup)])


def _files_of(setup: Setup) -> list[str | None]:
    """Return what may be the paths of the files that a setup reads."""
    modules = (name.partition(":")[0].removesuffix(".py") for name in setup.users_objects)
    profiles = [setup.device_name, *map(str.strip, setup.device_name.split(","))]
    return [
        *profiles,
        *(re.sub("(:[0-9]+)+$", "", name) for name in profiles),
        setup.suppress.path if setup.suppress else None,
        setup.baseline.path if setup.baseline else None,
        *(f"{module.replace('.', '/')}.py" for module in modules),
        path_of_build(setup.adapter),
    ]


def files_of_command(words: Sequence[str]) -> list[str | None]:
    """Return what may be the paths that a program is given, as in `--in=data` or `sh -c ...`."""
    given = [*words, *(piece for word in words for piece in re.split(r"""[\s=;&|<>"']+""", word))]
    return [shutil.which(words[0]), "-", *given] if words else []
