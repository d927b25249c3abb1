"""What does a language model see in the top of the list?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Unpack

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.api.ranking import rank
from gitfault.auditing import BATCH_TOKENS, CALLS, DEFAULT_BUDGET, TIMEOUT_SECONDS
from gitfault.auditing.command import ReaderCommand
from gitfault.auditing.folder import read_answers, write_prompts
from gitfault.auditing.opinions import ReaderRecord
from gitfault.auditing.planning import AuditPlan, plan_audit
from gitfault.auditing.reading import Reading
from gitfault.auditing.store import IMPORTED_READER, ExportedQuestions, ReadingStore, StoredFile, reader_key
from gitfault.auditing.trust import Trust
from gitfault.auditing.versions import MethodVersion, versions_at, with_change_since
from gitfault.errors import InputError, UsageError
from gitfault.git.pathspecs import matching
from gitfault.pipeline.assessing import ChangeForecaster
from gitfault.pipeline.candidates import CodeToRank
from gitfault.pipeline.forecasting import Forecaster
from gitfault.pipeline.readings import reader_records, readings_folder
from gitfault.progress import Progress, no_progress
from gitfault.review.budget import EVERYTHING, BudgetSpec
from gitfault.review.results import Ranking
from gitfault.settings import SETTINGS_FILE


@dataclass(frozen=True, slots=True)
class AuditOutcome:
    read: int  # methods that got a reading in this run, controls among them
    suspicions: int  # those in which the reader names a fault, without the controls that are known to have one
    unread: int  # that were asked about, and got none
    failures: tuple[str, ...]  # the cause for each prompt with such methods
    trust: Trust | None  # None if the reader has read nothing yet


@dataclass(frozen=True, slots=True)
class Audit:
    outcome: AuditOutcome | None  # None after an export
    ranking: Ranking


def audit(
    path: Location = ".",
    range: str | None = None,
    *,
    staged: bool = False,
    paths: Sequence[str] = (),
    at: str | None = None,
    since: str | None = None,
    budget: str | int | None = None,
    yes: bool = False,
    export_to: str | Path | None = None,
    import_from: str | Path | None = None,
    calls: int = CALLS,
    timeout: float = TIMEOUT_SECONDS,
    batch_tokens: int = BATCH_TOKENS,
    **options: Unpack[Options],
) -> Audit:
    """Have a language model read the top of the list. The arguments are the options of `git fault audit`.

    Code goes to the command in `fault.reader` only with `yes=True`.
    """
    auditor = Auditor(path, range, staged=staged, paths=paths, at=at, since=since, **options)
    outcome = None
    if auditor.uses_folder(export_to, import_from):
        if import_from is not None:
            outcome = auditor.import_answers(Path(path, import_from))
        elif export_to is not None:
            auditor.export(auditor.plan(IMPORTED_READER, budget, batch_tokens), Path(path, export_to))
    else:
        plan = auditor.plan(auditor.command, budget, batch_tokens)
        if plan.batches and not yes:
            raise UsageError("nothing was sent, because nobody agreed to it", hint="To send the code, pass yes=True.")
        outcome = auditor.send(plan, calls, timeout, options.get("progress", no_progress))
    return Audit(outcome, rank(path, range, staged=staged, paths=paths, at=at, since=since, **options))


class Auditor:
    """The steps of an audit one by one, so that the command line can ask before it sends."""

    def __init__(
        self,
        path: Location,
        range: str | None,
        *,
        staged: bool,
        paths: Sequence[str],
        at: str | None,
        since: str | None,
        **options: Unpack[Options],
    ) -> None:
        self._project, _ = open_at(path, at, options)
        self._code = CodeToRank.of(self._project, range, staged=staged, at=at, since=since)
        self._paths = each(paths)
        self._store = ReadingStore(readings_folder(self._project))

    @staticmethod
    def uses_folder(export_to: str | Path | None, import_from: str | Path | None) -> bool:
        if export_to is not None and import_from is not None:
            raise UsageError("--export and --import are two steps", hint="Export, get the answers, and then import.")
        return export_to is not None or import_from is not None

    @property
    def command(self) -> str:
        if not (command := self._project.settings.reader):
            raise UsageError(
                "no reader is set",
                hint="Name a command that answers a prompt on stdin: git config fault.reader 'llm -m MODEL'\n"
                f"It is never taken from {SETTINGS_FILE}. Without a command, use --export DIR and then --import DIR.",
            )
        return command

    def plan(self, reader: str, budget: str | int | None, batch_tokens: int) -> AuditPlan:
        project, source = self._project, self._code.source
        default = EVERYTHING if self._code.is_change else BudgetSpec.parse(DEFAULT_BUDGET)
        wanted = self._top_of_list(default if budget is None else BudgetSpec.parse(budget))
        past = project.past(source)
        files = past.history.texts(past.production_files(past.moment).path)
        return plan_audit(
            past,
            wanted,
            self._record(reader),
            paths=matching(project.repo, files, self._paths) if self._paths else set(files),
            uncommitted=project.resolve(source).contents,
            batch_tokens=batch_tokens,
            is_export=reader == IMPORTED_READER,
        )

    def send(self, plan: AuditPlan, calls: int, timeout: float, progress: Progress) -> AuditOutcome:
        reader, run = reader_key(self.command), self._next_run()
        questions = {excerpt.id: excerpt.question for batch in plan.batches for excerpt in batch}

        def keep(readings: Mapping[str, Reading]) -> None:
            answers = [questions[name].answered(reading) for name, reading in readings.items()]
            self._store.add(reader, StoredFile(run, self._commit, answers))

        if plan.batches or plan.controls:  # This also shows that the folder can be written, before money is spent.
            self._store.add(reader, StoredFile(run, self._commit, controls=plan.controls))
        failures = ReaderCommand(self.command, calls=calls, timeout_seconds=timeout).read(plan.batches, keep, progress)
        return self._outcome(self.command, {question.digest for question in questions.values()}, failures)

    def export(self, plan: AuditPlan, folder: Path) -> None:
        if plan.batches:
            questions = {excerpt.id: excerpt.question for batch in plan.batches for excerpt in batch}
            self._store.add_export(ExportedQuestions(self._commit, questions, plan.controls))
            write_prompts(folder, plan.prompts)

    def import_answers(self, folder: Path) -> AuditOutcome:
        prompts, exports = list(read_answers(folder)), list(self._store.load_exports())
        ids = {name for prompt in prompts for name in prompt.ids}
        if not ids or ids - {name for export in exports for name in export.questions}:
            raise InputError(
                f"the prompts in {folder} were not exported from this repository",
                hint="Import them in the clone that exported them, or repeat the same --export here first.",
            )
        readings = {name: reading for prompt in prompts for name, reading in prompt.readings.items()}
        if not readings:
            raise InputError(
                f"{folder} holds no usable answer: {prompts[0].failure}",
                hint='Save the answer to each N.txt as N.json: {"methods": [{"id": "…", "rating": 70}]}',
            )
        record, run, asked = self._record(IMPORTED_READER), self._next_run(), set()
        for export in exports:
            questions = {name: question for name, question in export.questions.items() if name in ids}
            asked |= {question.digest for question in questions.values()}
            answered = [(question, readings[name]) for name, question in questions.items() if name in readings]
            answers = {question.answered(reading): record.answer_to(question) for question, reading in answered}
            if new := [answer for answer, stored in answers.items() if answer != stored]:
                self._store.add(reader_key(IMPORTED_READER), StoredFile(run, export.commit, new, export.controls))
        return self._outcome(IMPORTED_READER, asked, [prompt.failure for prompt in prompts if prompt.failure])

    def _top_of_list(self, budget: BudgetSpec) -> list[MethodVersion]:
        """By history alone. Else each audit would bring new methods to the top for the next one to read."""
        project, code = self._project, self._code
        of_change = ChangeForecaster(project, code.source, code.bases) if code.is_change else None
        forecast = (of_change or Forecaster(project, code.source)).forecast
        candidates = code.candidates(forecast.inventory, self._paths)
        sizes = forecast.inventory.table.statements[candidates.unreviewed].tolist()
        ranks = candidates.unreviewed[: max(budget.of(candidates.total_statements).reach(sizes), 1)]
        past = project.past(code.source)
        if not of_change:
            return versions_at(past.moment, past.methods(past.moment)[forecast.rows[ranks]])
        base = project.moment(code.bases[0]) if code.bases else None
        return with_change_since(base, versions_at(past.moment, of_change.assessment.versions[ranks]))

    @cached_property
    def _commit(self) -> str:
        return self._project.resolve(self._code.source).base

    def _record(self, reader: str) -> ReaderRecord:
        return reader_records(self._project, self._store, self._code.at).get(reader_key(reader), ReaderRecord([]))

    def _next_run(self) -> int:
        return max((file.run for files in self._store.load().values() for file in files), default=0) + 1

    def _outcome(self, reader: str, asked: set[str], failures: Sequence[str]) -> AuditOutcome:
        record = self._record(reader)
        read = asked & record.answers.keys()
        return AuditOutcome(
            read=len(read),
            suspicions=sum(bool(record.answers[digest].fault) for digest in read - record.faulty_controls),
            unread=len(asked - read),
            failures=tuple(failures),
            trust=record.trust if record.answers else None,
        )
