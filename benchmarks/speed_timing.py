"""A scratch copy of a clone, in which to run commands against the clock."""

import os
import subprocess
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

from gitfault.history.scope import Scope
from gitfault.languages import SUFFIXES


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


class Copy:
    def __init__(self, clone: Path, scratch: Path) -> None:
        self.root, self.cache = scratch / "copy", scratch / "cache"
        self._environment = os.environ | {"GITFAULT_CACHE": str(self.cache)}
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", clone.resolve(), self.root], check=True)
        self.objects = Path((self.root / ".git/objects/info/alternates").read_text().strip())
        self.git("config", "user.name", "Benchmark")
        self.git("config", "user.email", "benchmark@example.com")
        self.git("config", "gc.auto", "0")

    def output(self, *command: str, stdin: str = "") -> bytes:
        options = {"cwd": self.root, "env": self._environment, "input": stdin.encode()}
        return subprocess.run(command, capture_output=True, check=True, **options).stdout

    def git(self, *arguments: str) -> str:
        return self.output("git", *arguments).decode(errors="surrogateescape")

    def seconds(self, *command: str, stdin: str = "") -> float:
        start = time.perf_counter()
        self.output(*command, stdin=stdin)
        return time.perf_counter() - start

    def run_watched(self, *command: str, cores: int | None = None) -> Cost:
        """The memory is that of the whole tree of processes, looked at four times a second."""
        start, peak, usable = time.perf_counter(), 0, psutil.Process().cpu_affinity()
        psutil.Process().cpu_affinity(usable[:cores])  # The command inherits it.
        process = psutil.Popen(command, cwd=self.root, env=self._environment, stdout=subprocess.DEVNULL)
        psutil.Process().cpu_affinity(usable)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(member.memory_info().rss for member in process.children(recursive=True)))
                if process.wait(0.25):
                    raise subprocess.CalledProcessError(process.returncode, command)
        return Cost(time.perf_counter() - start, peak)

    def go_to(self, commit: str) -> None:
        """Only source code is checked out, since a partial clone may lack other files."""
        self.git("reset", "-q", commit)
        self.git("clean", "-q", "-f", "-d")
        suffixes = [suffix for suffix in SUFFIXES if self.git("ls-files", f"*{suffix}")]
        self.git("checkout", "-q", "--", *(f"*{suffix}" for suffix in suffixes))

    def commit(self, path: str) -> None:
        """It takes its parent's date, whatever the clone's age. `git commit` would refuse a partial clone's tree."""
        date = self.git("log", "-1", "--format=%aI").strip()
        self._environment |= {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        self.git("add", "--", path)
        tree = self.git("write-tree", "--missing-ok").strip()
        self.git("update-ref", "HEAD", self.git("commit-tree", tree, "-p", "HEAD", "-m", f"Change {path}").strip())

    def newest_production_commits(self, count: int) -> list[str]:
        """Oldest first."""
        log = self.git("log", "--first-parent", "--name-only", "--no-renames", "--format=%x00%H", "-n", "500")
        commits = (entry.splitlines() for entry in log.split("\0")[1:])
        return [*islice((commit for commit, *paths in commits if any(map(Scope().is_mined, paths))), count)][::-1]


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
