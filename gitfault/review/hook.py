"""Installs and removes the pre-push hook, without harm to other hooks, other repositories or committed files.

A shell script gets our marked lines after its first, so it still finds itself by `$0`, as husky's and many others must.
Any other hook, or a link to one, moves to a folder beside the hooks, where it keeps its name and is run from ours.
What is personal, such as the path of a Python, is in the repository's own git config and never in the hook.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gitfault.errors import InputError
from gitfault.git.config import local_value, set_local_value
from gitfault.git.hooks import hooks_folder, is_shared
from gitfault.git.repository import Repository
from gitfault.git.worktree import is_tracked
from gitfault.storage.files import replace_file

_NAME = "pre-push"
_MOVED_BY_PRE_COMMIT = "pre-push.legacy"
_PYTHON_KEY, _ID_KEY = "gitfault.python", "gitfault.id"

_OUR_LINES = re.compile(rb"^# >>> gitfault.*?^# <<< gitfault\r?\n", re.DOTALL | re.MULTILINE)
_REPOSITORIES = re.compile(rb"(?<=^gitfault_repositories=')[^']*", re.MULTILINE)
# A quote on the second line starts a program of another language, which only begins as a shell script.
_SHELL_SHEBANG = re.compile(rb"""#! ?\S*/(?:env +)?(?:ba|da|k|z)?sh(?: [^\r\n]*)?\n(?!['"])""")

# The first release kept an earlier hook under another name, and ran it with these lines.
_RENAMED_HOOK = "pre-push.before-gitfault"
_RUNS_RENAMED_HOOK = b'earlier=$(dirname "$0")/pre-push.before-gitfault\n[ ! -x "$earlier" ] || exec "$earlier" "$@"\n'


def installed_hook(repo: Repository) -> Path | None:
    """Return the file from which the hook runs for this repository."""
    hook = _file_with_our_lines(repo)
    repositories = _repositories(hook) if hook else set()
    return hook if not repositories or local_value(repo, _ID_KEY) in repositories else None


def install(repo: Repository) -> Path:
    """Return the hook's file. Installing again only renews our lines."""
    hook = _file_with_our_lines(repo) or hooks_folder(repo) / _NAME
    content = _content(hook)
    is_renewed = bool(_OUR_LINES.search(content))
    shebang = _SHELL_SHEBANG.match(content) if not hook.is_symlink() and os.access(hook, os.X_OK) else None
    if not is_renewed and not shebang:
        _refuse_to_move(repo, hook)

    set_local_value(repo, _PYTHON_KEY, Path(sys.executable).as_posix())
    script = _for_repositories(_template(), _repositories(hook) | {_own_id(repo)} if is_shared(repo) else set())
    our_lines = _OUR_LINES.findall(script)[0]
    if is_renewed:
        _renew(repo, hook, script)
    elif shebang:
        replace_file(hook, shebang[0] + our_lines + content[shebang.end() :], mode=hook.stat().st_mode)
    else:
        _replace_by_ours(hook, script)
    return hook


def uninstall(repo: Repository) -> Path | None:
    """Return the file that held the hook, if there was one."""
    hook = installed_hook(repo)
    if hook and (others := _repositories(hook) - {local_value(repo, _ID_KEY) or ""}):
        replace_file(hook, _for_repositories(_content(hook), others), mode=hook.stat().st_mode)
    elif hook:
        _remove_our_lines(hook)
    for key in (_PYTHON_KEY, _ID_KEY):
        set_local_value(repo, key, None)
    return hook


def advice(repo: Repository, hook: Path) -> Iterator[str]:
    """Tell what the user should know about the file in which the hook was installed."""
    if is_shared(repo):
        yield "other repositories may use this file too. gitfault runs only in those where you have installed it."
    elif is_tracked(repo, hook):
        yield "this file is committed. The new lines hold nothing personal, and do nothing where gitfault is missing."
    if hook.parent.name == "_" and ".husky" in hook.parts:
        yield "husky rewrites this file at times. To keep the hook, add `git fault hook run` to .husky/pre-push"
    elif b"LEFTHOOK" in _content(hook):
        yield "lefthook rewrites this file at times. To keep the hook, add the job `git fault hook run` with use_stdin"


def _refuse_to_move(repo: Repository, hook: Path) -> None:
    if hook.parent.exists() and not hook.parent.is_dir():
        raise InputError(
            f"hooks are switched off: {hook.parent} is not a folder",
            hint="See: git config --show-origin core.hooksPath",
        )
    if is_tracked(repo, hook):
        raise InputError(
            f"{hook} is committed, and is not a shell script to which gitfault could add its lines",
            hint="Make that hook run `git fault hook run` with git's input, and stop the push if it exits with 10.",
        )
    for earlier in (_earlier_hook(hook), hook.with_name(_RENAMED_HOOK)):
        if os.path.lexists(hook) and os.path.lexists(earlier):
            raise InputError(
                f"there are two hooks to keep: {hook} and {earlier}",
                hint="Merge them into the first and delete the second, then install again.",
            )


def _replace_by_ours(hook: Path, script: bytes) -> None:
    hook.parent.mkdir(parents=True, exist_ok=True)
    if os.path.lexists(hook):
        _keep_as_earlier_hook(hook)
    try:
        replace_file(hook, script, mode=0o755)
    except BaseException:
        _restore_earlier_hook(hook)
        raise


def _renew(repo: Repository, hook: Path, script: bytes) -> None:
    our_lines, after_our_lines = _OUR_LINES.findall(script)[0], _OUR_LINES.split(script)[1]
    content = _OUR_LINES.sub(lambda _: our_lines, _content(hook))
    renamed = hook.with_name(_RENAMED_HOOK)
    if _RUNS_RENAMED_HOOK in content and not is_tracked(repo, renamed):
        content = content.replace(_RUNS_RENAMED_HOOK, after_our_lines)
        if os.path.lexists(renamed):
            _keep_as_earlier_hook(renamed)
    replace_file(hook, content, mode=hook.stat().st_mode | 0o100)


def _remove_our_lines(hook: Path) -> None:
    other_lines = _OUR_LINES.sub(b"", _content(hook))
    shebang, after_our_lines = _OUR_LINES.split(_template())
    if other_lines.replace(b"\r\n", b"\n") not in (shebang + after_our_lines, shebang + _RUNS_RENAMED_HOOK):
        replace_file(hook, other_lines, mode=hook.stat().st_mode)
    elif os.path.lexists(renamed := hook.with_name(_RENAMED_HOOK)):
        renamed.replace(hook)
    elif not _restore_earlier_hook(hook):
        hook.unlink()


def _earlier_hook(hook: Path) -> Path:
    """The folder is as deep as the hooks' own, so that relative links and paths lead where they did."""
    return hook.parent.with_name(f"{hook.parent.name}.before-gitfault") / _NAME


def _keep_as_earlier_hook(file: Path) -> None:
    _earlier_hook(file).parent.mkdir(exist_ok=True)
    file.rename(_earlier_hook(file))


def _restore_earlier_hook(hook: Path) -> bool:
    """Return whether there was one."""
    earlier = _earlier_hook(hook)
    if not os.path.lexists(earlier):
        return False
    earlier.replace(hook)
    for file in earlier.parent.iterdir():
        neighbour = hook.with_name(file.name)
        if file.is_symlink() and file.readlink() == Path("..", hook.parent.name, file.name):
            file.unlink()
        elif not os.path.lexists(neighbour):  # The earlier hook wrote it beside itself.
            file.rename(neighbour)
    with suppress(OSError):
        earlier.parent.rmdir()
    return True


def _own_id(repo: Repository) -> str:
    """A random id outlasts a move of the repository, and shows nothing personal in a shared file."""
    own_id = local_value(repo, _ID_KEY) or ""
    if not re.fullmatch(r"[0-9a-f]+", own_id):
        own_id = os.urandom(6).hex()
        set_local_value(repo, _ID_KEY, own_id)
    return own_id


def _repositories(hook: Path) -> set[str]:
    """Return the ids of the repositories for which a shared hook runs. With none, it runs for any."""
    return {word for ids in _REPOSITORIES.findall(_content(hook)) for word in os.fsdecode(ids).split()}


def _for_repositories(script: bytes, ids: set[str]) -> bytes:
    return _REPOSITORIES.sub(lambda _: os.fsencode(" ".join(sorted(ids))), script)


def _file_with_our_lines(repo: Repository) -> Path | None:
    files = (hooks_folder(repo) / name for name in (_NAME, _MOVED_BY_PRE_COMMIT))
    return next((file for file in files if _OUR_LINES.search(_content(file))), None)


def _template() -> bytes:
    here = Path(__file__)
    shipped, in_checkout = here.with_name(_NAME), here.parents[2] / "hooks" / _NAME
    return (shipped if shipped.exists() else in_checkout).read_bytes()


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""
