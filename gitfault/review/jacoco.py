"""Reads JaCoCo's XML reports, and Kover's, which are the same but give no line for a method."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from gitfault.errors import InputError

_HINT = "Name the XML report, such as target/site/jacoco/jacoco.xml or build/reports/kover/report.xml."


class CompiledMethod(NamedTuple):
    class_name: str
    name: str
    first_line: int
    lines: int

    @property
    def may_be_woven(self) -> bool:
        """Constructors, lambdas and the methods of anonymous classes only have other names than in the source."""
        return not self.name.startswith(("<", "lambda$")) and not self.class_name.rpartition(".")[2][:1].isdigit()


@dataclass(frozen=True, slots=True)
class MeasuredFile:
    package: str
    name: str
    share_of_line: dict[int, float]  # for each line that has code, how much of it was run
    methods: list[CompiledMethod]


@dataclass(frozen=True, slots=True)
class ReportGroup:
    """The files of one module of an aggregate report, or all those of a plain report."""

    name: str
    is_part_of_aggregate: bool
    files: list[MeasuredFile]


def read_report(report: Path) -> list[ReportGroup]:
    groups: list[ReportGroup] = []
    files: list[MeasuredFile] = []
    try:
        with report.open("rb") as stream:
            # Expat fetches no DTD, and bounds the growth of entities.
            for _, element in iterparse(stream):
                if element.tag == "package":
                    files += _files(element)
                    element.clear()
                elif element.tag in ("group", "report") and files:
                    groups.append(ReportGroup(element.get("name", ""), element.tag == "group", files))
                    files = []
    except OSError as error:
        raise InputError(f"can't read {report}: {error.strerror}", hint=_HINT) from error
    except (ParseError, LookupError, ValueError) as error:  # also a missing attribute, or one that is no number
        raise InputError(f"{report} is not a JaCoCo or Kover XML report: {error}", hint=_HINT) from error
    if element.tag != "report":
        raise InputError(f"{report} is not a JaCoCo or Kover XML report: its root is <{element.tag}>", hint=_HINT)
    return groups


def _files(package: Element) -> Iterator[MeasuredFile]:
    methods = defaultdict(list)
    for compiled in package.iterfind("class"):
        class_name = compiled.get("name", "").replace("/", ".").replace("$", ".")
        for method in compiled.iterfind("method[@line]"):
            counters = method.iterfind("counter[@type='LINE']")
            lines = sum(int(counter.attrib["missed"]) + int(counter.attrib["covered"]) for counter in counters)
            entry = CompiledMethod(class_name, method.attrib["name"], int(method.attrib["line"]), lines)
            methods[compiled.get("sourcefilename")].append(entry)
    for source in package.iterfind("sourcefile"):
        shares = {int(line.attrib["nr"]): _share_run(line) for line in source.iterfind("line")}
        name = source.attrib["name"]
        yield MeasuredFile(package.attrib["name"].replace("/", "."), name, shares, methods[name])


def _share_run(line: Element) -> float:
    """A line that was reached counts by the share of its branches that were taken."""
    if int(line.get("ci", 0)) <= 0:
        return 0.0
    taken, missed = (max(int(line.get(name, 0)), 0) for name in ("cb", "mb"))
    return taken / (taken + missed) if missed else 1.0
