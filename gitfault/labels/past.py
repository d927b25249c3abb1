"""A project's past, together with which of its commits are bug fixes."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gitfault.history.columns import Mask
from gitfault.history.past import Past
from gitfault.history.tables import OlderHistoryNeededError
from gitfault.labels.fixes import FixLabels, FixVerdict
from gitfault.languages.production import Role


@dataclass(frozen=True)
class LabelledPast(Past):
    # In a pruned history, which of the commits up to the cut are bug fixes by themselves. It lacks their diffs.
    older_fixes: Mask = field(default_factory=lambda: np.zeros(0, bool))

    @cached_property
    def fixes(self) -> FixLabels:
        if self.history.older_commits:
            raise OlderHistoryNeededError
        return FixLabels(self.repo, self.moment, self.settings, self.cache)

    def product_fixes(self) -> list[FixVerdict]:
        """The fixes, without those that changed only code which the build does not ship, such as examples."""
        versions, roles = self.history.versions, self.roles(self.moment)
        unshipped = self.moment.live_files.where([role in (Role.TEST, Role.SAMPLE, Role.BUILD) for role in roles])
        is_unshipped = np.isin(versions.file, unshipped.file)
        left_out = set(versions.commit[is_unshipped].tolist()) - set(versions.commit[~is_unshipped].tolist())
        return [fix for fix in self.fixes.fixes(self.moment) if fix.by_settings or fix.commit not in left_out]
