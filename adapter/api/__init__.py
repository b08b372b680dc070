"""What UR and an adapter have in common: its values, its commands and the interface of handles."""
