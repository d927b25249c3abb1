"""The team's settings in .gitfault/config, and one person's in git's own config."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import translate
from functools import cache
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from gitfault.errors import InputError
from gitfault.git.config import Entry, file_entries, personal_entries
from gitfault.git.repository import Repository

SETTINGS_FILE = ".gitfault/config"
_LONGEST_ITEM = 500


@dataclass(frozen=True, slots=True)
class Settings:
    budget: str = "5%"
    warn: float = 0.1  # the share of changes that get a warning
    strict: bool = False
    include: tuple[str, ...] = ()  # path patterns that are production code, whatever they look like
    exclude: tuple[str, ...] = ()  # path patterns that are not; these win
    release_tags: tuple[str, ...] = ()  # globs
    fix_pattern: str | None = None
    fixes: tuple[str, ...] = ()  # commit ids, maybe abbreviated
    not_fixes: tuple[str, ...] = ()
    issues: tuple[str, ...] = ()  # exports of an issue tracker: relative to the root, or absolute if personal
    reader: str | None = None  # the shell command that `audit` sends its prompts to
    readings: str | None = None  # the folder for its answers: relative to the root, or absolute if personal


def load_settings(repo: Repository, team_file: bytes | None) -> Settings:
    settings = Settings()
    if team_file:
        settings = _apply(settings, file_entries(repo, team_file, SETTINGS_FILE), SETTINGS_FILE)
        settings = replace(settings, reader=None)  # A repository must not choose a command that runs on this machine.
        for path in settings.issues:
            _refuse_outside("issues", path)
        if settings.readings:
            _refuse_outside("readings", settings.readings)
    return _apply(settings, personal_entries(repo, "fault"), "git config")


@cache
def path_matcher(patterns: tuple[str, ...]) -> Callable[[str], object]:
    """Match as git's pathspecs do: a pattern names a file or a folder above it, and `*` crosses slashes."""
    globs = [form for pattern in patterns for form in {pattern, pattern.replace("**/", "")}]
    return re.compile("|".join(translate(glob + below) for glob in globs for below in ("", "/*")) or "(?!)").match


def _boolean(value: str) -> bool:
    if value.lower() not in ("true", "yes", "on", "1", "false", "no", "off", "0", ""):
        raise ValueError("true or false")
    return value.lower() in ("true", "yes", "on", "1")


def _text(value: str) -> str:
    # Git reads src\tools and \bfix\b without complaint, as a tab and as backspaces.
    if {"\b", "\t", "\n"} & set(value := value.strip()):
        raise ValueError("each backslash doubled")
    if "\ufffd" in value:
        raise ValueError("a file saved as UTF-8")
    if not (value := value[1:-1] if len(value) > 1 and value[0] == value[-1] == "'" else value):
        raise ValueError("a value")
    return value


def _share(value: str) -> float:
    percent = re.fullmatch(r"(\d{1,3}(?:\.\d{1,9})?|\.\d{1,9}) ?%", _text(value))
    if not percent or float(percent[1]) > 100:
        raise ValueError("a share from 0% to 100%, such as 10%")
    return float(percent[1]) / 100


def _path_patterns(value: str) -> tuple[str, ...]:
    patterns = [part.strip(" '").replace("\\", "/").removeprefix("./").strip("/") for part in _text(value).split(",")]
    return _short(tuple("*" if pattern == "." else pattern for pattern in patterns if pattern))


def _words(value: str) -> tuple[str, ...]:
    return _short(tuple(map(_text, re.split(r"[\s,]+", value.strip(", \t")))))


def _short(items: tuple[str, ...]) -> tuple[str, ...]:
    """Compiling a glob can take quadratic time."""
    if any(len(item) > _LONGEST_ITEM for item in items):
        raise ValueError(f"at most {_LONGEST_ITEM} characters for each item")
    return items


def _commit_ids(value: str) -> tuple[str, ...]:
    ids = _words(value.lower())
    if not all(re.fullmatch(r"[0-9a-f]{7,64}", commit) for commit in ids):
        raise ValueError("commit ids of at least seven digits")
    return ids


def _file(value: str) -> tuple[str, ...]:
    return (_text(value),)


_KEYS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "budget": ("budget", _text),
    "warn": ("warn", _share),
    "strict": ("strict", _boolean),
    "include": ("include", _path_patterns),
    "exclude": ("exclude", _path_patterns),
    "releaseTags": ("release_tags", _words),
    "fixPattern": ("fix_pattern", _text),
    "fix": ("fixes", _commit_ids),
    "notFix": ("not_fixes", _commit_ids),
    "issues": ("issues", _file),
    "reader": ("reader", str.strip),
    "readings": ("readings", _text),
}
_SPELLINGS = {f"fault.{key.lower()}": key for key in _KEYS}


def _apply(settings: Settings, entries: list[Entry], source: str) -> Settings:
    """A key that is repeated in one source adds to its list. Across sources it replaces the list."""
    values: dict[str, Any] = {}
    for typed, text in entries:
        key = _SPELLINGS.get(typed.replace("-", ""))
        if not key:
            close = get_close_matches(typed, _SPELLINGS, n=1, cutoff=0.8)
            hint = f"Did you mean fault.{_SPELLINGS[close[0]]}?" if close else f"[fault] takes: {', '.join(_KEYS)}."
            raise InputError(f"unknown setting {typed!r} in {source}", hint=hint)
        field, parse = _KEYS[key]
        try:
            value = parse("true" if text is None and parse is _boolean else text or "")
        except ValueError as error:
            raise InputError(f"fault.{key} is {(text or '')[:200]!r} in {source}", hint=f"It needs {error}.") from error
        values[field] = values.get(field, ()) + value if isinstance(value, tuple) else value
    return replace(settings, **values)


def _refuse_outside(key: str, path: str) -> None:
    parts = PurePosixPath(path.replace("\\", "/").lower()).parts
    if PureWindowsPath(path).anchor or path.startswith(("/", "~")) or {"..", ".git"} & set(parts):
        raise InputError(
            f"fault.{key} in {SETTINGS_FILE} names {path!r}, which is outside the repository",
            hint=f"Keep it inside the repository, or name it for yourself with: git config fault.{key} PATH",
        )
