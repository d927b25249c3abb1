"""The pager and the editor that the user has chosen for git."""

import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitfault.errors import InputError
from gitfault.git.repository import Repository, decode

_CHOOSE_AN_EDITOR = "Choose one with: git config --global core.editor COMMAND"
# How editors are told a line. All others get `+LINE FILE`, which vi, nano, Emacs and most more understand.
_LINE_ARGUMENTS = {
    r"code|code-insiders|codium|cursor": ("--goto", "{file}:{line}"),
    r"subl|sublime_text|zed|hx": ("{file}:{line}",),
    r"idea(?:64)?|studio(?:64)?|kate|mate": ("--line", "{line}", "{file}"),
    r"notepad\+\+": ("-n{line}", "{file}"),
    r"notepad": ("{file}",),
}


def pager_command() -> str | None:
    """Return a shell command, or None if paging is off, as after `git --no-pager`."""
    command = subprocess.run(["git", "var", "GIT_PAGER"], capture_output=True, text=True).stdout.strip()
    return None if command in ("", "cat") else command


def open_editor(repo: Repository, file: Path, line: int) -> None:
    """Run the editor as git does, and wait until it ends."""
    editor = decode(repo.attempt("var", "GIT_EDITOR").stdout).strip()
    if not editor:
        raise InputError("git knows no editor", hint=_CHOOSE_AN_EDITOR)
    arguments = [argument.format(file=file, line=line) for argument in _line_arguments(editor)]
    with keyboard_left_to_child():
        status = subprocess.run(["sh", "-c", f'{editor} "$@"', editor, *arguments], check=False).returncode
    if status:
        raise InputError(f"the editor `{editor}` failed with status {status}", hint=_CHOOSE_AN_EDITOR)


@contextmanager
def keyboard_left_to_child() -> Iterator[None]:
    """Ctrl-C belongs to a pager or an editor. If we ended before it did, the terminal would be garbled."""
    previous = signal.signal(signal.SIGINT, lambda *_: None)  # A child would inherit SIG_IGN.
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _line_arguments(editor: str) -> tuple[str, ...]:
    for names, arguments in _LINE_ARGUMENTS.items():
        if re.search(rf"""(?:^['"]?|[/\\])(?:{names})(?:\.\w+)?(?:['"\s]|$)""", editor, re.IGNORECASE):
            return arguments
    return ("+{line}", "{file}")
