"""The classes whose methods come from declarations."""

FACADES: tuple[type, ...] = ()
