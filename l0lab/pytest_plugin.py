"""The pytest plugin.

Every pytest run in the environment loads this, whatever its versions of pytest and pluggy. So it
uses only their oldest hooks, and imports the simulator only on use.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pytest

from l0lab.errors import OWN_ERROR_STATUS, InternalError

if TYPE_CHECKING:
    from l0lab.running.sim import Sim
    from l0lab.testing.variants import Variant

_MARKERS = (
    "l0sim(adapter=, device=, schedule=, pool=, schedules=, env=, defects=, expect=): how the "
    "`sim` fixture is set up. A list for one of the first four runs the test once with each.",
    "l0sim_regression(before=, after=, expect=None): run the test on one release, preset or build, "
    "where it must draw an error, and on another, where it must not. Or give a defect instead.",
)
_OWN_ERROR = "l0sim_own_error"


class _OwnErrors:
    """Keeps a bug in l0sim from passing for a test's failure, expected or not."""

    def __init__(self) -> None:
        self._seen = False

    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        # This runs before pytest's own, whose report takes the property to xdist's controller.
        if call.excinfo is not None and isinstance(call.excinfo.value, InternalError):
            item.user_properties.append((_OWN_ERROR, str(call.excinfo.value)))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._seen |= any(name == _OWN_ERROR for name, _ in report.user_properties)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._seen:
            session.exitstatus = OWN_ERROR_STATUS


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("l0sim", "simulated Level Zero GPU")
    for name in ("adapter", "device", "schedule"):
        group.addoption(
            f"--l0sim-{name}",
            action="append",
            metavar="NAME",
            help=f"the {name} for each `sim` test whose marker names none; repeatable",
        )
    group.addoption(
        "--l0sim-schedules",
        type=int,
        default=0,
        metavar="N",
        help="also run each `sim` test under N random schedules",
    )


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    config.pluginmanager.register(_OwnErrors())


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "l0sim_variant" in metafunc.fixturenames:
        from l0lab.testing.variants import variants_of

        variants = variants_of(metafunc.definition)
        if len(variants) > 1:
            ids = [variant.label for variant in variants]
            metafunc.parametrize("l0sim_variant", variants, indirect=True, ids=ids)


def pytest_runtest_setup(item: pytest.Item) -> None:
    marked = any(marker.name in ("l0sim", "l0sim_regression") for marker in item.own_markers)
    if marked and "sim" not in getattr(item, "fixturenames", ()):
        pytest.fail("the test has an l0sim marker, but does not take `sim`", pytrace=False)


@pytest.fixture
def l0sim_variant(request: pytest.FixtureRequest) -> Variant:
    """The choices that this run of a `sim` test has."""
    from l0lab.testing.variants import variants_of

    variant: Variant = getattr(request, "param", None) or variants_of(request.node)[0]
    return variant


@pytest.fixture
def sim(request: pytest.FixtureRequest, l0sim_variant: Variant) -> Iterator[Sim]:
    """A fresh machine and adapter under the checks. An error finding fails the test."""
    from l0lab.testing.checked import CheckedTest

    item = request.node
    checked = CheckedTest(item, l0sim_variant)
    opened = checked.open()
    item.runtest = partial(checked.run, item.runtest)
    yield opened
    # pytest keeps every item to the end of the run.
    del item.runtest
    checked.close()
