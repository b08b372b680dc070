"""A context's own list is created with an undefined flag."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, NO_IN_ORDER_LISTS
from l0lab.running.sim import Sim


def create_a_context(sim: Sim) -> None:
    sim.ur.context_release(sim.ur.context_create(sim.devices))


ENTRY = Entry(
    name="sync-list-wrong-in-order-flag",
    title="A context's own list is created with an undefined flag",
    adapter="v1",
    upstream="intel/llvm #17199, fixed by b06fc28e9",
    story="""
        A context has a synchronous immediate list, which must be in-order to work with
        counter-based events. The code asked for that with the flag of a list descriptor, 0x8. An
        immediate list takes a queue descriptor, where in-order is 0x2 and 0x8 means nothing.
        """,
    cases=(
        Case(
            "driver in-order lists are on",
            create_a_context,
            IN_ORDER_LISTS,
            draws="ZE-FLAGS-UNDEFINED",
        ),
        Case("they are off", create_a_context, NO_IN_ORDER_LISTS, twin=True),
    ),
)
