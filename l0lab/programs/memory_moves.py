"""Steps on buffers, rows, queue-ordered memory and host tasks."""

from l0lab.programs.moves import CELL, SIZE, Span, any_size, move, pattern, span
from l0lab.programs.order import Cell, MemoryModel, Touch
from l0lab.programs.writer import Writer

_BUFFERS = "buffer", "sub-buffer"


def add_buffers(w: Writer) -> None:
    """Add two buffers, which start as copies of host memory, and a sub-buffer of the second."""
    for _ in range(2):
        name, host = w.dice.name("b"), span(w, 0, SIZE, "host")
        create = (
            f"ur.mem_buffer_create(sim.context, {SIZE}, MemFlag.ALLOC_COPY_HOST_POINTER, {host})"
        )
        w.lines.append(f"{name} = {create}")
        w.memory.append(MemoryModel(name, "buffer", SIZE, [Cell()]))
    parent, name = w.memory[-1], w.dice.name("b")
    w.lines.append(f"{name} = ur.mem_buffer_partition({parent.name}, {2 * CELL}, {2 * CELL})")
    w.memory.append(MemoryModel(name, "sub-buffer", 2 * CELL, parent.cells))
    w.last_lines += [f"ur.mem_release({memory.name})" for memory in w.memory[-3:]]


def in_buffer(part: Span) -> str:
    return f"{part.memory.name}, {part.offset}, {part.size}"


@move(5, "buffers")
def _read_or_write(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    part = span(w, queue.device, any_size(w), *_BUFFERS)
    host = span(w, queue.device, part.size, "host")
    verb, touch = w.dice.pick(
        [("read", Touch(part.cells, host.cells)), ("write", Touch(host.cells, part.cells))]
    )
    call = f"enqueue_mem_buffer_{verb}({queue.name}, {in_buffer(part)}, {host}"
    w.enqueue(queue, call, touch, may_block=True)


@move(2, "buffers")
def _fill_buffer(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    to = span(w, queue.device, any_size(w), *_BUFFERS)
    arguments = f"{to.memory.name}, {pattern(w)!r}, {to.offset}, {to.size}"
    w.enqueue(queue, f"enqueue_mem_buffer_fill({queue.name}, {arguments}", Touch(writes=to.cells))


@move(2, "buffers")
def _copy_buffer(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    to = span(w, queue.device, CELL * w.dice.pick((1, 2)), *_BUFFERS)
    source = span(w, queue.device, to.size, *_BUFFERS, besides=to)
    arguments = f"{source.memory.name}, {to.memory.name}, {source.offset}, {to.offset}, {to.size}"
    call = f"enqueue_mem_buffer_copy({queue.name}, {arguments}"
    w.enqueue(queue, call, Touch(source.cells, to.cells))


@move(2, "buffers")
def _map(w: Writer) -> None:
    queue, view = w.dice.pick(w.queues), w.dice.name("view")
    part = span(w, queue.device, any_size(w), *_BUFFERS)
    flags = w.dice.pick(("READ", "WRITE", "WRITE_INVALIDATE_REGION"))
    buffer, touch = part.memory.name, Touch(writes=part.cells)
    arguments = f"{queue.name}, {buffer}, MapFlag.{flags}, {part.offset}, {part.size}"
    w.enqueue(queue, f"enqueue_mem_buffer_map({arguments}", touch, may_block=True, output=view)
    w.await_commands(touch.conflicts())
    if flags == "READ":
        w.lines.append(f"sim.host.read({view}, {part.size})")
    else:
        size = CELL // 2 if flags == "WRITE" else part.size
        w.lines.append(f"sim.host.write({view}, {pattern(w)[:1]!r} * {size})")
    w.enqueue(queue, f"enqueue_mem_unmap({queue.name}, {buffer}, {view}", touch)


@move(2, "rows")
def _rows(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    to = span(w, queue.device, SIZE)
    source = span(w, queue.device, SIZE, besides=to)
    if w.dice.chance(0.5):
        call = f"enqueue_usm_memcpy_2d({queue.name}, {to}, 16, {source}, 12, 6, 4"
        w.enqueue(queue, call, Touch(source.cells, to.cells), may_block=True)
    else:
        call = f"enqueue_usm_fill_2d({queue.name}, {to}, 16, {pattern(w)!r}, 6, 4"
        w.enqueue(queue, call, Touch(writes=to.cells))


@move(1, "rows")
def _odd_fill(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    to = span(w, queue.device, CELL)
    call = f"enqueue_usm_fill({queue.name}, {to}, b'abc', 15"
    w.enqueue(queue, call, Touch(writes=to.cells))


@move(1, "hints")
def _prefetch(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    part = span(w, queue.device, SIZE, "host", "shared")
    w.enqueue(queue, f"enqueue_usm_prefetch({queue.name}, {part}, {SIZE}", Touch())


@move(3, "ordered-memory")
def _allocate_or_free(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    live = [m for m in w.memory if m.kind == "ordered" and m.device == queue.device]
    if live:
        w.memory.remove(live[0])
        call = f"enqueue_usm_free_exp({queue.name}, {live[0].name}"
        w.enqueue(queue, call, Touch(writes=live[0].cells))
        return
    memory = MemoryModel(
        w.dice.name("m"), "ordered", SIZE, [Cell() for _ in range(4)], queue.device
    )
    touch = Touch(writes=memory.cells)
    w.enqueue(
        queue, f"enqueue_usm_device_alloc_exp({queue.name}, {SIZE}", touch, output=memory.name
    )
    # A reused block is not zero.
    w.enqueue(queue, f"enqueue_usm_fill({queue.name}, {memory.name}, {pattern(w)!r}, {SIZE}", touch)
    w.memory.append(memory)


@move(2, "host-tasks")
def _host_task(w: Writer) -> None:
    queue = w.dice.pick(w.queues)
    part = span(w, queue.device, any_size(w), "host")
    task = f"lambda: sim.host.write({part}, {pattern(w)[:1]!r} * {part.size})"
    w.enqueue(queue, f"enqueue_host_task_exp({queue.name}, {task}", Touch(writes=part.cells))
