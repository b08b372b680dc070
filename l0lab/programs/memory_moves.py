"""Steps on buffers, rows, queue-ordered memory and host tasks, and frees under pending work."""

from weakref import WeakKeyDictionary

from l0lab.programs.moves import CELL, SIZE, Span, any_size, move, pattern, span
from l0lab.programs.order import BUFFERS, Cell, MemoryModel, QueueModel, Touch
from l0lab.programs.writer import Writer

_MAP_FLAGS = ("READ", "READ", "READ | MapFlag.WRITE", "WRITE", "WRITE_INVALIDATE_REGION")
_MOST_ORDERED = 3
_ordered_kinds: WeakKeyDictionary[Writer, str] = WeakKeyDictionary()
"""One for each program, as addresses decide in which order upstream sweeps its pools."""


def add_buffers(w: Writer) -> None:
    """Add two buffers, and a sub-buffer of the second."""
    w.memory += [_new_buffer(w), parent := _new_buffer(w)]
    name = w.dice.name("b")
    w.lines.append(f"{name} = ur.mem_buffer_partition({parent.name}, {2 * CELL}, {2 * CELL})")
    w.memory.append(MemoryModel(name, "sub-buffer", 2 * CELL, parent.cells))
    w.last_lines += [f"ur.mem_release({memory.name})" for memory in w.memory[-3:]]


def in_buffer(part: Span) -> str:
    return f"{part.memory.name}, {part.offset}, {part.size}"


def _new_buffer(w: Writer) -> MemoryModel:
    """Return a buffer whose every byte is, or will be, defined."""
    dice = w.dice
    buffer = MemoryModel(dice.name("b"), "buffer", SIZE, [Cell()])
    create = f"{buffer.name} = ur.mem_buffer_create(sim.context, {SIZE}"
    way = dice.pick(("copy", "copy", "use", "use", "fill", "fill", "fill", "map"))
    if way == "copy":
        source = span(w, 0, SIZE, "host")
        w.await_commands(Touch(source.cells).conflicts())
        w.lines.append(f"{create}, MemFlag.ALLOC_COPY_HOST_POINTER, {source})")
    elif way == "use":
        # From now on the program sees this memory only through maps.
        own = dice.name("own")
        allocate = dice.pick((f'sim.usm("host", {SIZE})', f"sim.host.malloc({SIZE})"))
        w.lines.append(f"{own} = {allocate}")
        w.lines.append(f"sim.host.write({own}, bytes(range({SIZE})))")
        w.lines.append(f"{create}, MemFlag.USE_HOST_POINTER, {own})")
    else:
        w.lines.append(f"{create}{dice.pick(('', ', MemFlag.ALLOC_HOST_POINTER'))})")
        queue, whole = dice.pick(w.queues), Span(buffer, 0, SIZE)
        if way == "fill":
            _fill_part(w, queue, whole)
        else:
            _map_parts(w, queue, [whole], "WRITE_INVALIDATE_REGION")
    return buffer


def _fill_part(w: Writer, queue: QueueModel, to: Span) -> None:
    arguments = f"{to.memory.name}, {pattern(w)!r}, {to.offset}, {to.size}"
    w.enqueue(queue, f"enqueue_mem_buffer_fill({queue.name}, {arguments}", Touch(writes=to.cells))


def _read_part(w: Writer, queue: QueueModel, part: Span, may_block: bool = True) -> None:
    host = span(w, queue.device, part.size, "host")
    call = f"enqueue_mem_buffer_read({queue.name}, {in_buffer(part)}, {host}"
    w.enqueue(queue, call, Touch(part.cells, host.cells), may_block=may_block)


def _map_parts(w: Writer, queue: QueueModel, parts: list[Span], flags: str) -> None:
    """Map parts of one buffer that do not overlap, use them on the host, and unmap them."""
    buffer, cells = parts[0].memory.name, parts[0].cells
    touch = Touch(cells) if flags == "READ" else Touch(writes=cells)
    views = [w.dice.name("view") for _ in parts]
    mapped = 0
    for view, part in zip(views, parts, strict=True):
        arguments = f"{queue.name}, {buffer}, MapFlag.{flags}, {part.offset}, {part.size}"
        call = f"enqueue_mem_buffer_map({arguments}"
        mapped |= w.enqueue(queue, call, touch, may_block=True, output=view).covers
    w.await_commands(mapped)
    for view, part in zip(views, parts, strict=True):
        if flags.startswith("READ"):
            w.lines.append(f"sim.host.read({view}, {part.size})")
        if flags != "READ":
            size = part.size if flags == "WRITE_INVALIDATE_REGION" else CELL // 2
            w.lines.append(f"sim.host.write({view}, {pattern(w)[:1]!r} * {size})")
    for view in views:
        if w.dice.chance(0.2):
            queue = w.dice.pick(w.queues)
        w.enqueue(queue, f"enqueue_mem_unmap({queue.name}, {buffer}, {view}", touch)


@move(3, "buffers")
def _read_buffer(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    _read_part(w, queue, span(w, queue.device, any_size(w), *BUFFERS))


@move(2, "buffers")
def _write_buffer(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    part = span(w, queue.device, any_size(w), *BUFFERS)
    host = span(w, queue.device, part.size, "host")
    call = f"enqueue_mem_buffer_write({queue.name}, {in_buffer(part)}, {host}"
    w.enqueue(queue, call, Touch(host.cells, part.cells), may_block=True)


@move(2, "buffers")
def _fill_buffer(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    _fill_part(w, queue, span(w, queue.device, any_size(w), *BUFFERS))


@move(2, "buffers")
def _copy_buffer(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    to = span(w, queue.device, CELL * w.dice.pick((1, 2)), *BUFFERS)
    source = span(w, queue.device, to.size, *BUFFERS, besides=to)
    arguments = f"{source.memory.name}, {to.memory.name}, {source.offset}, {to.offset}, {to.size}"
    call = f"enqueue_mem_buffer_copy({queue.name}, {arguments}"
    w.enqueue(queue, call, Touch(source.cells, to.cells))


@move(2, "buffers")
def _copy_rect(w: Writer) -> None:
    """Of one slice, as the simulated driver takes a deeper region in pieces from Python alone."""
    queue, verb = w.dice.pick(w.queues), w.dice.pick(("read", "write", "copy"))
    first = span(w, queue.device, SIZE, *BUFFERS)
    kinds = BUFFERS if verb == "copy" else ("host",)
    second = span(w, queue.device, SIZE, *kinds, besides=first)
    layout = "(2, 1, 0), (1, 0, 0), (5, 3, 1), 8, 0, 10, 0"
    arguments = f"{first}, {second}, {layout}" if verb == "copy" else f"{first}, {layout}, {second}"
    source, to = (second, first) if verb == "write" else (first, second)
    call = f"enqueue_mem_buffer_{verb}_rect({queue.name}, {arguments}"
    w.enqueue(queue, call, Touch(source.cells, to.cells), may_block=verb != "copy")


@move(3, "buffers")
def _map(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    parts = [part := span(w, queue.device, any_size(w), *BUFFERS)]
    if part.offset and w.dice.chance(0.3):
        parts.append(Span(part.memory, 0, CELL))
    _map_parts(w, queue, parts, w.dice.pick(_MAP_FLAGS))


@move(1, "frees")
def _free_under_work(w: Writer) -> None:
    """UR has a free wait for the commands that use the memory."""
    dice, queue, name = w.dice, w.dice.pick(w.queues), w.dice.name("m")
    kind, cells = dice.pick(("host", "device", "shared")), [Cell()]
    where = "" if kind == "host" else f"sim.devices[{queue.device}], "
    w.lines.append(f"{name} = ur.usm_{kind}_alloc(sim.context, {where}{SIZE})")
    fill = f"enqueue_usm_fill({queue.name}, {name}, {pattern(w)!r}, {SIZE}"
    w.enqueue(queue, fill, Touch(writes=cells))
    queue = dice.pick([each for each in w.queues if each.device == queue.device])
    to = span(w, queue.device, SIZE)
    w.enqueue(
        queue, f"enqueue_usm_memcpy({queue.name}, {to}, {name}, {SIZE}", Touch(cells, to.cells)
    )
    w.lines.append(f"ur.usm_free(sim.context, {name})")


@move(1, "frees")
def _release_under_work(w: Writer) -> None:
    """As in OpenCL, to which UR refers, a buffer outlives its commands."""
    if "buffers" in w.features:
        whole = Span(_new_buffer(w), 0, SIZE)
        if w.dice.chance(0.5):
            _fill_part(w, w.dice.pick(w.queues), whole)
        _read_part(w, w.dice.pick(w.queues), whole, may_block=False)
        w.lines.append(f"ur.mem_release({whole.memory.name})")


@move(2, "rows")
def _copy_rows(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    to = span(w, queue.device, SIZE)
    source = span(w, queue.device, SIZE, besides=to)
    call = f"enqueue_usm_memcpy_2d({queue.name}, {to}, 16, {source}, 12, 6, 4"
    w.enqueue(queue, call, Touch(source.cells, to.cells), may_block=True)


@move(1, "row-fills")
def _fill_rows(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    to = span(w, queue.device, SIZE)
    call = f"enqueue_usm_fill_2d({queue.name}, {to}, 16, {pattern(w)!r}, 6, 4"
    w.enqueue(queue, call, Touch(writes=to.cells))


@move(1, "odd-fills")
def _odd_fill(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    to = span(w, queue.device, CELL)
    call = f"enqueue_usm_fill({queue.name}, {to}, b'abc', 15"
    w.enqueue(queue, call, Touch(writes=to.cells))


@move(1, "hints")
def _prefetch(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    part = span(w, queue.device, SIZE, "host", "shared")
    direction = ", to_device=False" * w.dice.chance(0.2)
    w.enqueue(queue, f"enqueue_usm_prefetch({queue.name}, {part}, {SIZE}{direction}", Touch())


@move(1, "hints")
def _advise(w: Writer) -> None:
    """It takes no wait list, so the events that the program holds are put aside for it."""
    queue = w.dice.pick(w.queues)
    part = span(w, queue.device, SIZE, "host", "shared")
    held, w.events = w.events, []
    w.enqueue(queue, f"enqueue_usm_advise({queue.name}, {part}, {SIZE}", Touch())
    w.events = held + w.events


@move(6, "ordered-memory")
def _allocate_or_free(w: Writer) -> None:
    dice, queue = w.dice, w.dice.pick(w.queues)
    live = [m for m in w.memory if m.kind == "ordered" and m.device == queue.device]
    if len(live) == _MOST_ORDERED or (live and dice.chance(0.6)):
        w.memory.remove(memory := dice.pick(live))
        call = f"enqueue_usm_free_exp({queue.name}, {memory.name}"
        w.enqueue(queue, call, Touch(writes=memory.cells))
        return
    if w not in _ordered_kinds:
        _ordered_kinds[w] = dice.pick(("device", "device", "shared", "host"))
    memory = MemoryModel(dice.name("m"), "ordered", SIZE, [Cell() for _ in range(4)], queue.device)
    touch, size = Touch(writes=memory.cells), SIZE * dice.pick((1, 1, 2))
    call = f"enqueue_usm_{_ordered_kinds[w]}_alloc_exp({queue.name}, {size}"
    w.enqueue(queue, call, touch, output=memory.name)
    # A reused block is not zero.
    w.enqueue(queue, f"enqueue_usm_fill({queue.name}, {memory.name}, {pattern(w)!r}, {SIZE}", touch)
    w.memory.append(memory)


@move(2, "host-tasks")
def _host_task(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    part = span(w, queue.device, any_size(w), "host")
    task = f"lambda: sim.host.write({part}, {pattern(w)[:1]!r} * {part.size})"
    w.enqueue(queue, f"enqueue_host_task_exp({queue.name}, {task}", Touch(writes=part.cells))
