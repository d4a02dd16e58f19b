"""The `tgal` command."""
