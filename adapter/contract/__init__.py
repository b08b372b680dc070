"""Contract checks: what UR promises, against what the device guaranteed. For any adapter."""
