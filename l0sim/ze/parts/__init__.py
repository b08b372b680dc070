"""The groups of Level Zero functions. Each holds its own state, and is handed what it uses."""
