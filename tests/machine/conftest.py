from types import SimpleNamespace

import pytest
from ze_rig import Rig


@pytest.fixture(params=["timed", "eager", "lazy", "random:1", "random:2"])
def schedule(request):
    return request.param


@pytest.fixture
def rig(schedule):
    """A PVC under each schedule, for a test that looks at the findings itself."""
    return Rig(schedule)


@pytest.fixture
def clean(rig):
    """The same, for a correct program: the test fails if there is any finding."""
    yield rig
    assert rig.findings == []


@pytest.fixture(params=[False, True], ids=["wrong", "right"])
def twin(request, rig):
    """Runs a story twice: `if twin.right` guards the step that makes it correct."""

    def expect(rule, *phrases, **options):
        if request.param:
            assert rig.findings == []
        else:
            rig.found(rule, *phrases, **options)

    return SimpleNamespace(right=request.param, expect=expect)
