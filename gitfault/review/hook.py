"""Installs and removes the pre-push hook, and keeps a hook that is there running.

A shell script gets our marked lines after its first, so it still finds itself by `$0`, as husky's and many others must.
Any other hook, or a link to one, moves aside and is run from ours.
"""

import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

from gitfault.errors import InputError
from gitfault.git.hooks import hooks_folder
from gitfault.git.repository import Repository

_NAME = "pre-push"
_EARLIER = "pre-push.before-gitfault"
_LEGACY = "pre-push.legacy"  # where the pre-commit framework moves a hook that it finds
_OUR_LINES = re.compile(rb"^# >>> gitfault.*?^# <<< gitfault\r?\n", re.DOTALL | re.MULTILINE)
_SHELL_SHEBANG = re.compile(rb"#! ?\S*/(?:env +)?(?:ba|da|k|z)?sh(?: [^\r\n]*)?\n")


def installed_hook(repo: Repository) -> Path | None:
    folder = hooks_folder(repo)
    return next((file for file in (folder / _NAME, folder / _LEGACY) if _OUR_LINES.search(_content(file))), None)


def install(repo: Repository) -> Path:
    """Return the hook's file. Installing again only renews our lines."""
    hook = installed_hook(repo) or hooks_folder(repo) / _NAME
    script, content = _script(), _content(hook)
    our_lines = _OUR_LINES.findall(script)[0]
    if _OUR_LINES.search(content):
        _write(hook.resolve(), _OUR_LINES.sub(lambda _: our_lines, content), hook.stat().st_mode | 0o100)
    elif (shebang := _SHELL_SHEBANG.match(content)) and not hook.is_symlink() and os.access(hook, os.X_OK):
        _write(hook, shebang[0] + our_lines + content[shebang.end() :], hook.stat().st_mode)
    else:
        _make_room(hook)
        _write(hook, script, 0o755)
    return hook


def uninstall(repo: Repository) -> Path | None:
    """Return the file that held the hook, if there was one."""
    hook = installed_hook(repo)
    if hook is None:
        return None
    rest = _OUR_LINES.sub(b"", _content(hook))
    earlier = hook.with_name(_EARLIER)
    if rest != _OUR_LINES.sub(b"", _script()):
        _write(hook.resolve(), rest, hook.stat().st_mode)
    elif os.path.lexists(earlier):
        earlier.replace(hook)
    else:
        hook.unlink()
    return hook


def _make_room(hook: Path) -> None:
    if hook.parent.exists() and not hook.parent.is_dir():
        raise InputError(
            f"hooks are switched off: {hook.parent} is not a folder",
            hint="See: git config --show-origin core.hooksPath",
        )
    hook.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(hook):
        return
    earlier = hook.with_name(_EARLIER)
    if os.path.lexists(earlier):
        raise InputError(
            f"there are two hooks to keep: {hook} and {earlier}",
            hint="Merge them into the first and delete the second, then install again.",
        )
    hook.rename(earlier)


def _script() -> bytes:
    """Return the hook, told of the Python that runs us."""
    here = Path(__file__)
    shipped, in_checkout = here.with_name(_NAME), here.parents[2] / "hooks" / _NAME
    script = (shipped if shipped.exists() else in_checkout).read_bytes()
    python = os.fsencode(shlex.quote(Path(sys.executable).as_posix()))
    return script.replace(b"gitfault_python=''", b"gitfault_python=" + python)


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _write(file: Path, content: bytes, mode: int) -> None:
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".gitfault-") as scratch:
        aside = Path(scratch, file.name)
        aside.write_bytes(content)
        aside.chmod(mode)
        aside.replace(file)
