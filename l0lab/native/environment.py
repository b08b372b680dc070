"""The environment that puts a program on the simulated device."""

import os
import re
from pathlib import Path

from adapter.intel.installation import install
from adapter.intel.releases import Release
from l0lab.running.setup import Setup
from l0sim import InputError
from l0sim.native import DriverServer, alternative_driver, stand_in_loader

_LOADER = "libze_loader.so.1"
_TRACING_LAYER = "UR_LAYER_TRACING"


class Environment:
    """Ours, with the user's choices, and then what the shim needs."""

    def __init__(self, setup: Setup, loader: str | None) -> None:
        if "" in setup.env:
            raise InputError("--env takes NAME=VALUE, and the name is missing")
        self.variables = dict(os.environ)
        self.release_libraries: Path | None = None
        self._loader = None if loader is None else _find_loader(loader)
        release = None if setup.adapter is None else Release.parse(setup.adapter)
        self.variables |= setup.env
        if release:
            self.variables |= release.environment
            self.release_libraries = install(release).libraries
            self._prepend("LD_LIBRARY_PATH", self.release_libraries)
            # A loader that the program finds by its own run path looks here too.
            self.variables.setdefault("UR_ADAPTERS_SEARCH_PATH", str(self.release_libraries))

    def connect(self, server: DriverServer) -> None:
        variables = self.variables
        variables |= server.environment
        if self._loader is None:
            shim = stand_in_loader()
            self._prepend("LD_LIBRARY_PATH", shim.parent)
        else:
            shim = alternative_driver()
            variables["ZE_ENABLE_ALT_DRIVERS"] = str(shim)
            # Only the name without a version is missing from some packages of the loader.
            Path(server.directory, "libze_loader.so").symlink_to(self._loader)
            for directory in (shim.parent, server.directory, self._loader.parent):
                self._prepend("LD_LIBRARY_PATH", directory)
        # Preloaded, it wins over a program's run path and can see UR's log. A space would end
        # the entry, and then the library path serves instead.
        self._prepend("LD_PRELOAD", shim.name if re.search(r"\s", str(shim)) else shim)
        self._prepend("ASAN_OPTIONS", "verify_asan_link_order=0")
        variables["UR_ENABLE_LAYERS"] = _with_tracing(variables.get("UR_ENABLE_LAYERS", ""))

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
