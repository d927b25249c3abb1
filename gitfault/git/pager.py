"""Asks git which pager the user wants."""

import subprocess


def pager_command() -> str | None:
    """Return a shell command, or None if paging is off, as after `git --no-pager`."""
    command = subprocess.run(["git", "var", "GIT_PAGER"], capture_output=True, text=True).stdout.strip()
    return None if command in ("", "cat") else command
