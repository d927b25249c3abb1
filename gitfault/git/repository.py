"""Finds a repository, and runs git in it so that neither the user's config nor the network has a say."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gitfault.errors import InputError

OLDEST_GIT = (2, 31)  # for rev-parse --path-format

_FIXED_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # Stops the downloads of a git too old to know the next variable.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",  # `git status` would rewrite the index.
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_IGNORED_ENVIRONMENT = re.compile(r"GIT_(\w+_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF)")
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "color.ui=never")


def decode(raw: bytes) -> str:
    """Git's paths and names are bytes. Those that are not UTF-8 survive the way back through `encode`."""
    return raw.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def as_lines(items: Iterable[str]) -> bytes:
    return encode("".join(f"{item}\n" for item in items))


@dataclass(frozen=True, slots=True)
class Repository:
    root: Path  # the working tree's top, or the git directory if there is none
    prefix: str  # the folder that the user is in, below the root: empty, or ending in a slash
    git_dir: Path
    common_dir: Path  # shared by all linked worktrees
    bare: bool
    shallow: bool
    environment: Mapping[str, str]

    @classmethod
    def discover(cls, path: Path) -> "Repository":
        if not path.is_dir():
            raise InputError(f"{path} is not a folder", hint="Name a folder inside a git repository.")
        environment = {name: value for name, value in os.environ.items() if not _IGNORED_ENVIRONMENT.fullmatch(name)}
        environment |= _FIXED_ENVIRONMENT

        def ask(*questions: str) -> str:
            done = _run(("rev-parse", "--path-format=absolute", *questions), path, environment)
            if done.returncode or done.stdout.startswith(b"--path-format"):
                raise _refusal(decode(done.stderr), path, environment)
            return decode(done.stdout).removesuffix("\n")

        # A path may hold a newline, so each call ends with at most one.
        inside, shallow, git_dir = ask("--is-inside-work-tree", "--is-shallow-repository", "--git-dir").split("\n", 2)
        bare = inside != "true"
        root = Path(git_dir if bare else ask("--show-toplevel"))
        prefix = "" if bare else ask("--show-prefix")
        common_dir = Path(ask("--git-common-dir"))
        # Relative values would change their meaning, since git runs in the root from here on.
        if "GIT_DIR" in environment or "GIT_WORK_TREE" in environment:
            environment |= {"GIT_DIR": git_dir} | ({} if bare else {"GIT_WORK_TREE": str(root)})
        return cls(root, prefix, Path(git_dir), common_dir, bare, shallow == "true", environment)

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run git where failure is an answer."""
        return _run(args, self.root, self.environment, stdin)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            raise self.failure(decode(done.stderr))
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return decode(self.run(*args, stdin=stdin))

    def start(self, *args: str) -> subprocess.Popen[bytes]:
        """Start a git that answers requests, and ends when its input does."""
        pipe = subprocess.PIPE
        return subprocess.Popen(
            (*_GIT, *args), cwd=self.root, env=self.environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )

    @staticmethod
    def failure(complaint: str) -> InputError:
        return InputError(
            f"git could not read the repository: {complaint.strip()}",
            hint="Check it with `git fsck`. A partial clone needs its trees: clone it again without --filter.",
        )

    def find_commit(self, revision: str) -> str | None:
        if "\n" in revision or "\0" in revision:
            return None
        # Two steps, because a suffix would become part of a revision such as ":/text".
        for suffix in ("", "^{commit}"):
            done = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", revision + suffix)
            revision = decode(done.stdout).strip()
            if done.returncode or revision.startswith("^"):
                return None
        return revision

    def commit(self, revision: str) -> str:
        """Return the full id of the commit that `revision` names."""
        if found := self.find_commit(revision):
            return found
        if revision == "HEAD":
            raise InputError(
                "this branch has no commits yet", hint="Commit some Java code, or switch to a branch that has some."
            )
        raise InputError(
            f"unknown revision {revision!r}",
            hint="Name a commit, branch or tag that is here; `git fetch` may bring it.",
        )


def _run(
    args: Iterable[str], folder: Path, environment: Mapping[str, str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run((*_GIT, *args), cwd=folder, env=environment, input=stdin, capture_output=True)
    except FileNotFoundError as error:
        raise InputError("git was not found", hint="Install git and put it on the PATH.") from error


def _refusal(complaint: str, path: Path, environment: Mapping[str, str]) -> InputError:
    version = decode(_run(("version",), path, environment).stdout).strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        return InputError(f"{version} is too old", hint="Install git {}.{} or later.".format(*OLDEST_GIT))
    if "safe.directory" in complaint:
        cure = next(line.strip() for line in complaint.splitlines() if "safe.directory" in line)
        return InputError(
            "git calls this repository unsafe, because another user owns it", hint=f"If you trust it, run: {cure}"
        )
    if "not a git repository" in complaint:
        return InputError(f"{path} is not in a git repository", hint="Change to a clone of a Java project first.")
    return InputError(f"git can't open the repository: {complaint.strip()}", hint="Try `git status` here first.")
