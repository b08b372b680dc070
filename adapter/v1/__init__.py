"""The first Level Zero adapter, which is the default up to PVC and DG2."""
