import pytest

from l0sim import Machine
from l0sim.native import NativeDriver


@pytest.fixture
def attach():
    """Returns a function that makes a machine, and attaches it to this process."""
    made = []

    def attach(*options, **keywords):
        machine = Machine(*options, **keywords)
        made.append((machine, NativeDriver(machine)))
        return made[-1]

    yield attach
    for machine, driver in made:
        driver.close()
        machine.scheduler.stop()
