"""Reads the label files of the fix classifier's two scripts. All are model-labelled: see docs/research/labels.md."""

import csv
import gzip
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gitfault.git.commits import messages
from gitfault.git.repository import Repository

_CHANCES = {"fix": 1.0, "unclear": 0.5, "other": 0.0}


@dataclass(frozen=True, slots=True)
class Example:
    project: str  # OWNER/NAME
    commit: str
    chance: float  # of being a fix
    message: str
    source: Path  # the label file


def read_examples(clones: Path, files: Iterable[Path]) -> list[Example]:
    """Read CSV files of repo,commit,label. A label is fix, other, unclear or a chance; earlier files win."""
    labels: dict[str, dict[str, tuple[float, Path]]] = {}
    for file in files:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
            for row in csv.DictReader(lines):
                chance = _CHANCES[row["label"]] if row["label"].isalpha() else float(row["label"])
                labels.setdefault(row["repo"], {}).setdefault(row["commit"], (chance, file))
    examples = []
    for project, commits in sorted(labels.items()):
        found = messages(Repository.discover(clones / project), commits)
        for message, (chance, file) in zip(found.values(), commits.values(), strict=True):
            examples.append(Example(project, message.commit, chance, message.text, file))
    return examples
