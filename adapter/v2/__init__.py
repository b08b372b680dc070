"""The v2 adapter: in-order lists and counter-based events throughout.

Its files are in layers, and each imports only from those below it:

1. `backend` and `context` put queues together.
2. `in_order`, `out_of_order` and `batched` are the kinds of `Dispatch`.
3. `queue`, `dispatch`, `appender` and `event` take a command to a list, and hold each other.
4. `capture`, `command_buffer`, `planning`, `graph`, `lists` and `queue_memory` use none of those.
"""
