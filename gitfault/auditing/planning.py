"""Decides what an audit sends: the methods that its reader has not read, and controls where its test needs them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from gitfault.auditing.controls import ControlPair, choose_controls
from gitfault.auditing.excerpts import Excerpt, make_excerpts
from gitfault.auditing.opinions import ReaderRecord
from gitfault.auditing.prompts import estimate_tokens, make_batches, prompt_for, room_in
from gitfault.auditing.store import StoredControl
from gitfault.auditing.versions import MethodVersion
from gitfault.git.objects import Absent
from gitfault.git.pathspecs import ignored_paths
from gitfault.labels.past import LabelledPast
from gitfault.languages.outline import Key

# A pair for every few methods, so that the test stays a small part of the cost.
_METHODS_FOR_A_PAIR = 6
_FEWEST_WANTED_PAIRS = 40
_MOST_PAIRS = 100
_FEWEST_SEPARATE_PAIRS = 20  # Fewer would fail too many good readers, so then any method may be a control.
_SHARE_OF_NEW_FIXES = 0.25  # The test is repeated only once this share of its fixes is new.


@dataclass(frozen=True, slots=True)
class AuditPlan:
    batches: list[list[Excerpt]]
    controls: list[StoredControl]
    methods: int  # to be sent, without the controls
    control_methods: int
    read_before: int  # methods that need no new reading
    ignored: int  # methods that are not sent, because git ignores their files

    @property
    def prompts(self) -> list[str]:
        return [prompt_for(batch) for batch in self.batches]

    @property
    def tokens(self) -> int:
        return sum(map(estimate_tokens, self.prompts))


def plan_audit(
    past: LabelledPast,
    wanted: Sequence[MethodVersion],
    record: ReaderRecord,
    *,
    paths: Collection[str],
    uncommitted: Mapping[str, bytes | Absent],
    batch_tokens: int,
    is_export: bool,
) -> AuditPlan:
    """Controls come only from the files `paths`, so that nothing leaves from beyond the paths that the user gave."""
    room = room_in(batch_tokens)
    # All exported prompts may go to one agent, which would know a faulty control by its fixed version in another.
    shown = make_excerpts(past.repo, wanted, uncommitted, room) if is_export else ()
    avoid = {name for excerpt in shown for name in excerpt.digests if isinstance(name, tuple)}
    pairs = _controls_to_read(past, wanted, record, paths, avoid) if wanted else []
    everything = [*wanted, *(version for pair in pairs for version in (pair.faulty, pair.sound))]
    ignored = ignored_paths(past.repo, {path for version in everything for path in version.paths})
    allowed = [version for version in wanted if ignored.isdisjoint(version.paths)]
    pairs = [pair for pair in pairs if ignored.isdisjoint(pair.faulty.paths + pair.sound.paths)]

    # Methods with the same code share one reading.
    by_digest = {version.digest: version for pair in pairs for version in (pair.faulty, pair.sound)}
    by_digest |= {version.digest: version for version in reversed(allowed)}
    unread = [version for digest, version in by_digest.items() if digest not in record.answers]
    excerpts = [e for e in make_excerpts(past.repo, unread, uncommitted, room) if not record.answer_to(e.question)]
    sent, listed = {excerpt.question.digest for excerpt in excerpts}, {version.digest for version in allowed}
    return AuditPlan(
        batches=make_batches(excerpts, room),
        controls=[StoredControl(pair.faulty.digest, pair.sound.digest) for pair in pairs],
        methods=len(sent & listed),
        control_methods=len(sent - listed),
        read_before=sum(version.digest in record.answers for version in allowed),
        ignored=len(wanted) - len(allowed),
    )


def _controls_to_read(
    past: LabelledPast, wanted: Sequence[MethodVersion], record: ReaderRecord, paths: Collection[str], avoid: set[Key]
) -> list[ControlPair]:
    count = min(max(len(wanted) // _METHODS_FOR_A_PAIR, _FEWEST_WANTED_PAIRS), _MOST_PAIRS)
    choose = partial(choose_controls, past, paths, count, with_change=wanted[0].shows_change)
    pairs = choose(avoid=avoid)
    if avoid and len(pairs) < _FEWEST_SEPARATE_PAIRS:
        pairs = choose()
    tested = {pair.faulty for pair in record.controls}
    new = [pair for pair in pairs if pair.faulty.digest not in tested]
    return new if len(new) >= _SHARE_OF_NEW_FIXES * len(pairs) else []
