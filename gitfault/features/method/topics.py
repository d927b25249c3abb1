"""What a predictor speaks of. A method's reasons are given by topic."""

from collections.abc import Iterator
from enum import StrEnum

from gitfault.history.columns import UntypedArray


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


Family = Iterator[tuple[Topic, str, UntypedArray]]  # each predictor's topic, name and value for every method
