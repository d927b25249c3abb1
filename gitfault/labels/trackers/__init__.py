"""What the user's issue tracker says: its exports, and the issues that commit messages name."""

from gitfault.labels.trackers.issues import Issue, named_ids
from gitfault.labels.trackers.tracker import Tracker

__all__ = ["Issue", "Tracker", "named_ids"]
