"""An issue of a tracker, and the ways in which commit messages refer to one."""

import re
from collections.abc import Container
from typing import Literal, NamedTuple

System = Literal["Jira", "Bugzilla", "GitHub"]
Resolution = Literal["fixed", "rejected", "undecided"]  # The last is also for duplicates and for unknown words.


class Issue(NamedTuple):
    system: System
    id: str  # as `named_ids` spells it: "KEY-123" or "123"
    is_bug: bool | None  # None unless the export clearly says
    kind: str  # the tracker's own word, such as "Bug" or "enhancement"; may be empty, like the next two
    priority: str
    severity: str
    resolution: Resolution
    reported: int | None  # seconds since 1970, at the latest
    settled: int | None  # when it was resolved, or failing that last changed
    repository: str  # GitHub's "owner/name" in lower case, if the export has the issue's address

    @property
    def name(self) -> str:
        return {"Jira": "", "Bugzilla": "bug ", "GitHub": "#"}[self.system] + self.id

    @property
    def project(self) -> tuple[System, str]:
        """One Jira holds many projects, and an issue's key tells which."""
        return self.system, self.id.rpartition("-")[0]

    @property
    def is_fixed_bug(self) -> bool | None:
        """Whether a commit that names this issue is a bug fix. None leaves that to the commit's message."""
        if not self.is_bug:
            return self.is_bug
        return None if self.resolution == "undecided" else self.resolution == "fixed"

    @property
    def known_since(self) -> int:
        return self.settled or self.reported or 0


_NUMBER = r"0*(\d{1,9})\b(?![.,]\d{1,2}\b)"  # not the start of a version
_KEY = r"(?<![A-Za-z0-9])([A-Z][A-Z0-9_]{1,30}-\d{1,9})(?![0-9]|\.\d)"
# "other#12" belongs to another repository, and "&#12;" to none.
_HASH = r"(?:(?<![\w&/])|(?<=\bissue)|(?<=\bfix)|(?<=\bfixes))#"
_BUG_WORDS = r"\b(?:bugs?|bugzilla|bz|pr)(?:[ -](?:id|report|no\.?))?[ \t:#=_-]{0,4}"
# In a project that moved from Bugzilla to GitHub, "(#12)" and "pull request #12" are not bug 12.
_NOT_A_PULL = r"(?<!request )(?<!\()"
_MENTIONS: dict[System, re.Pattern[str]] = {
    "Jira": re.compile(_KEY, re.IGNORECASE | re.ASCII),
    "GitHub": re.compile(rf"(?:{_HASH}|\bgh-|\bissues?[ /:-]{{0,2}}){_NUMBER}", re.IGNORECASE | re.ASCII),
    "Bugzilla": re.compile(
        rf"(?:{_BUG_WORDS}|show_bug\.cgi\?id=|bugs\.[\w.]{{1,40}}/|{_NOT_A_PULL}{_HASH}"
        rf"|(?:\A|\[|\bfix(?:e[sd])?(?: for)? )(?=\d{{4}})){_NUMBER}",
        re.IGNORECASE | re.ASCII,
    ),
}
_STANDARDS = re.compile(r"(?:UTF|UCS|ISO|SHA|MD|RFC|JSR|JEP|JDK|CVE|CWE|HTTP|TLS|AES|CRC|GH|BZ|BUG|ISSUE)-")

# An address with the text of its Markdown link, "owner/name#12", "owner/name/issues/12", or a number that is said to be
# another project's. Each may be about an issue elsewhere.
_QUALIFIED = (
    r"(?:\[[^\]\n]{0,80}\]\()?\bhttps?://\S+"
    r"|(?<!\S)\S{1,200}?/\S{0,200}?(?:#|/issues/|/pull/)\d+"
    r"|\bupstream(?: issue| bug)?:? #?\d+"
)
# Bugzilla's export does not say which site it is from. So an address counts only at the start of a line or after a
# word such as "fixes", and not in "works around https://...".
_ADDRESS_OR_UPSTREAM = (
    r"(?P<own>(?:^\W{0,3}|\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|bug|bz|url)(?: for)?\W{1,3})https?://\S+)"
    r"|https?://\S+|\bupstream bug:? #?\d+"
)
_REPOSITORY_AND_NUMBER = r"([\w.-]+/[\w.-]+)(?:#|/issues/|/pull/)(\d+)"


def named_ids(message: str) -> list[str]:
    """List the ids of issues that a message seems to name, where no export says which ids exist."""
    keys = [key for key in re.findall(_KEY, message, re.ASCII) if not _STANDARDS.match(key)]
    numbers = _MENTIONS["GitHub"].findall(message) + _MENTIONS["Bugzilla"].findall(message)
    return list(dict.fromkeys([*keys, *numbers]))


def mentioned_ids(text: str, system: System, own_repositories: Container[str]) -> list[str]:
    """List the ids that a text names in one tracker. A GitHub issue's address counts only for `own_repositories`."""

    def own_number(reference: re.Match[str]) -> str:
        if re.fullmatch(r"[\W\d]+", reference[0]):  # "#12/#13"
            return reference[0].replace("/", " ")
        repository, number = split_reference(reference[0])
        return f" #{number} " if repository in own_repositories else " "

    if system == "GitHub":
        text = re.sub(_QUALIFIED, own_number, text, flags=re.IGNORECASE | re.ASCII)
    elif system == "Bugzilla":
        text = re.sub(_ADDRESS_OR_UPSTREAM, r"\g<own> ", text, flags=re.IGNORECASE | re.MULTILINE)
    return [found.upper() for found in _MENTIONS[system].findall(text)]


def split_reference(reference: str) -> tuple[str, str]:
    """Return the "owner/name" and the number in a GitHub issue's address, or empty strings."""
    found = re.search(_REPOSITORY_AND_NUMBER, reference[:500].lower(), re.ASCII)
    return (found[1], found[2]) if found else ("", "")
