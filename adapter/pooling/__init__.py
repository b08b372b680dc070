"""Event pooling: the strategy interface, the strategies and the driver slots under them."""
