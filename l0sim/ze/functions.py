"""The parts of the API, and the table of the functions that they declare."""

from l0sim.core.declarations import declared_by
from l0sim.ze.declaration import Role, ZeFunction
from l0sim.ze.parts.barriers import Barriers
from l0sim.ze.parts.discovery import Discovery
from l0sim.ze.parts.events import Events
from l0sim.ze.parts.graphs import Graphs
from l0sim.ze.parts.kernels import Kernels
from l0sim.ze.parts.launches import Launches
from l0sim.ze.parts.lists import Lists
from l0sim.ze.parts.mutable_lists import MutableLists
from l0sim.ze.parts.queues import Queues
from l0sim.ze.parts.transfers import Transfers
from l0sim.ze.parts.usm import Usm

_OF_WORK = (Events, Queues, Lists, Barriers, Transfers, Launches, MutableLists, Graphs)
_OF_RESOURCES = (Discovery, Usm, Kernels)

ZE_FUNCTIONS = declared_by((*_OF_WORK, *_OF_RESOURCES), ZeFunction)
"""By real name. The C driver also answers some queries by itself, none of which can fail."""


def concerns_work(name: str) -> bool:
    """Whether the function has a part in giving the device work, in ordering or in awaiting it."""
    function = ZE_FUNCTIONS.get(name)
    return bool(function and function.part in _OF_WORK and function.declaration.role != Role.QUERY)


def is_an_append(name: str) -> bool:
    function = ZE_FUNCTIONS.get(name)
    return bool(function and function.declaration.role is Role.APPEND)


def gives_work(name: str) -> bool:
    """Whether the function appends a copy, a fill or a kernel."""
    return is_an_append(name) and ZE_FUNCTIONS[name].part in (Transfers, Launches)
