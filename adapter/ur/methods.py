"""A method for each declared function. mypy and editors read the generated stub instead."""

from adapter.ur.entry import entry_point
from adapter.ur.functions import DECLARED
from l0sim import add_methods


class UrMethods:
    pass


add_methods(UrMethods, DECLARED.values(), entry_point)
