"""The first Level Zero adapter, which is the default up to PVC and DG2.

Its files are in layers, and each imports only from those below it:

1. `backend` and `context` put queues together.
2. `buffer`, `maps`, `ordered_memory` and `command_buffer` give a queue work of their own. The last
   has `recorded_lists`, and a `runner` that is `run_by_events` or `run_appended`.
3. `queue` takes a command through the parts below.
4. `immediate`, `batched` and `imported` are the kinds of `Lists`, over `batching`, `polling`,
   `idleness`, `health`, `list_stock`, `list_cache` and `driver_queues`.
5. `barriers`, `proxies`, `discard`, `dependencies` and `recovery` keep commands in order.
6. `core`, `supply`, `lists`, `timestamps` and `event` are a queue's state, and hold each other.
7. `mode`, `engines`, `slots` and `native_event` use none of that state.
"""
