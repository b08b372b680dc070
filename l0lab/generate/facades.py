"""The classes whose methods come from declarations."""

from adapter.ur.methods import UrMethods
from l0sim import DriverMethods

FACADES: tuple[type, ...] = (DriverMethods, UrMethods)
