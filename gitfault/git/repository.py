"""Finds a repository, and runs git in it so that the result depends on neither the user's config nor the network."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gitfault.errors import InputError

OLDEST_GIT = (2, 32)  # for GIT_CONFIG_GLOBAL
FETCH_THE_REST = "Get them with `git fetch --refetch --no-filter`. gitfault itself never uses the network."

_FIXED_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # Stops the downloads of a git too old to know the next variable.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",  # `git status` would rewrite the index.
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_IGNORED_ENVIRONMENT = re.compile(r"GIT_(\w+_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF)")
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "color.ui=never")
# Without a working tree git fails at the last question, once it has answered the others.
_LOCATION_QUESTIONS = ("--is-shallow-repository", "--git-dir", "--git-common-dir", "--show-prefix", "--show-toplevel")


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
        if os.name == "nt":  # Windows would prefer a git.exe in the current folder.
            os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
        environment = {name: value for name, value in os.environ.items() if not _IGNORED_ENVIRONMENT.fullmatch(name)}
        environment |= _FIXED_ENVIRONMENT
        with _refusing_old_git(environment):
            shallow, git_dir, common_dir, prefix, *top = _locate(path, environment)
        _refuse_embedded(Path(git_dir), environment)
        # Relative values would change their meaning, since git runs in the root from here on.
        if "GIT_DIR" in environment or "GIT_WORK_TREE" in environment:
            environment |= {"GIT_DIR": git_dir} | ({"GIT_WORK_TREE": top[0]} if top else {})
        root = Path(top[0] if top else git_dir)
        return cls(root, prefix, Path(git_dir), Path(common_dir), not top, shallow == "true", environment)

    @property
    def is_merging(self) -> bool:
        return (self.git_dir / "MERGE_HEAD").exists()

    def promised_packs(self) -> list[str]:
        """Name the packs of a partial clone, which change whenever it gets objects. A full clone has none."""
        return sorted(pack.name for pack in (self.common_dir / "objects" / "pack").glob("*.promisor"))

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run git, and leave it to the caller what a failure means."""
        # The user's order file may be missing. HEAD is a file that is always there, and whose line matches no path.
        order = ("-c", f"diff.orderFile={self.git_dir / 'HEAD'}")
        return _run((*order, *args), self.root, self.environment, stdin)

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

    def failure(self, message: str) -> InputError:
        if "promisor" in message or (self.promised_packs() and "unable to read tree" in message):
            return InputError("this partial clone lacks the trees of its history", hint=FETCH_THE_REST)
        return InputError(f"git could not read the repository: {message.strip()}", hint="Check it with `git fsck`.")

    def find_commit(self, revision: str) -> str | None:
        if "\n" in revision or "\0" in revision:
            return None
        # A suffix would become part of a revision such as ":/text", so that takes two steps.
        for suffix in ("", "^{commit}") if ":" in revision else ("^{commit}",):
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
                "this branch has no commits yet", hint="Commit some code, or switch to a branch that has some."
            )
        hint = "Name a commit, branch or tag that is here; `git fetch` may bring it."
        if (other := {"main": "master", "master": "main"}.get(revision)) and self.find_commit(other):
            hint = f"Did you mean {other}?"
        raise InputError(f"unknown revision {revision!r}", hint=hint)


def _run(
    args: Iterable[str], folder: Path, environment: Mapping[str, str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        done = subprocess.run((*_GIT, *args), cwd=folder, env=environment, input=stdin, capture_output=True)
    except FileNotFoundError as error:
        raise _no_git() from error
    if done.returncode < 0:  # Callers would take its empty output for an answer, such as "no settings".
        raise InputError("git was killed, perhaps for lack of memory", hint="Run the command again.")
    return done


def _locate(path: Path, environment: Mapping[str, str]) -> list[str]:
    def ask(*questions: str) -> tuple[str, bool]:
        done = _run(("rev-parse", "--path-format=absolute", *questions), path, environment)
        if not done.stdout or done.stdout.startswith(b"--path-format"):
            raise _refusal(decode(done.stderr), path)
        return decode(done.stdout).removesuffix("\n"), not done.returncode

    answers, has_top = ask(*_LOCATION_QUESTIONS)
    questions = _LOCATION_QUESTIONS if has_top else _LOCATION_QUESTIONS[:-1]
    lines = answers.split("\n")
    # More lines mean that a path holds a newline.
    return lines if len(lines) == len(questions) else [ask(question)[0] for question in questions]


def _refuse_embedded(git_dir: Path, environment: Mapping[str, str]) -> None:
    """A repository can be committed as files of another. Its config and our cache in it are then a stranger's."""
    if ".git" in git_dir.parts or "GIT_DIR" in environment:
        return
    outer = next((folder for folder in git_dir.parents if (folder / ".git").exists()), None)
    if outer and _run(("--literal-pathspecs", "ls-files", "--", str(git_dir / "HEAD")), outer, environment).stdout:
        raise InputError(
            f"{git_dir} looks like a repository, but is only files committed to {outer}",
            hint=f"Run the command in {outer}, or clone that folder first.",
        )


@contextmanager
def _refusing_old_git(environment: Mapping[str, str]) -> Iterator[None]:
    """Ask for git's version while the block runs, so that no command waits for it."""
    try:
        git = subprocess.Popen(("git", "version"), env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    except FileNotFoundError as error:
        raise _no_git() from error
    try:
        yield
    finally:  # An old git may also be why the block failed.
        version = decode(git.communicate()[0]).strip()
        if (0,) < tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
            raise InputError(f"{version} is too old", hint="Install git {}.{} or later.".format(*OLDEST_GIT))


def _no_git() -> InputError:
    return InputError("git was not found", hint="Install git and put it on the PATH.")


def _refusal(message: str, path: Path) -> InputError:
    if "safe.directory" in message:
        command = next(line.strip() for line in message.splitlines() if "safe.directory" in line)
        return InputError(
            "git calls this repository unsafe, because another user owns it", hint=f"If you trust it, run: {command}"
        )
    if "not a git repository" in message:
        return InputError(f"{path} is not in a git repository", hint="Change to a clone of your project first.")
    return InputError(f"git can't open the repository: {message.strip()}", hint="Try `git status` here first.")
