"""Reads what git, forges and conventions put into a message, and keeps the words that are the commit's own."""

import re
from enum import IntEnum
from typing import NamedTuple

_COMMIT = r"([0-9a-f]{7,64})\b"
_PICKED = re.compile(rf"\(cherry.picked from commit {_COMMIT}")
_REVERTED = re.compile(rf"^This reverts commit {_COMMIT}.*(?:\n\s*changes made to .*)?", re.MULTILINE)
_QUOTING = re.compile(r'(?:\[[^\]\n]{0,40}\] ?|[\w#-]{1,30}: )?(Revert|Reapply)(?:ed|ing)?:? "', re.IGNORECASE)
_UNDOING = re.compile(r"revert|undo|roll(?:ed|ing)? ?back|back(?:ed|ing)? ?out")
_CONVENTIONAL = re.compile(
    r"(?:\[[^\]\n]{0,40}\] ?)?(fix|bugfix|feat|feature|docs?|style|refactor|perf|tests?|build|ci|chore)"
    r"(?:\(([^)\n]{0,60})\))?!?: ",
    re.IGNORECASE,
)
_UNSHIPPED_SCOPE = re.compile(r"docs?|javadocs?|tests?|ci|build|deps|deps-dev|style|lint|typo|release", re.IGNORECASE)
_SQUASHED = re.compile(r"\([#!]\d+\)\s*$")

_MERGE_TITLE = re.compile(r"Merged PR \d+:|Pull request #\d+:")
# Gerrit only repeats what the commits say, and "Fixed conflicts" is about the merging itself.
_IDLE_MERGE = re.compile(r'Merge (?:changes? |")|.*\bconflicts\b', re.IGNORECASE)
_BRANCH_SEPARATOR = re.compile(r"[/_]|-(?!\d)")
_MERGED_BRANCH = re.compile(
    r"Merge(?:d in | pull request #\d+ (?:in \S+ )?from (?:[^/\s]+/)?| (?:remote[- ](?:tracking )?)?branch '?)([^\s']+)"
)
# Lists of the merged commits or of conflicts, and the address of the request.
_MERGE_APPENDIX = re.compile(
    r"^(?:\* \S.*:(?: \(\d+ commits\))?$|#? ?Conflicts:|See merge request|# By )", re.MULTILINE
)


class Declared(IntEnum):
    """The type of a Conventional Commit."""

    NOTHING = 0
    FIX = 1
    OTHER = 2


class Phrasing(NamedTuple):
    words: str
    declared: Declared = Declared.NOTHING
    undoes: bool = False  # It says that it takes something back.
    reverts: tuple[str, ...] = ()  # commit ids, maybe abbreviated
    picked_from: tuple[str, ...] = ()


def of_message(message: str, *, is_merge: bool) -> Phrasing:
    return of_merge(message) if is_merge else of_commit(message)


def of_commit(message: str) -> Phrasing:
    subject, _, body = message.strip().partition("\n")
    reverts = tuple(_REVERTED.findall(body)) if "This reverts" in body else ()
    picked_from = tuple(_PICKED.findall(body)) if "(cherry" in body else ()
    if reverts:
        body = _REVERTED.sub("", body)
    subject, undoes = _unquoted(subject)
    if _SQUASHED.search(subject):
        # The subjects of a squashed branch tell of mends to the branch itself: "* fix the test".
        body = body.partition("\n* ")[0]
    undoes = undoes or bool(_UNDOING.search(subject.lower()))
    return Phrasing(f"{subject}\n{body}", _declared(subject), undoes, reverts, picked_from)


def of_merge(message: str) -> Phrasing:
    """A merge speaks through the title of its pull request, or failing that through the name of its branch."""
    subject, _, body = message.strip().partition("\n")
    body = _MERGE_APPENDIX.split(body, maxsplit=1)[0].strip()
    if title := _MERGE_TITLE.match(subject):
        return of_commit(f"{subject[title.end() :].strip()}\n{body}")
    if not (branch := _MERGED_BRANCH.match(subject)):
        return Phrasing("") if _IDLE_MERGE.match(subject) else of_commit(f"{subject}\n{body}")
    name = _BRANCH_SEPARATOR.sub(" ", branch[1].removeprefix("origin/"))
    return of_commit(f"{body}\n{name}" if body else name)


def _unquoted(subject: str) -> tuple[str, bool]:
    """`Revert "Fix a leak"` fixes no leak, but `Revert "Revert "Fix a leak""` does again."""
    undoes, position = False, 0
    while quoting := _QUOTING.match(subject, position):
        undoes ^= quoting[1].lower() == "revert"
        position = quoting.end()
    if not undoes:
        return subject[position:], False
    return "Revert " + (subject[position:].rpartition('"')[2] if '"' in subject[position:] else ""), True


def _declared(subject: str) -> Declared:
    if not (found := _CONVENTIONAL.match(subject)):
        return Declared.NOTHING
    is_fix = found[1].lower().endswith("fix") and not _UNSHIPPED_SCOPE.fullmatch(found[2] or "")
    return Declared.FIX if is_fix else Declared.OTHER
