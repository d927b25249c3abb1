"""Which commits are bug fixes, how sure that is, and since when it was known.

`evidence` reads each commit once: the `classifier` scores its `messages` (other languages by the `glossary`) and
`diffs`. `verdicts` then decides for each moment, with the tracker, the settings and the `relations` between commits.
"""

from gitfault.labels.fixes.classifier import THRESHOLD
from gitfault.labels.fixes.evidence import EvidenceReader, all_own_likelihoods, evidence_key, own_likelihoods
from gitfault.labels.fixes.verdicts import FixLabels, FixVerdict

__all__ = [
    "THRESHOLD",
    "EvidenceReader",
    "FixLabels",
    "FixVerdict",
    "all_own_likelihoods",
    "evidence_key",
    "own_likelihoods",
]
