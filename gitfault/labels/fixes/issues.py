"""What an issue tracker knows, and how commit messages refer to it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum


class System(Enum):
    JIRA = "Jira"
    BUGZILLA = "Bugzilla"
    GITHUB = "GitHub"


class Outcome(Enum):
    FIXED = "fixed"
    REJECTED = "closed without a fix"
    UNDECIDED = "open, or a duplicate"


@dataclass(frozen=True, slots=True)
class Issue:
    system: System
    id: str  # as `named_ids` spells it: "KEY-123" or "123"
    is_bug: bool | None  # None if its labels do not say
    kind: str  # the tracker's own word, such as "Bug" or "enhancement"; may be empty, like the next two
    priority: str
    severity: str
    outcome: Outcome
    reported: int | None  # seconds since 1970, if the export says
    settled: int | None  # when it was resolved, or failing that last changed

    @property
    def name(self) -> str:
        return {System.JIRA: "", System.BUGZILLA: "bug ", System.GITHUB: "#"}[self.system] + self.id

    @property
    def says_fix(self) -> bool | None:
        """Whether a commit that names this issue is a fix. None leaves that to its message."""
        if not self.is_bug:
            return self.is_bug
        return None if self.outcome is Outcome.UNDECIDED else self.outcome is Outcome.FIXED


_NUMBER = r"0*(\d{1,9})\b(?![.,]\d{1,2}\b)"  # not the start of a version
_KEY = r"(?<![A-Za-z0-9])([A-Z][A-Z0-9_]{1,30}-\d{1,9})(?![0-9]|\.\d)"
# "owner/other#12" belongs to another repository, and "&#12;" to none.
_HASH = r"(?:(?<![\w&/])|(?<=\bissue)|(?<=\bfix)|(?<=\bfixes))#"
_BUG_WORDS = r"\b(?:bugs?|bugzilla|bz|pr)(?:[ -](?:id|report|no\.?))?[ \t:#=_-]{0,4}"
# In a project that moved from Bugzilla to GitHub, "(#12)" and "pull request #12" are not bug 12.
_NOT_A_PULL = r"(?<!request )(?<!\()"
_MENTIONS = {
    System.JIRA: re.compile(_KEY, re.IGNORECASE | re.ASCII),
    System.GITHUB: re.compile(rf"(?:{_HASH}|\bgh-|\bissues?[ /:-]{{0,2}}){_NUMBER}", re.IGNORECASE | re.ASCII),
    System.BUGZILLA: re.compile(
        rf"(?:{_BUG_WORDS}|show_bug\.cgi\?id=|bugs\.[\w.]{{1,40}}/|{_NOT_A_PULL}{_HASH}"
        rf"|(?:\A|\[|\bfix(?:e[sd])?(?: for)? )(?=\d{{4}})){_NUMBER}",
        re.IGNORECASE | re.ASCII,
    ),
}
_STANDARDS = re.compile(r"(?:UTF|UCS|ISO|SHA|MD|RFC|JSR|JEP|JDK|CVE|CWE|HTTP|TLS|AES|CRC|GH|BZ|BUG|ISSUE)-")


def named_ids(message: str) -> list[str]:
    """List the ids of issues that a message seems to name, where no export says which ids exist."""
    keys = [key for key in re.findall(_KEY, message, re.ASCII) if not _STANDARDS.match(key)]
    numbers = [number for system in (System.GITHUB, System.BUGZILLA) for number in _MENTIONS[system].findall(message)]
    return list(dict.fromkeys([*keys, *numbers]))


class Tracker:
    """The issues of one or more exports. If two hold the same issue, the later export wins."""

    def __init__(self, issues: Iterable[Issue] = ()) -> None:
        self.issues = list({(issue.system, issue.id): issue for issue in issues}.values())
        self._positions = {(issue.system, issue.id): position for position, issue in enumerate(self.issues)}
        self._systems = list(dict.fromkeys(issue.system for issue in self.issues))

    def named(self, message: str) -> list[Issue]:
        return [self.issues[position] for position in self.positions(message)]

    def positions(self, message: str) -> list[int]:
        """Find the issues that a message names. If its subject names any, those of its body are only background."""
        for text in (message.partition("\n")[0], message):
            keys = ((system, found.upper()) for system in self._systems for found in _MENTIONS[system].findall(text))
            if positions := [self._positions[key] for key in dict.fromkeys(keys) if key in self._positions]:
                return positions
        return []
