"""The choices that a run depends on."""

import os
import re
from collections.abc import Callable, Iterable, Mapping

from attrs import field, frozen

from adapter import Defect, PoolStrategy, Ur
from adapter.common.settings import RUNTIME_PREFIXES
from l0lab.running.baseline import Baseline, load_baseline
from l0lab.running.suppressions import Suppressions, load_suppressions
from l0sim import DEFAULT_DEVICE, Machine, Profile, Watch, load_profile

_SOUNDS_SECRET = re.compile("TOKEN|SECRET|PASSW|CREDENTIAL|LICENSE|KEY|AUTH|://.*@")


def _names(names: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def _defects(given: str | Defect | Iterable[str | Defect]) -> tuple[str | Defect, ...]:
    return (given,) if isinstance(given, str | Defect) else tuple(dict.fromkeys(given))


def _watches(kinds: str | Iterable[str | Watch]) -> tuple[Watch, ...]:
    return tuple(dict.fromkeys(map(Watch, (kinds,) if isinstance(kinds, str) else kinds)))


def _baseline(source: str | os.PathLike[str] | Baseline | None) -> Baseline | None:
    return load_baseline(source) if isinstance(source, str | os.PathLike) else source


def _loaded(source: str | os.PathLike[str] | Suppressions | None) -> Suppressions | None:
    return load_suppressions(source) if isinstance(source, str | os.PathLike) else source


@frozen(kw_only=True)
class Setup:
    """What the command line's options of the same names hold. None leaves the default.

    `a | b` lays `b` over `a`. The shell's variables are never read.
    """

    adapter: str | None = None
    defects: tuple[str | Defect, ...] = field(default=(), converter=_defects)
    env: Mapping[str, str] = field(factory=dict)
    device: str | None = None
    schedule: str | None = None
    pool: str | type[PoolStrategy] | None = None
    faults: tuple[str, ...] = field(default=(), converter=_names)
    pedantic: bool = False
    checks: bool = True
    """False for `--no-checks`."""
    kernels: bool = True
    """False for `--kernels off`."""
    kernel_timeout_s: float | None = None
    skipped_checks: tuple[Watch, ...] = field(default=(), converter=_watches)
    """The values of `--skip-check`."""
    suppress: Suppressions | None = field(default=None, converter=_loaded)
    """Given as a path, which is read at once."""
    baseline: Baseline | None = field(default=None, converter=_baseline)
    """Given as the path of a JSON report."""
    timeline: str | os.PathLike[str] | None = None
    moves_bytes: bool = True
    """Without it commands touch no memory, so sizes cost nothing. No option holds it."""
    without: frozenset[str] = frozenset()
    """Defects of its own that a preset leaves out. No option holds them."""
    profile: Profile | None = None
    """Stands in for the profile that `device` names. No option holds it."""
    observers: tuple[Callable[[Machine, Ur], None], ...] = ()
    """Each is called with the fresh machine and adapter. No option holds them."""

    def __or__(self, other: "Setup") -> "Setup":
        """Return both sets of choices. Where they differ, `other` wins."""
        return Setup(
            adapter=self.adapter if other.adapter is None else other.adapter,
            defects=self.defects + other.defects,
            env={**self.env, **other.env},
            device=self.device if other.device is None else other.device,
            schedule=self.schedule if other.schedule is None else other.schedule,
            pool=self.pool if other.pool is None else other.pool,
            faults=self.faults + other.faults,
            pedantic=self.pedantic or other.pedantic,
            checks=self.checks and other.checks,
            kernels=self.kernels and other.kernels,
            kernel_timeout_s=other.kernel_timeout_s or self.kernel_timeout_s,
            skipped_checks=self.skipped_checks + other.skipped_checks,
            suppress=other.suppress or self.suppress,
            baseline=other.baseline or self.baseline,
            timeline=self.timeline if other.timeline is None else other.timeline,
            moves_bytes=self.moves_bytes and other.moves_bytes,
            without=self.without | other.without,
            profile=self.profile if other.profile is None else other.profile,
            observers=self.observers + other.observers,
        )

    @property
    def device_name(self) -> str:
        return DEFAULT_DEVICE if self.device is None else self.device

    def load_profile(self) -> Profile:
        """Return the profile that a run has. It may read a file, and raise `InputError`."""
        return self.profile or load_profile(self.device_name)

    @property
    def pool_name(self) -> str | None:
        pool = self.pool
        return f"{pool.__module__}:{pool.__qualname__}" if isinstance(pool, type) else pool

    @property
    def defect_names(self) -> list[str]:
        return [each if isinstance(each, str) else each.name for each in self.defects]

    @property
    def users_objects(self) -> list[str]:
        """The `module:OBJECT` names among its choices."""
        return [name for name in (self.pool_name or "", *self.defect_names) if ":" in name]

    @property
    def public_env(self) -> dict[str, str]:
        """The runtime's own variables. The value of another may be a secret, and is never shown."""
        return {
            name: value
            for name, value in self.env.items()
            if name.startswith(RUNTIME_PREFIXES) and not _SOUNDS_SECRET.search(f"{name} {value}")
        }

    @property
    def shown_env(self) -> dict[str, str]:
        """All the variables, as a report gives them."""
        return dict.fromkeys(self.env, "(hidden)") | self.public_env

    def options(self) -> list[str]:
        """Return the options that make these choices, less outputs and secrets."""
        pairs = [
            ("--adapter", self.adapter),
            *(("--defect", name) for name in self.defect_names),
            *(("--env", f"{name}={value}") for name, value in self.public_env.items()),
            ("--device", self.device),
            ("--schedule", self.schedule),
            ("--pool", self.pool_name),
            *(("--fault", spec) for spec in self.faults),
            ("--kernels", None if self.kernels else "off"),
            ("--kernel-timeout", f"{self.kernel_timeout_s:g}" if self.kernel_timeout_s else None),
            *(("--skip-check", kind.value) for kind in self.skipped_checks),
            ("--suppress", self.suppress.path if self.suppress else None),
            ("--baseline", self.baseline.path if self.baseline else None),
        ]
        words = [word for flag, value in pairs if value is not None for word in (flag, value)]
        return words + ["--pedantic"] * self.pedantic + ["--no-checks"] * (not self.checks)
