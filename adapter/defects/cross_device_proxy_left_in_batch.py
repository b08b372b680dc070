"""The barrier that signals a cross-device proxy may stay in the producer's open batch."""

from adapter.defects.defect import Defect

DEFECT = Defect("cross-device-proxy-left-in-batch", {"v1": {"proxy_may_batch": True}})
