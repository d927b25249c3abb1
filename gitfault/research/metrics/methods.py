"""The 9 product and 15 process metrics of Ogino's Tables III and IV, under the paper's names."""

from dataclasses import fields

import numpy as np

from gitfault.features.calls import Calls
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Numbers, Rows
from gitfault.history.moment import Moment
from gitfault.history.tables import ChangeKind
from gitfault.labels.past import LabelledPast
from gitfault.languages.measures import is_initializer


class PaperPast(LabelledPast):
    """As in the papers, only declared methods and constructors are methods, and initialisers are not."""

    @classmethod
    def of(cls, past: LabelledPast) -> "PaperPast":
        return cls(**{field.name: getattr(past, field.name) for field in fields(past)})

    def methods(self, moment: Moment) -> Rows:
        rows = super().methods(moment)
        signatures = self.history.texts(self.history.versions.signature[rows])
        return rows[~np.fromiter(map(is_initializer, signatures), bool)]


def product_metrics(snapshot: Snapshot, calls: Calls) -> dict[str, Numbers]:
    own = snapshot.own
    return {
        "FanIn": calls.from_callers(np.ones(len(snapshot))),
        "FanOut": calls.counts,
        "LocalVar": own.local_variables,
        "Parameters": own.parameters,
        "CommentRatio": own.comment_lines / own.lines,
        "CountPath": own.paths,
        "Complexity": own.complexity,
        "execStmt": snapshot.statements - 1,
        "maxNesting": own.nesting,
    }


def process_metrics(snapshot: Snapshot, since: Moment | None) -> dict[str, Numbers]:
    """Measure the changes that `since` did not know, or all. A method's introduction is its first change."""
    commits = snapshot.changes.commit
    within = ~since.known[commits] if since else np.ones(len(commits), bool)

    def total(amounts: Numbers) -> Floats:
        return snapshot.by_method(amounts * within)

    def spread(name: str, amounts: Numbers) -> dict[str, Numbers]:
        most = snapshot.most_by_method(np.where(within, amounts, -np.inf), default=0)
        return {name: total(amounts), f"Max{name}": most, f"Avg{name}": total(amounts) / np.maximum(histories, 1)}

    histories = total(within)
    added, deleted = snapshot.changes.added, snapshot.changes.deleted
    elses_added, elses_deleted = snapshot.changes.elses_added, snapshot.changes.elses_deleted
    added, deleted = np.maximum(added - elses_added, 0), np.maximum(deleted - elses_deleted, 0)
    pairs = np.unique((snapshot.method_of_change << 32 | snapshot.past.people[commits])[within])
    return {
        "MethodHistories": histories,
        "Authors": np.bincount(pairs >> 32, minlength=len(snapshot) + 1)[snapshot.position_of_identity],
        **spread("StmtAdded", added),
        **spread("StmtDeleted", deleted),
        **spread("Churn", added - deleted),
        "Decl": total(snapshot.changes.change & ChangeKind.DECLARATION > 0),
        "Cond": total(snapshot.changes.conditions_changed),
        "ElseAdded": total(elses_added),
        "ElseDeleted": total(elses_deleted),
    }
