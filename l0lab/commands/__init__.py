"""The subcommands of `l0sim`. Each module has a `command`."""
