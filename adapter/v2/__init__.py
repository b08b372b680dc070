"""The v2 adapter: in-order lists and counter-based events throughout.

Its files are in layers, and each imports only from those below it:

1. `backend` and `context` put queues together.
2. `buffer`, `ordered_memory` and `command_buffer` give a queue work of their own.
3. `in_order`, `out_of_order` and `batched` are the kinds of `Dispatch`.
4. `queue`, `dispatch`, `appender` and `event` take a command to a list, and hold each other.
5. `capture`, `planning`, `graph`, `lists`, `providers` and `queue_memory` use none of those.
"""
