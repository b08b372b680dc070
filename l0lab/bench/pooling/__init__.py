"""`l0sim bench pooling`: strategies run over workloads, checked, swept and ranked."""
