"""UR programs that know nothing of l0sim: `RELEASE STORY trigger|twin`.

Most are the native forms of catalogue entries.
"""

import ctypes
import struct
import sys
from contextlib import suppress
from ctypes import byref, c_size_t, c_void_p

from ur_binding import BATCHED, IMMEDIATE, OUT_OF_ORDER, PROFILING, Ur

SIZE = c_size_t(64)
COMMAND_QUEUE, COMMAND_START = 0, 2
READ_WRITE = 1


class Story:
    def __init__(self, ur, is_trigger):
        self.ur, self.is_trigger = ur, is_trigger
        self.queues, self.memory, self.result = [], ur.on_device(64), ur.on_host(64)

    def queue(self, flags=0):
        self.queues.append(self.ur.queue(flags))
        return self.queues[-1]

    def fill(self, queue):
        return self.ur.fill(queue, self.memory, 7, 64)

    def ask_for_the_start(self, event):
        self.ur("EventWait", 1, byref(event))
        with suppress(AssertionError):
            self.ur.out("EventGetProfilingInfo", event, COMMAND_START, c_size_t(8), after=[None])
        self.ur("EventRelease", event)

    def buffer(self):
        return self.ur.out("MemBufferCreate", self.ur.context, READ_WRITE, c_size_t(2**23), None)

    def part_of(self, buffer):
        region = struct.pack("IPNN", 3, 0, 0, 64)
        return self.ur.out("MemBufferPartition", buffer, READ_WRITE, 0, region)

    def write(self, queue, buffer):
        arguments = queue, buffer, True, c_size_t(0), SIZE, self.result, 0, None
        self.ur.wait_and_release(self.ur.out("EnqueueMemBufferWrite", *arguments))

    def barrier_event_released_twice(self):
        ur, queue = self.ur, self.queue()
        if self.is_trigger:
            event = ur.out("EnqueueEventsWaitWithBarrier", queue, 0, None)
        else:
            event = self.fill(queue)
        ur("EventRetain", event)
        ur.wait_and_release(event)
        ur.wait_and_release(self.fill(queue))
        ur.wait_and_release(event)

    def recycled_event_stale_profiling(self):
        ur, queue = self.ur, self.queue(PROFILING)
        filled = self.fill(queue)
        ur("QueueFinish", queue)
        ur("EventRelease", filled)
        trigger = self.is_trigger
        self.ask_for_the_start(
            ur.out("EnqueueEventsWait", queue, 0, None) if trigger else self.fill(queue)
        )

    def batched_queue_has_no_times(self):
        flags = PROFILING | (BATCHED if self.is_trigger else IMMEDIATE)
        self.ask_for_the_start(self.fill(self.queue(flags)))

    def native_event_bad_queue(self):
        ur, original = self.ur, self.fill(self.queue())
        native = c_void_p(ur.native_event(original))
        imported = ur.out("EventCreateWithNativeHandle", native, ur.context, None)
        asked = imported if self.is_trigger else original
        ur.out("EventGetInfo", asked, COMMAND_QUEUE, c_size_t(8), after=[None])
        ur("EventRelease", imported)
        ur.wait_and_release(original)

    def eleventh_batch_runs_twice(self):
        queue = self.queue(BATCHED)
        for _ in range(10 + self.is_trigger):
            self.ur("EventRelease", self.fill(queue))
            self.ur("QueueFlush", queue)

    def graph_capture_on_wrong_list(self):
        ur, queue = self.ur, self.queue(OUT_OF_ORDER)
        for _ in range(1 if self.is_trigger else 4):
            ur.wait_and_release(self.fill(queue))
        ur("QueueBeginGraphCaptureExp", queue)
        ur.fill(queue, self.memory, 7, 64, event=False)
        ur("GraphDestroyExp", ur.out("QueueEndGraphCaptureExp", queue))

    def command_buffer_skips_in_order_queue(self):
        """The copy touches nothing that the fill does, so only the promise is broken."""
        ur, queue, source = self.ur, self.queue(IMMEDIATE), self.ur.on_device(64)
        desc = struct.pack("IP???", 0x1000, 0, False, False, False)
        commands = ur.out("CommandBufferCreateExp", ur.context, ur.device, desc)
        links = 0, None, 0, None, None, None, None
        ur("CommandBufferAppendUSMMemcpyExp", commands, self.result, source, SIZE, *links)
        ur("CommandBufferFinalizeExp", commands)
        filled = self.fill(queue)
        wait = (0, None) if self.is_trigger else (1, byref(filled))
        ran = ur.out("EnqueueCommandBufferExp", queue, commands, *wait)
        ur("QueueFinish", queue)
        for event in (filled, ran):
            ur("EventRelease", event)
        ur("CommandBufferReleaseExp", commands)
        ur("USMFree", ur.context, source)

    def sub_buffer_leaks_parent(self):
        parent = self.buffer()
        written = self.part_of(parent) if self.is_trigger else parent
        self.write(self.queue(), written)
        for buffer in [written, parent][: 1 + self.is_trigger]:
            self.ur("MemRelease", buffer)

    def buffer_used_after_release(self):
        """The sub-buffer keeps its parent alive, so the adapter notices nothing."""
        ur, queue, parent = self.ur, self.queue(), self.buffer()
        part = self.part_of(parent)
        ur("MemRetain", parent)
        for _ in range(1 + self.is_trigger):
            ur("MemRelease", parent)
        self.write(queue, parent)
        for buffer in [part] if self.is_trigger else [part, parent]:
            ur("MemRelease", buffer)

    def buffer_leaked(self):
        buffer = self.buffer()
        self.ur("MemRetain", buffer)
        for _ in range(2 - self.is_trigger):
            self.ur("MemRelease", buffer)

    def empty_and_failed_commands(self):
        """Neither is a fault of the adapter's, though no work comes of it."""
        ur, queue = self.ur, self.queue()
        with suppress(AssertionError):
            ur(
                "EnqueueUSMMemcpy",
                queue,
                True,
                self.result,
                self.memory,
                c_size_t(0),
                0,
                None,
                None,
            )
        for _ in range(2):
            try:
                ur.wait_and_release(self.fill(queue))
            except AssertionError:
                print("failed")

    def event_leaked_with_its_context(self):
        event = self.fill(self.queue())
        if not self.is_trigger:
            self.ur("EventRelease", event)

    def crash_on_a_wait_list(self):
        unmapped = ctypes.cast(8, c_void_p)
        self.ur("EnqueueEventsWait", self.queue(), int(self.is_trigger), unmapped, None)


def main(release, name, which):
    story = Story(Ur(release), which == "trigger")
    getattr(story, name.replace("-", "_"))()
    story.ur.close(story.queues, [story.memory, story.result])


try:
    main(*sys.argv[1:])
except AssertionError as failed_call:
    sys.exit(str(failed_call))
