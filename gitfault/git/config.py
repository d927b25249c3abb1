"""Reads git's config syntax, attributes and the mailmap, each through git itself."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gitfault.errors import InputError
from gitfault.git.repository import Repository, as_lines, decode, encode

Entry = tuple[str, str | None]  # a key in lower case, and its value; a bare key has none


def personal_entries(repo: Repository, section: str) -> list[Entry]:
    return _entries(repo.attempt("config", "-z", "--get-regexp", rf"^{section}\.").stdout)


def file_entries(repo: Repository, content: bytes, name: str) -> list[Entry]:
    done = repo.attempt(
        "config", "-z", "--file", "-", "--no-includes", "--list", stdin=content.removeprefix(b"\xef\xbb\xbf")
    )
    if done.returncode:
        complaint = decode(done.stderr).strip().removeprefix("fatal: ").replace("standard input", name)
        raise InputError(
            complaint, hint="Write `key = value` lines under `[fault]`, in UTF-8. A backslash must be doubled."
        )
    return _entries(done.stdout)


def attributes(
    repo: Repository, rules: Mapping[str, bytes], paths: Sequence[str], names: Sequence[str]
) -> dict[str, dict[str, str]]:
    """Return the attributes that the given .gitattributes files specify for `paths`."""
    # Before 2.40 git can't read attributes from a commit, so the rules get a work tree of their own.
    with tempfile.TemporaryDirectory() as scratch:
        for path, content in rules.items():
            file = Path(scratch, path)
            if file.resolve().is_relative_to(Path(scratch).resolve()):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        request = encode("".join(f"{path}\0" for path in paths))
        listing = _elsewhere(repo, scratch).text("check-attr", "-z", "--stdin", *names, stdin=request)
    found: dict[str, dict[str, str]] = {}
    fields = iter(listing.split("\0"))
    for path, name, value in zip(fields, fields, fields, strict=False):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value
    return found


def mapped_authors(repo: Repository, mailmap: bytes, authors: Sequence[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, ".mailmap").write_bytes(mailmap)
        only_this_file = ("-c", "mailmap.file=", "-c", "mailmap.blob=")
        done = _elsewhere(repo, scratch).attempt(*only_this_file, "check-mailmap", "--stdin", stdin=as_lines(authors))
    mapped = decode(done.stdout).split("\n")[:-1]
    return [*mapped, *authors[len(mapped) :]]


def _elsewhere(repo: Repository, folder: str) -> Repository:
    where = {"GIT_DIR": str(repo.git_dir), "GIT_WORK_TREE": folder, "GIT_INDEX_FILE": str(Path(folder, "no-index"))}
    return replace(repo, root=Path(folder), environment={**repo.environment, **where})


def _entries(listing: bytes) -> list[Entry]:
    rows = (row.partition("\n") for row in decode(listing).split("\0") if row)
    return [(key, value if separator else None) for key, separator, value in rows]
