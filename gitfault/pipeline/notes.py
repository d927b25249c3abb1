"""What a user should know about a list besides its rows: above all, what is missing from it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gitfault.git.pathspecs import matching
from gitfault.git.ranges import Change, changed_paths
from gitfault.git.worktree import staged_paths
from gitfault.history.method import Method, UnreadFile
from gitfault.languages import NAMES, SUFFIXES, suffix_of
from gitfault.languages.production import Role, place_of, role_of_path, source_root
from gitfault.model.forecast import Forecast
from gitfault.pipeline.candidates import Candidates, CodeToRank
from gitfault.pipeline.marks import is_checked_out
from gitfault.pipeline.project import Project, Source
from gitfault.review.push import SOURCE_FILES
from gitfault.review.results import Ranking
from gitfault.storage.cache import Entry, fingerprint

if TYPE_CHECKING:
    from gitfault.review.coverage import Coverage

_MOST_NAMED = 3
_LEFT_OUT = {
    Role.SAMPLE: "of samples or documentation",
    Role.TEST: "of test support or benchmarks",
    Role.GENERATED: "of generated code",
    Role.VENDORED: "of vendored code",
    Role.BUILD: "of build logic or resources",
    Role.EXCLUDED: "under fault.exclude",
}
EMPTY_RANGE = "this range has no commits. For what another branch adds, write HEAD..BRANCH."
NOT_CHECKED_OUT = "the range's last commit is not checked out, so the lines may differ from those in your files"
_KEPT_ENTRIES = 6


@dataclass(frozen=True, slots=True)
class SourceRoot:
    path: str
    role: Role
    files: int


def on_project(project: Project) -> Iterator[str]:
    if project.repo.shallow:
        yield "this clone is shallow, so the older history is missing from the ranking"
    if project.cache.write_failure:
        yield f"the cache can't be written ({project.cache.write_failure}). Set GITFAULT_CACHE to a folder that can."


def on_forecast(project: Project, forecast: Forecast) -> Iterator[str]:
    yield from on_project(project)
    if len(forecast) and not forecast.training.snapshots:
        yield "there are too few fixes to learn from in the recent history, so the model relies on other projects"
    if forecast.unranked_languages:
        yield f"only Java and Kotlin are ranked, not this project's {' and '.join(forecast.unranked_languages)}"
    if skipped := len(forecast.skipped):
        yield f"{skipped:,} source {'file was' if skipped == 1 else 'files were'} skipped. See: git fault status"


def on_left_out(roots: Sequence[SourceRoot]) -> Iterator[str]:
    """Tests are named only where a module's name decided it, and no test source set."""
    files: dict[Role, Counter[str]] = {role: Counter() for role in _LEFT_OUT}
    for root in roots:
        if root.role is not Role.PRODUCTION and (root.role is not Role.TEST or place_of(f"{root.path}/").doubts):
            files[root.role][root.path.partition("/")[0]] += root.files
    parts = [
        f"{folders.total():,} {'file' if folders.total() == 1 else 'files'} {_LEFT_OUT[role]} "
        f"({_first_few([folder for folder, _ in folders.most_common()])})"
        for role, folders in files.items()
        if folders
    ]
    if parts:
        yield f"left out besides tests: {'; '.join(parts)}. See: git fault status"


def on_code(code: CodeToRank) -> Iterator[str]:
    if later := code.last_patch:
        yield f"the branch of {code.since} has a later release. To compare with that: --since {later}"
    if not isinstance(code.source, str) and code.project.repo.is_merging:
        yield "a merge is in progress. Until it is committed, what it brings in counts as new code without a past."
    if not (code.is_change and isinstance(code.source, str)):
        return
    if code.bases == (code.source,):
        yield f"{EMPTY_RANGE} For edits that are not committed, use --staged or --since HEAD."
    elif not code.project.repo.bare and not is_checked_out(code.project, code.source):
        yield NOT_CHECKED_OUT


def on_paths(pathspecs: Sequence[str], candidates: Candidates, *, of_change: bool = False) -> Iterator[str]:
    if pathspecs and not candidates.in_paths.any():
        yield f"no production method {'of this change ' * of_change}matches {' '.join(pathspecs)}"


def on_budget(ranking: Ranking) -> Iterator[str]:
    if not ranking.candidates or ranking.rows:
        return
    if ranking.share and (ranking.within_budget or ranking.reviewed):
        yield "this share of the list has nothing left to review. To go on, raise the budget with --budget."
    else:
        yield f"the first {ranking.level} alone is over the budget. Raise it with --budget, or pass --all."


def on_coverage(coverage: "Coverage", listed: Sequence[Method]) -> Iterator[str]:
    for report in coverage.unrelated:
        yield f"{report} covers none of the production files"
    for report, paths in coverage.stale.items():
        yield f"{report} is stale: its lines no longer fit {_file_names(paths)}. Run the tests again."
    for report, paths in coverage.ambiguous.items():
        yield (
            f"{report} does not show which module's {_file_names(paths)} it measured. "
            "Pass each module's report from that module's folder."
        )
    if unknown := sum(method.id not in coverage.tested for method in listed):
        yield f"coverage is unknown for {unknown:,} of {len(listed):,} methods, which follow the untested ones"


def source_roots(project: Project, source: Source) -> tuple[SourceRoot, ...]:
    """Count the source files of each role below each root. A repeated `rank` gets them without the history."""
    pending = project.resolve(source)
    key = fingerprint(project.history_key, project.scope, pending.base, pending.changes)
    if entry := project.cache.read("roots", key):
        rows = entry.values
    else:
        past = project.past(source)
        paths = {file.path for file in project.files(pending.base) if file.path.endswith(SUFFIXES)}
        roles = {path: role_of_path(path) for path in paths if not project.scope.is_mined(path)}
        roles |= zip(past.history.texts(past.moment.live_files.path), past.roles(past.moment), strict=True)
        files = Counter((source_root(path).rstrip("/") or ".", role) for path, role in roles.items())
        rows = sorted((root, role, count) for (root, role), count in files.items())
        project.cache.write("roots", key, Entry(rows), keep=_KEPT_ENTRIES)
    return tuple(SourceRoot(root, Role(role), count) for root, role, count in rows)


def unread_files(
    project: Project, source: Source, bases: Sequence[str], pathspecs: Sequence[str] = ()
) -> tuple[UnreadFile, ...]:
    """List the production files that a range or the index changes, and that gitfault can't read."""
    if isinstance(source, str):
        # What a merge only brings in is equal to one of the bases.
        differing = [{*changed_paths(project.repo, Change(source, (base,)), SOURCE_FILES)} for base in bases]
        paths = [*set.intersection(*differing)] if differing else []
    else:
        paths = staged_paths(project.repo, SOURCE_FILES)
    if pathspecs and paths:
        paths = [*matching(project.repo, paths, pathspecs)]
    unread = [
        UnreadFile(path, f"{NAMES[suffix_of(path)]} is not supported")
        for path in paths
        if not path.endswith(SUFFIXES) and project.scope.seems_to_ship(path)
    ]
    if mined := set(filter(project.scope.is_mined, paths)):
        unread += [file for file in project.past(source).skipped_files() if file.path in mined]
    return tuple(sorted(unread))


def _file_names(paths: Sequence[str]) -> str:
    return _first_few(sorted({path.rpartition("/")[2] for path in paths}))


def _first_few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
