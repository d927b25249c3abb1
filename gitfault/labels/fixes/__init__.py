"""Which commits are fixes, how sure that is, and since when it was known.

Each commit is read once (`readings`, with `phrasing`, `wording`, `shape` and the `classifier`). The readings, the
user's `sources` and the relations between commits (`kin`) make a `case`, on which each moment gets its `judgement`.
"""

from gitfault.labels.fixes.classifier import THRESHOLD
from gitfault.labels.fixes.evidence import Fix, FixEvidence, evidence_key
from gitfault.labels.fixes.issues import Issue, Tracker, named_ids

__all__ = ["THRESHOLD", "Fix", "FixEvidence", "Issue", "Tracker", "evidence_key", "named_ids"]
