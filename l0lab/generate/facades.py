"""The classes whose methods come from declarations."""

from l0sim import DriverMethods

FACADES: tuple[type, ...] = (DriverMethods,)
