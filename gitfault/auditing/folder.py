"""Exchanges prompts and answers through a folder, in place of a command: `N.txt` is answered by `N.json`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gitfault.auditing.answers import LONGEST_ANSWER, read_answer
from gitfault.auditing.prompts import ids_in
from gitfault.auditing.reading import Reading
from gitfault.errors import InputError
from gitfault.storage.files import decode_text, replace_file

_PROMPT_NAME = re.compile(r"[0-9]+\.txt")
_LONGEST_PROMPT = 20_000_000  # bytes


class AnsweredPrompt(NamedTuple):
    ids: list[str]
    readings: dict[str, Reading]
    failure: str | None  # why some ids have no reading


def write_prompts(folder: Path, prompts: Sequence[str]) -> None:
    """Files that are there stay, because they may be answers that were paid for. The numbers go on after theirs."""
    folder.mkdir(parents=True, exist_ok=True)
    present = [ids_in(_text(file, _LONGEST_PROMPT)) for file in _prompt_files(folder)]
    last = max((int(file.stem) for file in folder.iterdir() if re.fullmatch(r"[0-9]+", file.stem)), default=0)
    for number, prompt in enumerate((prompt for prompt in prompts if ids_in(prompt) not in present), last + 1):
        replace_file(folder / f"{number}.txt", prompt.encode())


def read_answers(folder: Path) -> Iterator[AnsweredPrompt]:
    if not (folder.is_dir() and (files := _prompt_files(folder))):
        raise InputError(
            f"{folder} holds no prompt, such as 1.txt",
            hint="Write the prompts with `git fault audit --export DIR`, and keep each N.txt beside its answer N.json.",
        )
    for file in files:
        ids, answer = ids_in(_text(file, _LONGEST_PROMPT)), file.with_suffix(".json")
        readings = read_answer(_text(answer, LONGEST_ANSWER), ids) if answer.is_file() else {}
        failure = None
        if not answer.is_file():
            failure = f"{answer.name} is missing"
        elif not readings:
            failure = f"{answer.name} holds no valid rating for the ids in {file.name}"
        elif len(readings) < len(ids):
            failure = f"{answer.name} has no valid rating for {len(ids) - len(readings)} of its {len(ids)} methods"
        yield AnsweredPrompt(ids, readings, failure)


def _prompt_files(folder: Path) -> list[Path]:
    files = (file for file in folder.iterdir() if _PROMPT_NAME.fullmatch(file.name) and file.is_file())
    return sorted(files, key=lambda file: int(file.stem))


def _text(file: Path, most_bytes: int) -> str:
    with file.open("rb") as stream:
        return decode_text(stream.read(most_bytes))
