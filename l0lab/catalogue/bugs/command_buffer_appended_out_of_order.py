"""The copy list of an appended command buffer does not follow its in-order queue."""

from l0lab.catalogue.bugs.command_buffer_skips_in_order_queue import by_wait_list
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, NO_IN_ORDER_LISTS
from l0lab.catalogue.recordings import APPENDED
from l0lab.catalogue.risk import Harm, Reach, Risk

ENTRY = Entry(
    name="command-buffer-appended-out-of-order",
    title="An appended command buffer's copies pass its in-order queue",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.DATA, "a graph with copies on an in-order queue"),
    story="""
        With UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH=1, the default of 2025.1 on PVC, v1 appends
        a command buffer's copies to the queue's copy list and the rest to its compute list. Both
        get the compute list's dependencies. Those leave out what an in-order driver list implies,
        and with no wait list they are not gathered at all, so each list passes the other.
        """,
    cases=(
        Case(
            "it waits for a fill, on in-order lists",
            by_wait_list,
            APPENDED | IN_ORDER_LISTS,
            draws="ZE-MEM-RACE",
        ),
        Case("the lists are not in-order", by_wait_list, APPENDED | NO_IN_ORDER_LISTS, twin=True),
    ),
    figures=("zeCommandListImmediateAppendCommandListsExp",),
)
