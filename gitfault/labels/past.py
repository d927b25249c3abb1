"""A project's past, together with which of its commits are bug fixes."""

from dataclasses import dataclass
from functools import cached_property

from gitfault.history.past import Past
from gitfault.labels.fixes import FixLabels


@dataclass(frozen=True)
class LabelledPast(Past):
    @cached_property
    def fixes(self) -> FixLabels:
        return FixLabels(self.repo, self.moment, self.settings, self.cache)
