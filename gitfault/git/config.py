"""Reads git's config syntax, attributes and the mailmap, each through git itself."""

import tempfile
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from gitfault.errors import InputError
from gitfault.git.repository import Repository, as_lines, decode, encode

Entry = tuple[str, str | None]  # a key in lower case, and its value; a bare key has none


def personal_entries(repo: Repository, section: str) -> list[Entry]:
    return _entries(repo.attempt("config", "-z", "--get-regexp", rf"^{section}\.").stdout)


def local_value(repo: Repository, key: str) -> str | None:
    """Read the repository's own config, which is neither committed nor shared with another repository."""
    done = repo.attempt("config", "--local", "--get", key)
    return None if done.returncode else decode(done.stdout).removesuffix("\n")


def set_local_value(repo: Repository, key: str, value: str | None) -> None:
    """None removes the key."""
    if value == local_value(repo, key):
        return
    done = repo.attempt(
        "config", "--local", *(("--unset-all", key) if value is None else ("--replace-all", key, value))
    )
    if done.returncode:
        raise InputError(
            f"git could not write its config: {decode(done.stderr).strip()}",
            hint=f"Check the permissions of {repo.common_dir}, and that no config.lock is left in it.",
        )


def file_entries(repo: Repository, content: bytes, name: str) -> list[Entry]:
    # PowerShell's `>` writes UTF-16. Git would take all after a comment and a lone CR for that comment.
    encoding = "utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    text = content.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
    done = repo.attempt("config", "-z", "--file", "-", "--no-includes", "--list", stdin=encode(text))
    if done.returncode:
        message = decode(done.stderr).strip().removeprefix("fatal: ").replace("standard input", name)
        raise InputError(message, hint="Write `key = value` lines under `[fault]`. A backslash must be doubled.")
    return _entries(done.stdout)


def attributes(
    repo: Repository, rules: Mapping[str, bytes], paths: Sequence[str], names: Sequence[str]
) -> dict[str, dict[str, str]]:
    """Return the attributes that the given .gitattributes files specify for `paths`."""
    # Before 2.40 git can't read attributes from a commit.
    with _holding_only(repo, rules) as scratch:
        request = encode("".join(f"{path}\0" for path in paths if _stays_inside(path)))
        # `git init` ignores case where the file system does.
        listing = scratch.text("-c", "core.ignoreCase=false", "check-attr", "-z", "--stdin", *names, stdin=request)
    found: dict[str, dict[str, str]] = {}
    fields = iter(listing.split("\0"))
    for path, name, value in zip(fields, fields, fields, strict=False):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value
    return found


def mapped_authors(repo: Repository, mailmap: bytes, authors: Sequence[str]) -> list[str]:
    with _holding_only(repo, {".mailmap": mailmap}) as scratch:
        return scratch.text("check-mailmap", "--stdin", stdin=as_lines(authors)).split("\n")[:-1]


@contextmanager
def _holding_only(repo: Repository, files: Mapping[str, bytes]) -> Iterator[Repository]:
    """Make a scratch repository in which git reads these files, and none of the user's config or attributes."""
    environment = {name: value for name, value in repo.environment.items() if not name.startswith("GIT_")}
    with tempfile.TemporaryDirectory(prefix="gitfault-") as folder:
        # Git ignores a missing file, whereas its versions for Windows disagree on the name of the null device.
        absent = str(Path(folder, ".git", "absent"))
        environment |= dict.fromkeys(("GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME"), absent)
        environment |= dict.fromkeys(("GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM"), "1")
        scratch = replace(repo, root=Path(folder), environment=environment)
        scratch.run("init", "--quiet", "--template=")
        for path in filter(_stays_inside, files):
            (scratch.root / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch.root / path).write_bytes(files[path])
        yield scratch


def _stays_inside(path: str) -> bool:
    """A forged tree can hold paths that git would never check out."""
    as_on_windows = PureWindowsPath(path.lower())  # which reads both kinds of slash
    return not as_on_windows.anchor and {"..", ".git"}.isdisjoint(as_on_windows.parts)


def _entries(listing: bytes) -> list[Entry]:
    rows = (row.partition("\n") for row in decode(listing).split("\0") if row)
    return [(key, value if separator else None) for key, separator, value in rows]
