"""The `git fault` command line. Importing it costs next to nothing: each command loads when it is called."""

from gitfault.cli.entry import main

__all__ = ["main"]
