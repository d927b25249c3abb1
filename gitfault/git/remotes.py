"""Reads where a repository's remotes are."""

from gitfault.git.repository import Repository, decode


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
