"""Reads tags, remotes, and whatever else changes the shape of history."""

from typing import NamedTuple

from gitfault.git.repository import Repository, as_lines, decode


class Tag(NamedTuple):
    name: str
    target: str  # any kind of object


def tags(repo: Repository) -> list[Tag]:
    rows = repo.text("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/tags").split("\n")
    return [Tag(*row.split(" ")) for row in rows if row]


def peel(repo: Repository, objects: list[str]) -> list[str | None]:
    """Return the commit that each name leads to, if it leads to one."""
    if not objects:
        return []
    requests = as_lines(f"{name}^{{commit}}" for name in objects)
    answers = repo.text("cat-file", "--batch-check=%(objectname)", stdin=requests).splitlines()
    return [None if " " in answer else answer for answer in answers]


def has_remotes(repo: Repository) -> bool:
    return bool(repo.run("remote"))


def shallow_boundary(repo: Repository) -> frozenset[str]:
    return frozenset((repo.common_dir / "shallow").read_text().split() if repo.shallow else ())


def graph_overrides(repo: Repository) -> list[str]:
    """Describe all that gives a commit other parents or content than its id stands for."""
    grafts = repo.common_dir / "info" / "grafts"
    replacements = repo.text("for-each-ref", "--format=%(refname) %(objectname)", "refs/replace")
    switches = [
        repo.environment.get("GIT_NO_REPLACE_OBJECTS", "unset"),
        repo.text("config", "--default=true", "core.useReplaceRefs"),
    ] if replacements else []  # fmt: skip
    return [replacements, *switches, grafts.read_text() if grafts.is_file() else "", *sorted(shallow_boundary(repo))]


def remote_urls(repo: Repository) -> list[str]:
    """List the current branch's remote first, then `origin`, then the others. A URL may hold credentials."""
    branch = decode(repo.attempt("symbolic-ref", "--quiet", "--short", "HEAD").stdout).strip()
    upstream = repo.text("config", "--default=origin", f"branch.{branch}.remote").strip() if branch else "origin"
    urls = []
    for name in sorted(repo.text("remote").splitlines(), key=lambda name: (name != upstream, name != "origin")):
        # `insteadOf` may expand a short form such as gh:owner/name, but it may also point at a mirror with no site.
        urls += decode(repo.attempt("config", "--get-all", f"remote.{name}.url").stdout).splitlines()[:1]
        urls += decode(repo.attempt("remote", "get-url", "--", name).stdout).splitlines()
    return urls
