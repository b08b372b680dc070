"""Which of UR's adapters a native program uses, from who makes the driver's objects."""

from contextlib import suppress
from functools import cache
from mmap import PROT_READ, mmap
from pathlib import Path
from typing import Any

from adapter.intel.releases import RELEASES
from l0sim import Call, Holdings, Machine

_ADAPTER = "libur_adapter_level_zero"
_COMPILER = b"oneAPI DPC++/C++ Compiler "
_ADAPTERS_OWN_TEXT = b"ZE ---> "


class UsedAdapters:
    def __init__(self, machine: Machine, holdings: Holdings) -> None:
        self.contexts: set[Call] = set()
        """The calls in which an adapter made a context."""
        self._paths: dict[Path, None] = {}
        self._is_linked_in = False
        self._holdings = holdings
        machine.hooks.created.append(self._note)

    @property
    def name(self) -> str:
        return f"the program's {' and '.join(self._kinds)}" if self._paths else "Level Zero"

    @property
    def kind(self) -> str | None:
        return self._kinds[0] if len(self._kinds) == 1 else None

    @property
    def release(self) -> str | None:
        """Intel builds each release with that release's compiler, or the last before it."""
        found = next(filter(None, map(_compiler_of, self._paths)), None)
        return found if found in RELEASES else None

    @property
    def _kinds(self) -> list[str]:
        return sorted({"v2" if "_v2" in path.name else "v1" for path in self._paths})

    def doubts(self, chosen: Path | None, observed: bool) -> list[str]:
        remarks = [
            f"The program used {path}, not the adapter that was chosen."
            for path in self._paths
            if chosen and path not in {each.resolve() for each in chosen.glob(f"{_ADAPTER}*")}
        ]
        if self._is_linked_in:
            remarks.append(
                "The program's adapter is linked statically, so its calls pass for the program's "
                "own, and --adapter cannot replace it. Configure UR with -DUR_STATIC_LOADER=OFF "
                "-DUR_STATIC_ADAPTER_L0=OFF -DUR_STATIC_ADAPTER_L0_V2=OFF -DUR_ENABLE_TRACING=ON."
            )
        if self._paths and not observed:
            remarks.append(
                "The program's UR calls were not seen, so UR's promises were not checked. Its UR "
                "may lack the tracing layer (-DUR_ENABLE_TRACING=ON) or want a newer XPTI than "
                "l0sim's, or a wrapper may reset UR_ENABLE_LAYERS or LD_PRELOAD."
            )
        return remarks

    def _note(self, handle: Any) -> None:
        # With the driver's default context, a list is the first thing that an adapter makes.
        if handle.kind not in ("context", "command_list"):
            return
        for site in handle.made_within.sites:
            if site.module.startswith(_ADAPTER):
                self.contexts.add(handle.context.origin)
                self._paths[Path(site.path)] = None
                self._holdings.lends_events |= "_v2" in site.module
                return
        self._is_linked_in |= any(_has_an_adapter(s.path) for s in handle.made_within.sites[:1])


def _compiler_of(path: Path) -> str | None:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        contents = mmap(file.fileno(), 0, prot=PROT_READ)
        if (at := contents.rfind(_COMPILER)) >= 0:
            return contents[at + len(_COMPILER) : at + 64].split()[0].decode(errors="replace")
    return None


@cache
def _has_an_adapter(path: str) -> bool:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return mmap(file.fileno(), 0, prot=PROT_READ).find(_ADAPTERS_OWN_TEXT) >= 0
    return False
