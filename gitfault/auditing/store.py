"""Readings cost money, so they are the user's data: kept outside the cache, in a format with a version.

The folder has a subfolder for each reader, and that has one JSON file for each answered prompt or set of controls.
A file is named by a hash of its content and never changes. So audits can run at once, and a team that commits the
folder gets no merge conflicts. The subfolder `exported` says what the ids in exported prompts stand for.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar, get_type_hints
from zlib import crc32

from gitfault.auditing.reading import LONGEST_FAULT, Reading
from gitfault.errors import InputError
from gitfault.storage.files import replace_file

VERSION = 1
IMPORTED_READER = "--import"  # the name of whichever model answered exported prompts
_EXPORTED = "exported"
_COMMIT = re.compile("[0-9a-f]{40,64}")
_DIGEST = re.compile("[0-9a-f]{16}")
_LARGEST_NUMBER = 2**32

_Record = TypeVar("_Record", "Answer", "StoredControl")


@dataclass(frozen=True, slots=True)
class Answer:
    """A reading of one method's code, or of one part of it."""

    digest: str
    statements: int
    lines: int
    part: int  # from 1
    parts: int
    rating: int
    fault: str | None
    line: int | None  # within the method, from 1
    line_checksum: int | None  # finds that line again after a change to comments or layout


@dataclass(frozen=True, slots=True)
class Question:
    """What an id in a prompt stands for."""

    digest: str
    statements: int
    part: int
    parts: int
    line_checksums: tuple[int, ...]  # for each line of the whole method

    def answered(self, reading: Reading) -> Answer:
        """A line that the method does not have is dropped."""
        lines = len(self.line_checksums)
        line = reading.line if reading.line and reading.line <= lines else None
        checksum = self.line_checksums[line - 1] if line else None
        return Answer(
            self.digest, self.statements, lines, self.part, self.parts, reading.rating, reading.fault, line, checksum
        )


@dataclass(frozen=True, slots=True)
class StoredControl:
    faulty: str  # the digest of a method as it stood before a bug fix
    sound: str  # that of its match


@dataclass(frozen=True, slots=True)
class StoredFile:
    run: int  # counts the audits in this folder, so that a later answer replaces an earlier one
    commit: str  # that was audited
    answers: list[Answer] = field(default_factory=list)
    controls: list[StoredControl] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ExportedQuestions:
    commit: str
    questions: Mapping[str, Question]  # by id
    controls: list[StoredControl]


def line_checksum(line: str) -> int:
    return crc32("".join(line.split()).encode())


def reader_key(name: str) -> str:
    """Only a hash of a reader's command is stored, because the command may hold a password."""
    return _hash(name.encode(errors="surrogateescape"))


class ReadingStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.damaged: list[Path] = []  # the files that `load` had to skip

    def load(self) -> dict[str, list[StoredFile]]:
        """Return each reader's files, by the reader's key."""
        readers: dict[str, list[StoredFile]] = {}
        for path, content in self._read("[0-9a-f]" * 16):
            try:
                answers, controls = _records(Answer, content["answers"]), _records(StoredControl, content["controls"])
                _check(answers, content["commit"])
                file = StoredFile(int(content["run"]), content["commit"], answers, controls)
                readers.setdefault(path.parent.name, []).append(file)
            except (KeyError, TypeError, ValueError, OverflowError):
                self.damaged.append(path)
        return readers

    def add(self, reader: str, file: StoredFile) -> None:
        self._write(reader, asdict(file))

    def load_exports(self) -> Iterator[ExportedQuestions]:
        for path, content in self._read(_EXPORTED):
            try:
                questions = {name: Question(**fields) for name, fields in content["questions"].items()}
                yield ExportedQuestions(str(content["commit"]), questions, _records(StoredControl, content["controls"]))
            except (AttributeError, KeyError, TypeError, ValueError):
                self.damaged.append(path)

    def add_export(self, export: ExportedQuestions) -> None:
        self._write(_EXPORTED, asdict(export))

    def _read(self, subfolders: str) -> Iterator[tuple[Path, dict[str, Any]]]:
        for path in sorted(self.folder.glob(f"{subfolders}/*.json")):
            try:
                content = json.loads(path.read_bytes()) if path.is_file() else {}
                is_newer = content["version"] > VERSION
            except (KeyError, TypeError, ValueError, RecursionError):
                self.damaged.append(path)
                continue
            if is_newer:
                raise InputError(
                    f"{path} holds readings of version {content['version']}", hint="Upgrade gitfault to use them."
                )
            yield path, content

    def _write(self, subfolder: str, content: dict[str, Any]) -> None:
        encoded = json.dumps({"version": VERSION, **content}).encode() + b"\n"
        folder = self.folder / subfolder
        file = folder / f"{_hash(encoded)}.json"
        if folder.is_symlink() or file.is_symlink():  # The folder may be committed, and so be a stranger's.
            raise InputError(f"{file} leads through a link, so no reading is written there", hint="Remove the link.")
        folder.mkdir(parents=True, exist_ok=True)
        replace_file(file, encoded)


def _hash(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()


_FIELD_TYPES = {kind: get_type_hints(kind) for kind in (Answer, StoredControl)}


def _records(kind: type[_Record], rows: Iterable[Mapping[str, Any]]) -> list[_Record]:
    """The files may have been edited, so each value's type is checked."""
    types = _FIELD_TYPES[kind]
    if not all(isinstance(row[name], expected) for row in rows for name, expected in types.items()):
        raise TypeError
    return [kind(**{name: row[name] for name in types}) for row in rows]


def _check(answers: list[Answer], commit: str) -> None:
    if not _COMMIT.fullmatch(commit):
        raise ValueError
    for answer in answers:
        if not (
            _DIGEST.fullmatch(answer.digest)
            and 0 <= answer.rating <= 100
            and 0 <= answer.statements < _LARGEST_NUMBER
            and 1 <= (answer.line or 1) <= answer.lines
            and len(answer.fault or "") <= LONGEST_FAULT
        ):
            raise ValueError
