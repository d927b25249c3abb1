"""`git fault hook run`: what the hook calls. It has a time limit, stops no push for an error, and imports lazily."""

import os
import sys
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

from gitfault.cli import streams
from gitfault.git.hooks import ref_updates
from gitfault.git.repository import Repository, decode
from gitfault.review.push import ShownWarnings, pre_commit_update, source_changes
from gitfault.review.results import Warnings
from gitfault.storage.cache import Cache

# The one status on which hooks/pre-push stops a push. Neither Python nor a shell fails with it.
STOP_THE_PUSH = 10
TIME_LIMIT_SECONDS = 4.8  # Five, less the time that it took to get here


def run(*, from_pre_commit: bool) -> int:
    outcome: Future[tuple[Repository, list[tuple[str, Warnings]]]] = Future()
    from_git = None if from_pre_commit else decode(sys.stdin.buffer.read())

    def work() -> None:
        try:
            outcome.set_result(_check(from_git))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    try:
        return _warn(*outcome.result(TIME_LIMIT_SECONDS))
    except TimeoutError:
        streams.note("gitfault: this push was not checked in time. Catch up with: git fault update")
        # The cache is sound at every moment and holds all finished work, and the workers end when we do.
        os._exit(0)
    except Exception as error:
        streams.note(f"gitfault: this push was not checked ({error}). See: git fault check")
        return 0


def _check(from_git: str | None) -> tuple[Repository, list[tuple[str, Warnings]]]:
    repo = Repository.discover(Path.cwd())
    updates = [pre_commit_update(os.environ)] if from_git is None else [*ref_updates(from_git)]
    ShownWarnings(Cache.of(repo)).forget_deleted(updates)
    changes = [*source_changes(repo, updates)]
    if not changes:
        return repo, []
    from gitfault.api.checking import check_change, open_before

    checked = {change: check_change(open_before(repo, change), change) for change in {change for _, change in changes}}
    return repo, [(ref, checked[change]) for ref, change in changes]


def _warn(repo: Repository, pushed: list[tuple[str, Warnings]]) -> int:
    new = ShownWarnings(Cache.of(repo)).keep_new(pushed)
    if not new:
        return 0
    from gitfault.output import table, unfixed, wording
    from gitfault.output.terminal import Terminal

    # Git runs a hook in the root, and tells it where the user is.
    terminal = Terminal.of(sys.stderr, os.environ.get("GIT_PREFIX", ""))
    if risky := [warnings for warnings in new if warnings.methods]:
        streams.emit_aside(table.push_warning(risky, terminal))
    if with_copies := [warnings for warnings in new if warnings.unfixed]:
        streams.emit_aside(unfixed.push_warning(with_copies, terminal))
    if unread := [file for warnings in new for file in warnings.unread]:
        streams.note(f"gitfault: {wording.unread(unread)}")
    if not any(warnings.strict for warnings in risky + with_copies):
        return 0
    streams.note("gitfault: fault.strict stops this push. To send it anyway: git push --no-verify")
    return STOP_THE_PUSH
