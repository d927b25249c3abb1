"""The fixed batch of methods that `review` goes through, and the file that lets a review resume.

The file holds only the batch and what was skipped. What was reviewed is in the marks, so losing the file loses little.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from gitfault.git.repository import Repository
from gitfault.review.marks import Mark
from gitfault.storage.files import replace_file

VERSION = 1
_FOLDER = "fault-review"  # in the git directory, which each linked worktree has for itself


@dataclass(slots=True)
class Batch:
    change: str  # identifies the methods that a range or the index touches; empty for other lists
    methods: list[Mark]  # Like a reviewed mark, each finds its method again after an edit or a move.
    skipped: set[int]  # positions in `methods`


class BatchFile:
    def __init__(self, repo: Repository, name: str) -> None:
        self._file: Path = repo.git_dir / _FOLDER / f"{name}.json"

    def load(self) -> Batch | None:
        """Return None if there is no batch, or none that this version can read."""
        try:
            stored = json.loads(self._file.read_bytes())
            if stored["version"] != VERSION:
                return None
            return Batch(stored["change"], [Mark(**mark) for mark in stored["methods"]], set(stored["skipped"]))
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def save(self, batch: Batch) -> None:
        stored = {"version": VERSION, **asdict(batch), "skipped": sorted(batch.skipped)}
        self._file.parent.mkdir(exist_ok=True)
        replace_file(self._file, json.dumps(stored).encode())
