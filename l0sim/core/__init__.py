"""The clock, host threads and the source of choices. Knows nothing of the device."""
