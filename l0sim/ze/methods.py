"""A method for each declared function. mypy and editors read the generated stub instead."""

from l0sim.core.declarations import add_methods
from l0sim.ze.entry import entry_point
from l0sim.ze.functions import ZE_FUNCTIONS


class DriverMethods:
    pass


_IN_PYTHON = (function for function in ZE_FUNCTIONS.values() if function.declaration.in_python)
add_methods(DriverMethods, _IN_PYTHON, entry_point)
