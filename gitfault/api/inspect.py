"""The past bug fixes of ranked methods."""

from collections.abc import Sequence

from gitfault.api.project import Project, Source
from gitfault.labels import reports
from gitfault.labels.reports import CommitSummary as CommitSummary


def past_fixes(project: Project, source: Source, rows: Sequence[int]) -> list[list[CommitSummary]]:
    return reports.past_fixes(project.past(source), rows)
