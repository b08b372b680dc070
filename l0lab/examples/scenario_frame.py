"""Makes a whole scenario of an example's few lines, so that no data file repeats the set-up."""

import ast
from collections.abc import Sequence

import adapter
import l0sim
from l0lab.examples.example import SIDES, Line, Listing, paragraphs, plain

# Each is made in this order and ended in the reverse, if the lines use it and do not assign it.
_PROPS = {
    "ur": ("sim.ur", ""),
    "ze": ("sim.ze", ""),
    "host": ("sim.host", ""),
    "device": ("ze.device_get()[0]", ""),
    "context": ("ze.context_create()", "ze.context_destroy(context)"),
    "memory": ("ze.mem_alloc_host(context, 64)", "ze.mem_free(context, memory)"),
    "pool": ("ze.event_pool_create(context, 2)", "ze.event_pool_destroy(pool)"),
    "event": ("ze.event_create(pool, 0)", "ze.event_destroy(event)"),
    "other_event": ("ze.event_create(pool, 1)", "ze.event_destroy(other_event)"),
    "counter": (
        "ze.counter_based_event_create2(context, device, CounterFlag.IMMEDIATE)",
        "ze.event_destroy(counter)",
    ),
    "module": (
        'ze.module_create(context, device, [KernelCode("work")])',
        "ze.module_destroy(module)",
    ),
    "kernel": ('ze.kernel_create(module, "work")', "ze.kernel_destroy(kernel)"),
    "queue": ("ze.command_queue_create(context, device)", "ze.command_queue_destroy(queue)"),
    "fence": ("ze.fence_create(queue)", "ze.fence_destroy(fence)"),
    "regular": ("ze.command_list_create(context, device)", "ze.command_list_destroy(regular)"),
    "mutable": (
        "ze.command_list_create(context, device, mutable=0)",
        "ze.command_list_destroy(mutable)",
    ),
    "immediate": (
        "ze.command_list_create_immediate(context, device)",
        "ze.command_list_host_synchronize(immediate)\nze.command_list_destroy(immediate)",
    ),
    "other_list": (
        "ze.command_list_create_immediate(context, device)",
        "ze.command_list_host_synchronize(other_list)\nze.command_list_destroy(other_list)",
    ),
    "in_order": (
        "ze.command_list_create_immediate(context, device, flags=CommandQueueFlag.IN_ORDER)",
        "ze.command_list_host_synchronize(in_order)\nze.command_list_destroy(in_order)",
    ),
}


def scenario(body: Sequence[Line]) -> list[Line]:
    used, assigned = set[str](), set[str]()
    for side in SIDES:
        text = "\n".join(line.text for line in Listing(tuple(body)).lines_of(side))
        used |= _names(text, ast.Load)
        assigned |= _names(text, ast.Store)
    made, ended = list[str](), list[str]()
    for name, (make, end) in reversed(_PROPS.items()):
        if name in used - assigned:
            used |= _names(make, ast.Load)
            made.insert(0, f"{name} = {make}")
            ended += end.splitlines()
    imports = [
        f"from {package.__name__} import {', '.join(names)}"
        for package in (adapter, l0sim)
        if (names := sorted(used.intersection(package.__all__)))
    ]
    inside = paragraphs(plain(made), body, plain(ended))
    start = [*imports, "", ""] * bool(imports)
    return [*plain([*start, "def scenario(sim):"]), *(line.indented("    ") for line in inside)]


def _names(source: str, context: type[ast.expr_context]) -> set[str]:
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}
