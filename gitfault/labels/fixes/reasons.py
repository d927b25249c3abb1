"""Puts a judgement into plain words."""

from collections import Counter

import numpy as np

from gitfault.errors import InputError
from gitfault.git.commits import messages
from gitfault.git.repository import Repository
from gitfault.labels.fixes.case import Case
from gitfault.labels.fixes.classifier import THRESHOLD, UNIT
from gitfault.labels.fixes.issues import Issue, named_ids
from gitfault.labels.fixes.judgement import Ground, Judgement
from gitfault.labels.fixes.phrasing import of_message
from gitfault.labels.fixes.wording import telling_words

_RECENT_COMMITS = 500


def why(case: Case, judgement: Judgement, commit: int, testimony: str) -> str:
    is_fix, witness = judgement.confidence[commit] >= THRESHOLD, judgement.witness.get(commit, commit)
    short_id = case.moment.history.ids[witness][:10]
    speaker = "its message" if witness == commit else f"its merge {short_id}"
    match Ground(judgement.ground[commit]):
        case Ground.LISTED:
            return f"the settings list {'it' if witness == commit else speaker} as {'a' if is_fix else 'no'} fix"
        case Ground.PATTERN:
            return f"{speaker} {'matches' if is_fix else 'does not match'} fault.fixPattern"
        case Ground.REVERTED:
            return f"{short_id} reverted it"
        case Ground.TRACKER:
            return f"{speaker} names {_describe(judgement.issue[commit])}"
        case Ground.SWEEPING:
            return "it is a sweeping change"
        case Ground.NO_CODE:
            return "it is a merge" if commit in case.moment.history.other_parents else "it mends no production code"
        case Ground.MESSAGE:
            said = of_message(testimony, is_merge=witness != commit)
            return _by_message(case, commit, said.words, speaker) if is_fix else "its message and diff show no fix"


def _describe(issue: Issue) -> str:
    if not issue.is_bug:
        return f"{issue.name}, which the tracker has as {issue.kind!r}"
    return f"{issue.name}, a fixed bug" if issue.says_fix else f"{issue.name}, a bug that was {issue.outcome.value}"


def _by_message(case: Case, commit: int, said: str, speaker: str) -> str:
    quoted = ", ".join(f'"{word}"' for word in telling_words(said))
    words = f"{speaker} says {quoted}" if quoted else f"{speaker} reads like a fix"
    if case.readings.table["shape"][commit] < UNIT // 2:
        return words
    has_test = case.moment.history.commits.test_files[commit]
    return f"{words}, and its diff is typical of fixes{' and has a test' if has_test else ''}"


def refuse_unmatched(repo: Repository, case: Case) -> None:
    """An export that no commit refers to is of another project or tracker, and would silently do nothing."""
    known = case.moment.committed.known
    named = {issue.name for commit in case.readings.issues if known[commit] for issue in case.issues(commit)}
    exports = case.sources.exports
    # Exports come in parts, and a part may well hold only issues that led to no commit.
    matched = {_family(issue) for export in exports for issue in export.issues if issue.name in named}
    for export in exports:
        if not any(_family(issue) in matched for issue in export.issues):
            held = ", ".join(issue.name for issue in export.issues[:2])
            raise InputError(
                f"no commit names an issue of {export.name}: it holds {held}, and {_named_instead(repo, case)}",
                hint="Export the issues of this project, closed ones too, or remove the setting fault.issues.",
            )


def _family(issue: Issue) -> tuple[object, str]:
    return issue.system, issue.id.rpartition("-")[0]


def _named_instead(repo: Repository, case: Case) -> str:
    moment = case.moment.committed
    commits = np.flatnonzero(moment.known)
    recent = sorted(
        zip(moment.times[commits].tolist(), (moment.history.ids[commit] for commit in commits), strict=True)
    )
    texts = messages(repo, [commit for _, commit in recent[-_RECENT_COMMITS:]]).values()
    ids = Counter(found for message in texts for found in named_ids(message.text))
    examples = ", ".join(found if "-" in found else f"#{found}" for found, _ in ids.most_common(2))
    return f"the messages name ids such as {examples}" if ids else "the messages name no ids"
