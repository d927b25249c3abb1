"""One input of a model, and the topic under which it appears in the reasons."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from gitfault.history.columns import Numbers


class Topic(StrEnum):
    OWN_FIXES = "own fixes"
    OWN_CHANGES = "own changes"
    AGE = "age"
    FILE_FIXES = "file fixes"
    FILE_CHANGES = "file changes"
    PACKAGE = "package"
    BRANCHING = "branching"
    CONTENT = "content"
    COMMENTS = "comments"
    UNIQUENESS = "uniqueness"
    RESEMBLANCE = "resemblance"
    NEIGHBOURS = "neighbours"
    # Only for a change
    AMOUNT = "amount"
    NEW_BRANCHES = "new branches"
    REWRITING = "rewriting"
    NEW_CALLS = "new calls"
    REPETITION = "repetition"
    STANDING = "standing"
    EARLIER_CHANGES = "earlier changes"
    COMMIT = "commit"


class Direction(IntEnum):
    """What a higher value of a feature may do to the prediction.

    Every feature that a bug fix moves has a direction, so that one more fix never lowers a score.
    """

    LOWERS = -1
    EITHER = 0
    RAISES = 1


class Feature(NamedTuple):
    topic: Topic
    name: str
    values: Numbers  # one for each method, or for each edit of a change
    direction: Direction = Direction.EITHER
