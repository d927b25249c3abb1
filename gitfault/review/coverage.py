"""Joins coverage reports to methods by module, source file and line, and notices a report of other code."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gitfault.history.method import Method
from gitfault.languages import language_of
from gitfault.languages.builds import BuildModule, comparable_name
from gitfault.languages.production import words_in_name
from gitfault.languages.text import text_lines
from gitfault.review.jacoco import CompiledMethod, MeasuredFile, ReportGroup, read_report
from gitfault.review.listing import group_of
from gitfault.review.results import Tested


@dataclass(frozen=True, slots=True)
class CodeBase:
    """The version of the code to which reports are joined."""

    root: Path
    methods: Sequence[Method]
    other_sources: Sequence[str]  # paths that are not ranked, but to which a report may still refer
    build: Sequence[BuildModule]
    read_sources: Callable[[Iterable[str]], Mapping[str, bytes]]


@dataclass(frozen=True, slots=True)
class Coverage:
    tested: dict[str, Tested] = field(default_factory=dict)  # by method id. Of an absent method nothing is known.
    stale: dict[Path, list[str]] = field(default_factory=dict)  # for a report, the files that have changed since
    ambiguous: dict[Path, list[str]] = field(default_factory=dict)  # for a report, files that fit several modules
    unrelated: list[Path] = field(default_factory=list)  # reports of none of our files


def join(reports: Sequence[Path], code: CodeBase) -> Coverage:
    """Where several reports hold a line, the one that ran most of it counts."""
    methods_in = defaultdict(list)
    for method in code.methods:
        methods_in[method.path].append(method)
    finder = _SourceFinder(code, methods_in)
    coverage = Coverage()
    shares: dict[str, dict[int, float]] = defaultdict(dict)
    for report in reports:
        files = [
            (file, paths)
            for group in read_report(report)
            for file, paths in finder.candidates(group, report)
            if not methods_in.keys().isdisjoint(paths)
        ]
        if not files:
            coverage.unrelated.append(report)
        sources = code.read_sources({path for _, paths in files for path in paths})
        inline_lines: dict[str, dict[int, float]] = {}
        for file, paths in files:
            fits = {path: _own_lines(file, methods_in.get(path, ()), sources.get(path, b"")) for path in paths}
            fitting = {path: lines for path, lines in fits.items() if lines is not None}
            if not fitting:
                coverage.stale.setdefault(report, []).extend(paths)
            elif len({*map(_module_of, fitting)}) > 1:
                coverage.ambiguous.setdefault(report, []).append(paths[0])
            else:
                path = min(fitting, key=len)  # Tests run against src/main/java, and not against src/main/java11.
                doubtful = _inline_lines(file, methods_in.get(path, ()), sources.get(path, b""))
                inline_lines[path] = {line: run for line, run in fitting[path].items() if line in doubtful}
                _keep_most(shares[path], {line: run for line, run in fitting[path].items() if line not in doubtful})
        # Before 0.8.13, JaCoCo reports every inline function as never run. Then nothing is known of them.
        if any(run for lines in inline_lines.values() for run in lines.values()):
            for path, lines in inline_lines.items():
                _keep_most(shares[path], lines)
    for path, share_of_line in shares.items():
        coverage.tested.update({m.id: known for m in methods_in[path] if (known := _tested(m, share_of_line))})
    return coverage


def _keep_most(share_of_line: dict[int, float], measured: Mapping[int, float]) -> None:
    share_of_line |= {line: max(run, share_of_line.get(line, 0)) for line, run in measured.items()}


def _inline_lines(file: MeasuredFile, methods: Sequence[Method], source: bytes) -> set[int]:
    """Return the lines of inline functions if the report is JaCoCo's, which alone gives its methods a line."""
    declaration = language_of(file.name).inline_function
    if not declaration or not file.methods:
        return set()
    text = text_lines(source)
    inline = [
        method for method in methods if any(map(declaration.search, text[method.start_line - 1 : method.end_line]))
    ]
    return {line for method in inline for line in range(method.start_line, method.end_line + 1)}


class _SourceFinder:
    """A report names a file by its package alone, and several modules may hold that package and file."""

    def __init__(self, code: CodeBase, methods_in: Mapping[str, Sequence[Method]]) -> None:
        self._code = code
        self._ranked: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path, methods in methods_in.items():
            self._ranked[methods[0].package, path.rpartition("/")[2]].append(path)
        self._others: dict[str, list[str]] = defaultdict(list)
        for path in code.other_sources:
            self._others[path.rpartition("/")[2]].append(path)
        self._modules = {*map(_module_of, (*methods_in, *code.other_sources))}

    def candidates(self, group: ReportGroup, report: Path) -> list[tuple[MeasuredFile, list[str]]]:
        """Pair each measured file with the paths that it may stand for."""
        found = [(file, self._namesakes(file)) for file in group.files]
        unique = {_module_of(paths[0]) for _, paths in found if len(paths) == 1}
        by_name = self._modules_named(group.name)
        by_place = set() if group.is_part_of_aggregate else self._module_around(report)
        clues = (by_place, by_name, unique if len(unique) == 1 else set())
        return [(file, _narrowed(paths, clues)) for file, paths in found]

    def _namesakes(self, file: MeasuredFile) -> list[str]:
        ending = "/".join(["", *filter(None, file.package.split(".")), file.name])
        others = [path for path in self._others.get(file.name, ()) if f"/{path}".endswith(ending)]
        return [*self._ranked.get((file.package, file.name), ()), *others]

    def _module_around(self, report: Path) -> set[str]:
        """The root's module tells nothing, since every report in the repository lies below it."""
        above = [module for module in self._modules if report.resolve().is_relative_to(self._code.root / module)]
        return {max(above, key=len, default=".")} - {"."}

    def _modules_named(self, name: str) -> set[str]:
        """Match the build's name for a module, or else its folder's, as "Shop :: Web" and "shop-web" match `web`."""
        declared = {
            module.folder[:-1] or "."
            for module in self._code.build
            if comparable_name(name) in module.names or (name and name == module.title)
        }
        words = words_in_name(name)
        endings = ("".join(words[start:]) for start in range(len(words)))
        by_folder = (
            {module for module in self._modules if comparable_name(module.rpartition("/")[2]) == ending}
            for ending in endings
        )
        return declared or next(filter(None, by_folder), set())


def _module_of(path: str) -> str:
    return group_of(path, "module")


def _narrowed(paths: list[str], clues: Iterable[set[str]]) -> list[str]:
    """Each clue is a set of modules, and the surest comes first. One that fits no path is ignored."""
    for modules in clues:
        paths = [path for path in paths if _module_of(path) in modules] or paths
    return paths


def _tested(method: Method, share_of_line: Mapping[int, float]) -> Tested | None:
    lines = _lines_in(method, share_of_line)
    if not lines:
        return None
    return Tested(
        len(lines),
        untested_lines=tuple(line for line in lines if share_of_line[line] == 0),
        partly_tested_lines=tuple(line for line in lines if 0 < share_of_line[line] < 1),
        share=sum(share_of_line[line] for line in lines) / len(lines),
    )


def _lines_in(method: Method, share_of_line: Mapping[int, float]) -> list[int]:
    return [line for line in range(method.start_line, method.end_line + 1) if line in share_of_line]


def _own_lines(file: MeasuredFile, methods: Sequence[Method], source: bytes) -> dict[int, float] | None:
    """Return the measured lines that belong to this source, or None if the report is of another version of it.

    A report holds no checksum, so we test whether its methods and lines fall where the code is. A compiler, Lombok or
    a weaver may add methods that have no source here. Their lines may be those of any other file.
    """
    text = text_lines(source)
    # Code that was inlined from elsewhere gets line numbers beyond the end of the file.
    inlined = sum(line > len(text) for line in file.share_of_line) if language_of(file.name).inline_function else 0
    written, compiled = defaultdict(list), defaultdict(list)
    for method in methods:
        written[method.class_name, method.name].append(method)
    for entry in file.methods:
        if not (inlined and entry.first_line > len(text)):
            compiled[entry.class_name, entry.name].append(entry._replace(lines=max(entry.lines - inlined, 0)))
    added: list[CompiledMethod] = []
    for name, overloads in compiled.items():
        misfits = [entry for entry in overloads if not any(_fits(entry, method, file) for method in written[name])]
        if len(misfits) > max(len(overloads) - len(written[name]), 0):
            return None
        added += [entry for entry in misfits if entry.may_be_woven]
    own = {
        line: share for line, share in file.share_of_line.items() if 0 < line <= len(text) and _is_code(text[line - 1])
    }
    return own if len(file.share_of_line) - len(own) <= inlined + sum(entry.lines for entry in added) else None


def _fits(compiled: CompiledMethod, method: Method, file: MeasuredFile) -> bool:
    starts_inside = method.start_line <= compiled.first_line <= method.end_line
    return starts_inside and len(_lines_in(method, file.share_of_line)) >= compiled.lines


def _is_code(line: str) -> bool:
    return line.strip() not in ("", "/**", "/*", "*", "*/") and not line.lstrip().startswith("//")
