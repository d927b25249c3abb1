"""The process measures of Arisholm's Table 1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gitfault.history.columns import Floats, Rows
from gitfault.research.metrics.class_requests import ChangeType, Request

_RELEASES_BACK = (1, 2, 3)
_SHARED_NAMES = ("numberFilesChanged", "numberDevInvolved", "numberTestFailed", "numberPastCr", "nLinesIn", "nLinesOut")
PROCESS_MEASURES = (
    *(f"nm{back}_{kind.value}_CR" for back in _RELEASES_BACK for kind in ChangeType),
    *("numberCRs", "numberCpsForClass", "numberCps", *_SHARED_NAMES),
    *(kind.value + name for kind in ChangeType for name in ("_CR", "_Cps", "numberCps", *_SHARED_NAMES)),
)


@dataclass(slots=True)
class _Tally:
    """What some requests did to one class, and how far they reached beyond it."""

    requests: int = 0
    own_packages: int = 0
    packages: int = 0
    files: set[int] = field(default_factory=set)
    developers: set[int] = field(default_factory=set)
    test_failures: int = 0
    experience: int = 0
    lines_in: int = 0
    lines_out: int = 0

    def row(self) -> tuple[int, ...]:
        reach = self.requests, self.own_packages, self.packages, len(self.files), len(self.developers)
        return *reach, self.test_failures, self.experience, self.lines_in, self.lines_out


def process_measures(requests: Sequence[Sequence[Request]], release: int, files: Rows) -> Floats:
    """Return a row for each of `files` at a release, with the columns of PROCESS_MEASURES."""
    identities = files.tolist()
    columns = []
    for back in _RELEASES_BACK:
        earlier = requests[release - back] if release >= back else ()
        for kind in ChangeType:
            counts = Counter(file for request in earlier if request.type is kind for file in _files_of(request))
            columns.append(np.array([counts[file] for file in identities], float))
    for kinds in (list(ChangeType), *([kind] for kind in ChangeType)):
        tallies = _tally([request for request in requests[release] if request.type in kinds])
        block = np.zeros((len(files), len(_Tally().row())))
        for row, file in enumerate(identities):
            if file in tallies:
                block[row] = tallies[file].row()
        columns.append(block)
    return np.column_stack(columns)


def _files_of(request: Request) -> set[int]:
    return {file for package in request.packages for file in package.lines}


def _tally(requests: list[Request]) -> dict[int, _Tally]:
    tallies: dict[int, _Tally] = {}
    for request in requests:
        files, developers = _files_of(request), {package.developer for package in request.packages}
        test_failures = sum(package.test_failures for package in request.packages)
        for file in files:
            tally = tallies.setdefault(file, _Tally())
            tally.requests += 1
            tally.packages += len(request.packages)
            tally.files |= files
            tally.developers |= developers
            tally.test_failures += test_failures
        for package in request.packages:
            for file, (added, deleted) in package.lines.items():
                tally = tallies[file]
                tally.own_packages += 1
                tally.experience += package.experience
                tally.lines_in += added
                tally.lines_out += deleted
    return tallies
