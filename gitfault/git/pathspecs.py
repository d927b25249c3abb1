"""Matches pathspecs as git does, by letting git do it."""

import tempfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from gitfault.errors import UsageError
from gitfault.git.repository import Repository, decode, encode


def matching(repo: Repository, paths: Collection[str], pathspecs: Sequence[str]) -> set[str]:
    """Return those of `paths` that the pathspecs name, as typed in the user's folder."""
    # A scratch index can hold any list of paths, be they a commit's or the working tree's. No blob is ever read.
    any_blob = repo.text("hash-object", "--stdin").strip()
    entries = encode("".join(f"100644 {any_blob}\t{path}\0" for path in paths))
    plain_index = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**repo.environment, "GIT_INDEX_FILE": str(Path(scratch, "index"))}
        here = replace(repo, root=repo.root / repo.prefix, environment=environment)
        no_hooks = ("-c", f"core.hooksPath={scratch}")
        replace(here, root=repo.root).run(*plain_index, *no_hooks, "update-index", "-z", "--index-info", stdin=entries)
        done = here.attempt(*plain_index, "ls-files", "-z", "--full-name", "--", *pathspecs)
    if done.returncode:
        message = decode(done.stderr).strip().removeprefix("fatal: ")
        raise UsageError(message, hint="Name paths inside the repository, from the current folder.")
    return set(decode(done.stdout).split("\0")[:-1])


def ignored_paths(repo: Repository, paths: Collection[str]) -> set[str]:
    """Return those of `paths` that match an ignore rule of the working tree, even if they are tracked."""
    if repo.bare or not paths:
        return set()
    # Git refuses to judge a path that now leads through a link, so such a path counts as ignored.
    behind_links = {path for path in paths if any((repo.root / step).is_symlink() for step in Path(path).parents[:-1])}
    request = "".join(f"./{path}\0" for path in paths if path not in behind_links)  # A first colon would be magic.
    done = repo.attempt("check-ignore", "--no-index", "-z", "--stdin", stdin=encode(request))
    if done.returncode > 1:
        raise repo.failure(decode(done.stderr))
    return behind_links | {path.removeprefix("./") for path in decode(done.stdout).split("\0")[:-1]}
