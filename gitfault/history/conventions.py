"""The files in which a project says how to read it: .gitattributes, .mailmap and .git-blame-ignore-revs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gitfault.git.config import attributes, mapped_authors
from gitfault.git.objects import read_blobs, tree_files
from gitfault.git.repository import Repository
from gitfault.git.worktree import Uncommitted
from gitfault.history.columns import Mask, Rows, numbered
from gitfault.history.tables import History
from gitfault.languages.production import Role

_ATTRIBUTES, _MAILMAP, _IGNORED_REVS = ".gitattributes", ".mailmap", ".git-blame-ignore-revs"
PATHSPECS = (f"*{_ATTRIBUTES}", _MAILMAP, _IGNORED_REVS)

_ROLE_OF_ATTRIBUTE = {"linguist-generated": Role.GENERATED, "linguist-vendored": Role.VENDORED}


def is_convention(path: str) -> bool:
    return path.endswith(f"/{_ATTRIBUTES}") or path in (_ATTRIBUTES, _MAILMAP, _IGNORED_REVS)


@dataclass(frozen=True, slots=True)
class Conventions:
    attribute_files: Mapping[str, bytes]  # only those with attributes of linguist
    mailmap: bytes
    ignored_revs: tuple[str, ...]

    @classmethod
    def read(cls, repo: Repository, commit: str, uncommitted: Uncommitted | None) -> "Conventions":
        files = tree_files(repo, commit, endings=(_ATTRIBUTES, _MAILMAP, _IGNORED_REVS))
        blobs: dict[str, str | None] = {path: blob for blob, path in files if is_convention(path)}
        blobs |= {path: new for path, _, new in (uncommitted.changes if uncommitted else ()) if is_convention(path)}
        present = {path: blob for path in sorted(blobs) if (blob := blobs[path])}
        texts = read_blobs(repo, present, uncommitted.contents if uncommitted else None)
        mailmap, revs = texts.pop(_MAILMAP, b""), texts.pop(_IGNORED_REVS, b"").decode("utf-8-sig", "replace")
        return cls(
            {path: text for path, text in texts.items() if b"linguist-" in text},
            mailmap,
            tuple(re.findall(r"^[ \t]*([0-9a-f]{7,64})\b", revs.lower(), re.MULTILINE)),
        )

    def declared_roles(self, repo: Repository, paths: Sequence[str]) -> dict[str, Role]:
        """An attribute that is switched off declares a file not to be generated, even if it has a generator's mark."""
        if not self.attribute_files:
            return {}
        roles = {}
        for path, values in attributes(repo, self.attribute_files, paths, list(_ROLE_OF_ATTRIBUTE)).items():
            if on := [name for name, value in values.items() if value not in ("unset", "false")]:
                roles[path] = _ROLE_OF_ATTRIBUTE[on[0]]
            elif "linguist-generated" in values:
                roles[path] = Role.PRODUCTION
        return roles

    def ignored_commits(self, history: History) -> Mask:
        ignored = np.zeros(len(history.ids), bool)
        for length in {len(rev) for rev in self.ignored_revs}:
            revs = {rev for rev in self.ignored_revs if len(rev) == length}
            ignored |= [commit[:length] in revs for commit in history.ids]
        return ignored

    def people(self, repo: Repository, history: History) -> Rows:
        """Give each commit's author a number, which is the same for one address after mapping."""
        distinct, of_commit = np.unique(history.commits.author, return_inverse=True)
        authors = [author or "<>" for author in history.texts(distinct)]
        if self.mailmap:
            authors = mapped_authors(repo, self.mailmap, authors)
        identities = [author.rpartition("<")[2].lower() if not author.endswith("<>") else author for author in authors]
        return numbered(identities)[1][of_commit]
