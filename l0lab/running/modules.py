"""The user's own modules as bytes, for a worker that has other copies of them or none."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from modulefinder import ModuleFinder
from pathlib import Path
from typing import NamedTuple

from l0lab.running.scripts import ScriptFile

_OURS = ["l0sim", "adapter", "l0lab"]


class Module(NamedTuple):
    path: str
    source: bytes


def users_modules(scripts: Iterable[ScriptFile], pools: Iterable[str]) -> dict[str, Module]:
    """Return the modules of `pools`, and all that those or `scripts` import from nearby."""
    scripts = list(scripts)
    on_the_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    # An installed package may have compiled parts, and is the worker's own to have.
    own = [folder for folder in on_the_path if folder and not folder.endswith("-packages")]
    finder = ModuleFinder([*(each.folder for each in scripts), *own, os.getcwd()], excludes=_OURS)
    # What cannot be read here is reported when it is imported.
    for script in scripts:
        with suppress(Exception):
            finder.scan_code(
                compile(script.source, script.path, "exec"), finder.add_module("__main__")
            )
    for name in (pool.partition(":")[0].removesuffix(".py") for pool in pools if ":" in pool):
        with suppress(Exception):
            finder.import_hook(name)
    paths = {
        name: getattr(module, "__file__", None) or "" for name, module in finder.modules.items()
    }
    return {
        name: Module(path, Path(path).read_bytes())
        for name, path in paths.items()
        if path.endswith(".py")
    }


class _Loader(SourceLoader):
    def __init__(self, module: Module) -> None:
        self._module = module

    def get_filename(self, fullname: str) -> str:
        return self._module.path

    def get_data(self, path: str) -> bytes:
        return self._module.source


class _Finder(MetaPathFinder):
    def __init__(self, modules: Mapping[str, Module]) -> None:
        self._modules = modules

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        module = self._modules.get(name)
        return module and spec_from_file_location(name, module.path, loader=_Loader(module))


@contextmanager
def importing_from(modules: Mapping[str, Module]) -> Iterator[None]:
    """In the block, an import of one of `modules` gets those bytes."""
    older = {name: sys.modules.pop(name) for name in modules if name in sys.modules}
    sys.meta_path.insert(0, finder := _Finder(modules))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update(older)
