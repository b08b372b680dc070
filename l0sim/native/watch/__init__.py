"""Sees a native program's own reads and writes of host and shared USM.

Only an access under work that the host has not waited for can race, so only the pages of such work
are guarded. An instruction that faults there is recorded, and then runs on a second mapping of the
arena, the alias, which is never guarded. The page stays closed, so the next access is seen too.

Records gather in shared memory, and are judged before the next call takes effect. A kernel's bytes
are unknown until it runs, so at first all that it points into is guarded. If that gets in the
program's way, the device goes on until the bytes are known; the host has still not waited for it.
"""
