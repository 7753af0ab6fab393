"""The subcommands of `galcal`."""
