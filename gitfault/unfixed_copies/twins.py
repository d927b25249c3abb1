"""Pairs each changed method with the live methods that share something rare with it. It reads no source code.

A trait is something that two methods can share: a clause, a call, a name. A trait of very many methods pairs none of
them, so the work grows only linearly with the code, also where thousands of methods are alike.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from gitfault.git.repository import encode
from gitfault.history.columns import Floats, Ints, Mask, Rows, among, distinct, exact, row_hashes, spans
from gitfault.history.pages import read_clauses
from gitfault.history.tables import ChangeKind, History, Versions
from gitfault.languages.measures import name_of

_MOST_HOLDERS = 50  # A trait that more methods hold is an idiom.
_FILTER_SIZE = 1 << 20

_Value = TypeVar("_Value")


class Trait(IntEnum):
    CLAUSE = 0
    CALL = 1
    NAME = 2  # which overrides of one declaration share
    STRUCTURE = 3  # the counts that stay the same when variables are renamed
    WRITER = 4  # a commit that wrote some of its clauses, which methods that change together share


class PairFeatures(NamedTuple, Generic[_Value]):
    """Numbers for one pair, or columns for many. A shared trait counts from 0 to 1, by its rarity."""

    removed_clauses: _Value  # The twin has clauses that the change removed.
    neighbours: _Value  # It has the clauses next to the edited ones.
    dropped_calls: _Value  # It makes calls that the change dropped.
    added_clauses: _Value  # It already has clauses that the change added.
    shared_clauses: _Value
    share_of_clauses: _Value
    shared_calls: _Value
    share_of_calls: _Value
    same_name: _Value
    same_structure: _Value
    shared_writers: _Value
    last_changed_together: _Value
    same_file: _Value
    same_folder: _Value
    twin_was_edited: _Value  # by the same commit, whose author then saw it
    only_inserts: _Value
    moves_code: _Value
    edit_size: _Value
    commit_size: _Value


@dataclass(frozen=True, slots=True)
class Pairs:
    changes: Rows  # versions
    twins: Rows  # versions
    features: Floats  # a row for each pair, and a column for each of `PairFeatures`

    def take(self, rows: Rows | Mask) -> "Pairs":
        return Pairs(self.changes[rows], self.twins[rows], self.features[rows])


class Traits(NamedTuple):
    """Traits, and for each the position of its holder in some list of versions."""

    holders: Rows
    values: Ints

    @property
    def keys(self) -> Ints:
        """Both in one number. A trait takes 35 bits."""
        return self.holders.astype(np.int64) << 35 | self.values

    def where(self, kept: Mask) -> "Traits":
        return Traits(self.holders[kept], self.values[kept])

    def distinct(self) -> "Traits":
        keys = distinct(self.keys)
        return Traits(keys >> 35, keys & (1 << 35) - 1)


class TraitReader:
    def __init__(self, history: History) -> None:
        self.history = history

    def clauses(self, rows: Rows) -> Traits:
        """Return the fingerprints of these versions' clauses, in their order."""
        fingerprints, _ = read_clauses(self.history, self.history.versions.take(rows))
        return Traits(self._clause_holders(rows), _traits(Trait.CLAUSE, fingerprints))

    def calls(self, rows: Rows) -> Traits:
        versions = self.history.versions
        holders, positions = spans(versions.callees_offset[rows], versions.callees[rows])
        return Traits(holders, _traits(Trait.CALL, self.history.callees.key[positions]))

    def all(self, rows: Rows) -> list[Traits]:
        """Return one item for each kind of `Trait`, in that order."""
        each, holders = np.arange(len(rows)), self._clause_holders(rows)
        fingerprints, origins = read_clauses(self.history, self.history.versions.take(rows))
        return [
            Traits(holders, _traits(Trait.CLAUSE, fingerprints)),
            self.calls(rows),
            Traits(each, _traits(Trait.NAME, self._hashed(self.history.versions.signature[rows], name_of))),
            Traits(each, _traits(Trait.STRUCTURE, self._structures(rows))),
            Traits(holders, _traits(Trait.WRITER, self.history.origins.commit[origins])),
        ]

    def folders(self, rows: Rows) -> Ints:
        return self._hashed(self.history.versions.path[rows], lambda path: path.rpartition("/")[0])

    def _hashed(self, strings: Ints, part: Callable[[str], str]) -> Ints:
        used, places = np.unique(strings, return_inverse=True)
        return np.array([crc32(encode(part(text))) for text in self.history.texts(used)], np.int64)[places]

    def _structures(self, rows: Rows) -> Ints:
        counts = self.history.measures_of(rows)
        sizes = (counts.statements, counts.local_variables, counts.complexity, counts.nesting, counts.call_sites)
        operations = (counts.returns, counts.minuses, counts.negations, counts.assignments)
        return row_hashes(*sizes, *operations).astype(np.uint32)

    def _clause_holders(self, rows: Rows) -> Rows:
        return np.repeat(np.arange(len(rows)), self.history.versions.clauses[rows])


class TwinIndex:
    """Finds twins among the versions `live`."""

    def __init__(self, reader: TraitReader, live: Rows) -> None:
        self._reader = reader
        self._versions = reader.history.versions
        self._live = live

    def sharing_anything(self, changes: Rows, methods: Rows) -> Rows:
        """Return those of the changes that could be paired with one of these live versions."""
        *pairing, _ = self._reader.all(self._before(changes))
        return self._sharing(changes, _joined(pairing), methods)

    def sharing_edited_code(self, changes: Rows, methods: Rows) -> Rows:
        """Return those of the changes that removed a clause of these live versions, or edited next to one."""
        reader = self._reader
        removed, neighbours, _ = _edited_clauses(reader.clauses(self._before(changes)), reader.clauses(changes))
        return self._sharing(changes, _joined([removed, neighbours]), methods)

    def pairs(self, changes: Rows, of_commits: Rows) -> Pairs:
        """`changes` are versions that follow an earlier one. `of_commits` are all the versions of their commits."""
        reader, versions = self._reader, self._versions
        before, made = self._before(changes), versions.take(of_commits)
        clauses, calls, names, structures, writers = reader.all(before)
        removed, neighbours, added = _edited_clauses(clauses, reader.clauses(changes))
        dropped = calls.where(~among(calls.keys, reader.calls(changes).keys))
        holders = self._holders_of([clauses, calls, names, structures, writers, added])

        # Only what is in the code itself makes a pair. The other traits then add to its features.
        matches = [holders.match(traits) for traits in (clauses, calls, names, structures)]
        keys = distinct(np.concatenate([match.keys for match in matches]))
        keys = keys[versions.method[changes[keys >> 32]] != versions.method[self._live[keys & 0xFFFFFFFF]]]
        change, twins = keys >> 32, self._live[keys & 0xFFFFFFFF]
        shared_clauses, shared_calls, same_name, same_structure = (match.totals(keys) for match in matches)
        old, new = before[change], changes[change]
        commits, commit_count = versions.commit[new].astype(np.int64), len(reader.history.commits)
        edited = made.where(made.change & ChangeKind.CODE > 0)
        edit_sizes = versions.added[new] + versions.deleted[new]
        features = PairFeatures(
            removed_clauses=np.minimum(holders.match(removed).totals(keys), 1),
            neighbours=np.minimum(holders.match(neighbours).totals(keys), 2),
            dropped_calls=np.minimum(holders.match(dropped).totals(keys), 1),
            added_clauses=np.minimum(holders.match(added).totals(keys), 1),
            shared_clauses=np.log1p(shared_clauses),
            share_of_clauses=shared_clauses / np.maximum(np.sqrt(versions.clauses[old] * versions.clauses[twins]), 1),
            shared_calls=np.log1p(shared_calls),
            share_of_calls=shared_calls / np.maximum(np.sqrt(versions.callees[old] * versions.callees[twins]), 1),
            same_name=same_name,
            same_structure=same_structure,
            shared_writers=np.log1p(holders.match(writers).totals(keys)),
            last_changed_together=versions.commit[old] == versions.commit[twins],
            same_file=versions.file[old] == versions.file[twins],
            same_folder=reader.folders(old) == reader.folders(twins),
            twin_was_edited=among(commits << 32 | versions.method[twins], _commits_and_methods(edited)),
            only_inserts=versions.deleted[new] == 0,
            moves_code=versions.written[new] + versions.erased[new] < edit_sizes,
            edit_size=np.log1p(edit_sizes),
            commit_size=np.log1p(np.bincount(made.commit, made.written + made.erased, commit_count)[commits]),
        )
        return Pairs(new, twins, np.column_stack(features).astype(float))

    def _before(self, changes: Rows) -> Rows:
        return self._versions.previous[changes].astype(np.intp)

    def _sharing(self, changes: Rows, traits: Traits, methods: Rows) -> Rows:
        traits = traits.where(among(traits.values, _joined(self._reader.all(methods)).values))
        matches = self._holders_of([traits]).match(traits)
        change, twins = matches.keys >> 32, self._live[matches.keys & 0xFFFFFFFF]
        is_other = self._versions.method[changes[change]] != self._versions.method[twins]
        return changes[distinct(change[is_other & among(twins, methods)])]

    def _holders_of(self, wanted: list[Traits]) -> "_Holders":
        # Sorting is the slow part, so most traits that nobody asks for are dropped before it.
        may_be_wanted = np.zeros(_FILTER_SIZE, bool)
        for traits in wanted:
            may_be_wanted[traits.values % _FILTER_SIZE] = True
        live = self._live_traits
        return _Holders(live.where(may_be_wanted[live.values % _FILTER_SIZE]).distinct())

    @cached_property
    def _live_traits(self) -> Traits:
        return _joined(self._reader.all(self._live))


class _Matches(NamedTuple):
    keys: Ints  # the positions of a change and of a live method, in 32 bits each
    rarities: Floats

    def totals(self, pairs: Ints) -> Floats:
        """Sum the rarities for each of these keys, which are sorted."""
        kept = among(self.keys, pairs)
        return np.bincount(np.searchsorted(pairs, self.keys[kept]), self.rarities[kept], len(pairs)).astype(float)


class _Holders:
    """The live methods that hold each trait."""

    def __init__(self, live: Traits) -> None:
        order = np.argsort(live.values)
        self._traits, self._holders = live.values[order], live.holders[order]

    def match(self, wanted: Traits) -> _Matches:
        wanted = wanted.distinct()
        starts = np.searchsorted(self._traits, wanted.values)
        counts = np.searchsorted(self._traits, wanted.values, "right") - starts
        asked, positions = spans(starts, counts * (counts <= _MOST_HOLDERS))
        rarities = exact(1 - np.log(counts[asked]) / np.log(2 * _MOST_HOLDERS))
        return _Matches(wanted.holders[asked] << 32 | self._holders[positions], rarities)


def _edited_clauses(old: Traits, new: Traits) -> tuple[Traits, Traits, Traits]:
    """Return the clauses that were removed, those that stayed beside an edit, and those that were added."""
    is_removed, is_added = ~among(old.keys, new.keys), ~among(new.keys, old.keys)
    beside = [old.where(_next_to(is_removed, old.holders)), new.where(_next_to(is_added, new.holders))]
    return old.where(is_removed), _joined(beside), new.where(is_added)


def _next_to(edited: Mask, holders: Rows) -> Mask:
    same_method = holders[1:] == holders[:-1]
    beside = np.zeros(len(edited), bool)
    beside[1:] |= edited[:-1] & same_method
    beside[:-1] |= edited[1:] & same_method
    return beside & ~edited


def _traits(kind: Trait, values: Ints) -> Ints:
    return values.astype(np.int64) | int(kind) << 32


def _joined(parts: list[Traits]) -> Traits:
    return Traits(np.concatenate([part.holders for part in parts]), np.concatenate([part.values for part in parts]))


def _commits_and_methods(versions: Versions) -> Ints:
    return versions.commit.astype(np.int64) << 32 | versions.method


def still_standing(reader: TraitReader, changes: Rows, latest: Rows) -> Mask:
    """For each change, whether something of it is left in its method's `latest` version."""
    versions = reader.history.versions
    before = versions.previous[changes].astype(np.intp)
    removed, _, added = _edited_clauses(reader.clauses(before), reader.clauses(changes))
    now = reader.clauses(latest).keys
    is_left = np.zeros(len(changes), bool)
    is_left[removed.holders[~among(removed.keys, now)]] = True
    is_left[added.holders] = False  # If it added clauses, those decide.
    is_left[added.holders[among(added.keys, now)]] = True
    return (is_left | (latest == changes)) & (versions.digest[latest] != versions.digest[before])
