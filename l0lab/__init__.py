"""What people do with the machine and the adapters: scenarios, replay, the bug catalogue."""
