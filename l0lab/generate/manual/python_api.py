"""The names that programs can rely on."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Enum
from importlib import import_module
from types import ModuleType
from typing import Any

import adapter
import l0lab
import l0sim
from adapter.sycl.queue import Handler, SyclQueue
from l0lab.generate.manual.docstrings import attribute_docs, one_line, own_doc, table
from l0lab.reports.pages import Page

_MEMBERS = {
    "Sim": "ur ze host machine devices device context queue usm kernel expect note",
    "Setup": "checks kernels skipped_checks suppress baseline moves_bytes",
    "Run": "errors verdict as_data",
    "Case": "draws on_intel",
    "Entry": "cases timing_dependent defect",
    "Ur": "calls finish",
    "PoolStrategy": "source acquire release open_queue retire_queue close",
    "EventSource": "create reset destroy can_reuse needs_pool create_pool destroy_pool trim lock "
    "atomic current_thread read_clock_ns",
    "EventKey": "device",
    "PooledEvent": "key home",
    "DriverPool": "size used",
    "SyclContext": "queue",
    "SyclQueue": "submit begin_recording end_recording get_native",
    "Handler": "depends_on accessor fill memcpy parallel_for host_task",
    "Machine": "ze host profile faults findings peak_live finish",
    "Finding": "rule severity message",
    "Faults": "during points unreached",
    "Host": "malloc read write spawn join lock sleep now_ns",
}
"""Those that are promised, beside each API function. A class has others for l0sim's own use."""
_MADE_BY_USERS = {
    *("Setup", "Case", "Entry", "Defect", "EventKey", "NativeProperties", "SyclContext"),
    *("Machine", "KernelCode", "LaunchChange"),
}
_FOR_OUR_OWN_USE = {"without", "profile", "observers", "kept_contexts", "judges", "under_sycl"}
_HOMES_OF_CONSTANTS = {"FOREVER": "l0sim.device.waiting", "SPIRV_MAGIC": "l0sim.compiled.spirv"}


def page() -> Page:
    page = Page(
        "Python API",
        "Programs can rely on these names, imported from `l0lab`, `adapter` and `l0sim` "
        "themselves. Their sub-modules are private, apart from the steps that `l0sim steps` lists.",
    )
    faults = type(l0sim.Machine().faults)
    reached: dict[ModuleType, list[type]] = {adapter: [SyclQueue, Handler], l0sim: [faults]}
    for package in l0lab, adapter, l0sim:
        things = {name: getattr(package, name) for name in package.__all__}
        enums = {name: thing for name, thing in things.items() if isinstance(thing, type(Enum))}
        plain = [
            n
            for n, thing in things.items()
            if n not in enums and callable(thing) and not own_doc(thing)
        ]
        page.add(package.__name__, own_doc(package).partition("\n")[0])
        things |= {kind.__name__: kind for kind in reached.get(package, ())}
        for name in sorted(things.keys() - {*enums, *plain}, key=str.lower):
            page.add(name, *_describe(name, things[name]), level=3)
        if plain:
            page.add(f"Other handles in {package.__name__}", _quoted(plain), level=3)
        if enums:
            rows = ((f"`{name}`", _quoted(kind.__members__)) for name, kind in enums.items())
            page.add(f"Values in {package.__name__}", table(("Enum", "Members"), rows), level=3)
    return page


def _describe(name: str, thing: Any) -> Iterator[str]:
    if not callable(thing):
        yield attribute_docs(import_module(_HOMES_OF_CONSTANTS[name]))[name]
        return
    if name in _MADE_BY_USERS or not inspect.isclass(thing):
        yield _call(name, thing)
    yield own_doc(thing)
    if members := _MEMBERS.get(name, "").split():
        yield table(("Member", "Meaning"), (_member(thing, each) for each in members))
    groups = defaultdict(list)
    for member, method in inspect.getmembers(thing, lambda each: hasattr(each, "declarations")):
        groups[method.__module__.rpartition(".")[2].replace("_", " ")].append(member)
    for group, members in sorted(groups.items()):
        yield table((group.capitalize(), ""), (_member(thing, each) for each in members))


def _member(owner: type, name: str) -> tuple[str, str]:
    if inspect.isfunction(method := getattr(owner, name, None)):
        return _call(name, method), one_line(method.__doc__)
    return f"`{name}`", attribute_docs(owner)[name]


def _call(name: str, function: Callable[..., object]) -> str:
    """A parameter that may be left out has an `=`."""
    words: list[str] = []
    for each in inspect.signature(function).parameters.values():
        if each.name in ("self", *_FOR_OUR_OWN_USE):
            continue
        stars = "*" * (each.kind is each.VAR_POSITIONAL) + "**" * (each.kind is each.VAR_KEYWORD)
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        words.append(stars + each.name + "=" * (each.default is not each.empty))
    return f"`{name}({', '.join(words)})`"


def _quoted(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names)
