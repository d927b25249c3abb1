"""Finds one version of a method in the history, together with the file that held it."""

from dataclasses import dataclass, replace

import numpy as np

from gitfault.history.columns import Rows
from gitfault.history.moment import Moment
from gitfault.history.tables import id_numbers, method_id
from gitfault.languages.outline import Key


@dataclass(frozen=True, slots=True)
class MethodVersion:
    id: str
    digest: str
    statements: int
    path: str
    blob: str
    key: Key
    shows_change: bool = False  # whether a prompt marks how it differs from `before`
    before: "MethodVersion | None" = None  # None if the change added the method

    @property
    def paths(self) -> tuple[str, ...]:
        """Of the files from which a prompt shows code."""
        return (self.path, self.before.path) if self.before else (self.path,)


def versions_at(moment: Moment, rows: Rows) -> list[MethodVersion]:
    """`rows` are positions in the history's versions, and must be live at `moment`."""
    history, files = moment.history, moment.live_files
    versions = history.versions.take(rows)
    blobs = files.readable[np.searchsorted(files.path, versions.path)]
    return [
        MethodVersion(method_id(number), method_id(digest), statements, path, blob, (owner, signature))
        for number, digest, statements, path, blob, owner, signature in zip(
            versions.id.tolist(),
            versions.digest.tolist(),
            history.measures_of(rows).statements.tolist(),
            history.texts(versions.path),
            history.texts(blobs),
            history.texts(versions.owner),
            history.texts(versions.signature),
            strict=True,
        )
    ]


def with_change_since(base: Moment | None, versions: list[MethodVersion]) -> list[MethodVersion]:
    """Give each version the one that its method had at `base`. Without a base, all methods are new."""
    before: dict[str, MethodVersion] = {}
    if base:
        ids = id_numbers(version.id for version in versions)
        rows = base.live_versions[np.isin(base.history.versions.id[base.live_versions], ids)]
        before = {version.id: version for version in versions_at(base, rows)}
    return [replace(version, shows_change=True, before=before.get(version.id)) for version in versions]
