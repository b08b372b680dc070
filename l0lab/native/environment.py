"""The environment that puts a program on the simulated device."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from adapter.intel.builds import find_build
from adapter.intel.releases import names_a_build, selecting
from l0lab.running.setup import Setup
from l0sim import InputError
from l0sim.native import (
    LOG_VARIABLE,
    SHIM_LINK,
    VARIABLES_FILE,
    XPTI_VARIABLE,
    DriverServer,
    alternative_driver,
    runtimes_of,
    sanitizer_options,
    shim_behind_a_loader,
    stand_in_loader,
    xpti_dispatcher,
)

_LOADER = "libze_loader.so.1"
_TRACING_LAYER = "UR_LAYER_TRACING"


class Environment:
    """The shell's, with the user's choices, and then what the shim needs."""

    def __init__(self, shell: Mapping[str, str], setup: Setup, loader: str | None) -> None:
        if "" in setup.env:
            raise InputError("--env takes NAME=VALUE, and the name is missing")
        self.variables = {**shell, **setup.env}
        self._shell = shell
        self.chosen_libraries: Path | None = None
        self._chosen = set(setup.env)
        self._loader = None if loader is None else _find_loader(loader)
        self._runtimes: list[str] = []
        if setup.adapter is not None:
            self._choose(setup.adapter)

    def connect(self, server: DriverServer, saves_log: bool) -> None:
        variables, folder = self.variables, Path(server.directory)
        variables |= server.environment
        variables[XPTI_VARIABLE] = str(xpti_dispatcher())
        if not saves_log:
            del variables[LOG_VARIABLE]
        if self._loader is None:
            shim = stand_in_loader()
            self._prepend("LD_LIBRARY_PATH", shim.parent)
        else:
            shim = shim_behind_a_loader()
            variables["ZE_ENABLE_ALT_DRIVERS"] = str(alternative_driver())
            # Only the name without a version is missing from some packages of the loader.
            (folder / "libze_loader.so").symlink_to(self._loader)
            for directory in (shim.parent, folder, self._loader.parent):
                self._prepend("LD_LIBRARY_PATH", directory)
        # Preloaded, it wins over a program's run path and can hear UR's calls. A space would end
        # the entry, and then the library path serves instead.
        (folder / SHIM_LINK).symlink_to(shim.parent)
        linked = folder / SHIM_LINK / shim.name
        self._prepend("LD_PRELOAD", shim.name if re.search(r"[\s:]", str(linked)) else linked)
        options = ["verify_asan_link_order=0", f'log_path="{server.news.sanitizer_path}"']
        for runtime in reversed(self._runtimes):
            self._prepend("LD_PRELOAD", runtime)
        # A shell or a test runner then has the sanitizer too, and those leak by design.
        variables |= sanitizer_options(
            variables, *options, *["detect_leaks=0"] * bool(self._runtimes)
        )
        variables["UR_ENABLE_LAYERS"] = _with_tracing(variables.get("UR_ENABLE_LAYERS", ""))
        ours = (
            os.fsencode(f"{name}={value}\0")
            for name, value in variables.items()
            if name in self._chosen or self._shell.get(name) != value
        )
        (folder / VARIABLES_FILE).write_bytes(b"".join(ours))

    def _choose(self, name: str) -> None:
        if not names_a_build(name):
            raise InputError(
                f"exec runs the program's own UR, and not the Python adapter {name}. --adapter "
                "takes intel:RELEASE[:v1|:v2], or the path of a build"
            )
        build = find_build(name)
        build.require_tracing()
        self.variables |= selecting(build.adapter)
        self._chosen.update(selecting(build.adapter))
        self.chosen_libraries = libraries = build.files.libraries
        self._prepend("LD_LIBRARY_PATH", libraries)
        # A loader that the program finds by its own run path looks here too.
        self.variables.setdefault("UR_ADAPTERS_SEARCH_PATH", str(libraries))
        if build.sanitizer:
            self._runtimes = runtimes_of(build.sanitized)

    def _prepend(self, name: str, value: object) -> None:
        self.variables[name] = ":".join(filter(None, (str(value), self.variables.get(name))))


def _with_tracing(layers: str) -> str:
    """The list of layers, with the tracing one, in a form that every release reads.

    Older loaders split it at semicolons. Newer ones split it at commas, and refuse a semicolon
    outside quotes. The program brings its own loader, so the list stands in both forms: to each
    loader, the other form is a name that it does not know.
    """
    names = dict.fromkeys([_TRACING_LAYER, *re.findall(r"\w+", layers)])
    if len(names) == 1:
        return _TRACING_LAYER
    return f'{",".join(names)},";{";".join(names)};"'


def _find_loader(given: str) -> Path:
    path = Path(given).absolute()
    for candidate in (path, path / _LOADER, path / "lib" / _LOADER):
        if candidate.is_file():
            return candidate
    raise InputError(f"--loader takes a {_LOADER} or its folder, and {given} is neither")
