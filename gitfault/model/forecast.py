"""Every production method at one moment, or those of one change, in rank order, with what is expected of it."""

from dataclasses import asdict, dataclass

import numpy as np

from gitfault.history.columns import Floats, Rows
from gitfault.history.inventory import Inventory, MethodTable
from gitfault.history.method import UnreadFile
from gitfault.storage.cache import Entry


@dataclass(frozen=True, slots=True)
class TrainingSummary:
    """What the model behind a forecast learned from."""

    trained_at: str  # the commit whose past it knows
    snapshots: int  # 0 if the prior alone ranks
    fixes: int  # that it trained on
    held_out_fixes: int  # in the year that calibrated it; 0 if only other projects did
    prior_saw_project: bool


@dataclass(frozen=True)
class Forecast:
    commit: str  # for uncommitted changes, the one that they build on
    inventory: Inventory
    rows: Rows  # where each method is in the inventory of its moment, or among the edits of its change
    expected: Floats  # faults within a year; a fix that changes n methods counts 1/n for each
    probability: Floats  # that a fix changes it within a year
    score: Floats
    training: TrainingSummary
    skipped: list[UnreadFile]
    unranked_languages: list[str]  # each over a tenth of the production code

    def __len__(self) -> int:
        return len(self.rows)

    def pack(self) -> Entry:
        values = [self.commit, self.inventory.strings, asdict(self.training)]
        columns = (self.inventory.table.records, self.rows.astype("<i8"), self.expected, self.probability, self.score)
        return Entry([*values, self.skipped, self.unranked_languages], [column.tobytes() for column in columns])

    @classmethod
    def unpack(cls, entry: Entry) -> "Forecast":
        commit, strings, training, skipped, languages = entry.values
        table, rows, *numbers = entry.buffers
        expected, probability, score = (np.frombuffer(column) for column in numbers)
        return cls(
            commit,
            Inventory(MethodTable.from_bytes(table), strings),
            np.frombuffer(rows, "<i8"),
            expected,
            probability,
            score,
            TrainingSummary(**training),
            [UnreadFile(*file) for file in skipped],
            languages,
        )
