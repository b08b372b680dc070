"""The first Level Zero adapter, which is the default up to PVC and DG2.

Its files are in layers, and each imports only from those below it:

1. `backend` and `context` put queues together, and `queue` takes a command through their parts.
2. `immediate`, `batched` and `imported` are the kinds of `Lists`, over `batching`, `polling`,
   `idleness`, `health`, `list_stock`, `list_cache` and `driver_queues`.
3. `barriers`, `proxies`, `discard`, `dependencies` and `recovery` keep commands in order.
4. `core`, `supply`, `lists`, `timestamps` and `event` are a queue's state, and hold each other.
5. `mode`, `engines`, `slots` and `command_buffer` use none of that state.
"""
