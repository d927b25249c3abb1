"""Reads JaCoCo's XML reports."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from gitfault.errors import InputError

_HINT = "Name JaCoCo's XML report, such as target/site/jacoco/jacoco.xml, not its .exec, CSV or HTML."


class CompiledMethod(NamedTuple):
    class_name: str
    name: str
    first_line: int
    lines: int


@dataclass(frozen=True, slots=True)
class MeasuredFile:
    package: str
    name: str
    ran: dict[int, bool]  # for each line that has code
    methods: list[CompiledMethod]


def read_report(report: Path) -> list[MeasuredFile]:
    try:
        with report.open("rb") as stream:
            files: list[MeasuredFile] = []
            # Expat fetches no DTD, and bounds the growth of entities.
            for _, element in iterparse(stream):
                if element.tag == "package":
                    files += _files(element)
                    element.clear()
    except OSError as error:
        raise InputError(f"can't read {report}: {error.strerror}", hint=_HINT) from error
    except (ParseError, LookupError, ValueError) as error:  # also a missing attribute, or one that is no number
        raise InputError(f"{report} is not a JaCoCo XML report: {error}", hint=_HINT) from error
    if element.tag != "report":
        raise InputError(f"{report} is not a JaCoCo XML report: its root is <{element.tag}>", hint=_HINT)
    return files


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
        ran = {int(line.attrib["nr"]): int(line.get("ci", 0)) > 0 for line in source.iterfind("line")}
        name = source.attrib["name"]
        yield MeasuredFile(package.attrib["name"].replace("/", "."), name, ran, methods[name])
