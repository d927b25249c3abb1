"""Joins coverage reports to methods by source file and line, and notices a report of other code."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitfault.history.method import Method
from gitfault.review.jacoco import MeasuredFile, read_report
from gitfault.review.results import Tested

ReadSources = Callable[[Iterable[str]], Mapping[str, bytes]]


@dataclass(frozen=True, slots=True)
class Coverage:
    tested: dict[str, Tested]  # by method id. Of a method that is absent nothing is known.
    stale: dict[Path, list[str]]  # for a report, the files that have changed since
    unrelated: list[Path]  # reports of none of our files


def join(reports: Sequence[Path], methods: Iterable[Method], read_sources: ReadSources) -> Coverage:
    """A line is tested if any report says so."""
    by_path = defaultdict(list)
    for method in methods:
        by_path[method.path].append(method)
    paths_of = defaultdict(list)
    for path, members in by_path.items():
        paths_of[members[0].package, path.rpartition("/")[2]].append(path)

    ran: dict[str, dict[int, bool]] = defaultdict(dict)
    stale: dict[Path, list[str]] = defaultdict(list)
    unrelated = []
    for report in reports:
        files = [(file, paths) for file in read_report(report) if (paths := paths_of.get((file.package, file.name)))]
        if not files:
            unrelated.append(report)
        sources = read_sources(path for _, paths in files for path in paths)
        for file, paths in files:
            fitting = [path for path in paths if _fits(file, by_path[path], sources.get(path, b""))]
            if not fitting:
                stale[report] += paths
            for path in fitting:
                ran[path] |= {line: hit or ran[path].get(line, False) for line, hit in file.ran.items()}
    tested = {m.id: known for path, lines in ran.items() for m in by_path[path] if (known := _tested(m, lines))}
    return Coverage(tested, dict(stale), unrelated)


def _tested(method: Method, ran: Mapping[int, bool]) -> Tested | None:
    lines = _lines_in(method, ran)
    return Tested(len(lines), tuple(line for line in lines if not ran[line])) if lines else None


def _lines_in(method: Method, ran: Mapping[int, bool]) -> list[int]:
    return [line for line in range(method.start_line, method.end_line + 1) if line in ran]


def _fits(file: MeasuredFile, methods: Sequence[Method], source: bytes) -> bool:
    """A report holds no checksum of the source, so see whether its lines and methods fall where code is."""
    text = source.split(b"\n")
    if not all(0 < line <= len(text) and _may_be_code(text[line - 1].strip()) for line in file.ran):
        return False
    overloads = defaultdict(list)
    for method in methods:
        overloads[method.class_name, method.name].append(method)
    declared = Counter((compiled.class_name, compiled.name) for compiled in file.methods)
    # A compiler or Lombok may add an overload, such as an enum's valueOf, that has no source.
    return all(
        any(m.start_line <= first <= m.end_line and len(_lines_in(m, file.ran)) >= lines for m in written)
        for class_name, name, first, lines in file.methods
        if len(written := overloads.get((class_name, name), ())) >= declared[class_name, name]
    )


def _may_be_code(line: bytes) -> bool:
    return line not in (b"", b"/**", b"/*", b"*", b"*/") and not line.startswith(b"//")
