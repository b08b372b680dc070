"""The search for finished events skips every immediate queue that discards events."""

from adapter.defects.defect import Defect

DEFECT = Defect("discard-queue-never-polled", {"v1": {"polls_discard_queues": False}})
