"""The `mlopt` command."""

from mlopt.cli.command import main

__all__ = ["main"]
