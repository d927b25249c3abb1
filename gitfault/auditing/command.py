"""Runs the user's reader command: in an empty folder, several calls at once, and each with a time limit."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from threading import Event

from gitfault.auditing.answers import LONGEST_ANSWER, read_answer
from gitfault.auditing.excerpts import Excerpt
from gitfault.auditing.prompts import prompt_for
from gitfault.auditing.reading import Reading
from gitfault.errors import InputError
from gitfault.progress import Progress

_ATTEMPTS = 2
_FAILURES_TO_GIVE_UP = 8  # if no batch has had an answer: the command is wrong, or its account is not set up
_POLL_SECONDS = 0.05
_LONGEST_LOG = 50_000_000  # bytes on stderr
_LONGEST_COMPLAINT = 200
_SHELL_COULD_NOT_RUN = (126, 127)


class _CallError(Exception):
    """One call of the command gave no answer."""


class ReaderCommand:
    def __init__(self, command: str, *, calls: int, timeout_seconds: float) -> None:
        self._command, self._calls, self._timeout_seconds = command, calls, timeout_seconds
        self._stopped, self._has_run, self._has_answered = Event(), Event(), Event()

    def read(
        self, batches: Sequence[Sequence[Excerpt]], keep: Callable[[Mapping[str, Reading]], None], progress: Progress
    ) -> list[str]:
        """Hand each answer to `keep` as soon as it is there. Return the cause for each batch that is incomplete."""
        failures: list[str] = []
        progress("Waiting for the reader", 0, len(batches))
        with ThreadPoolExecutor(self._calls) as pool:
            try:
                futures = [pool.submit(self._read_batch, batch, keep) for batch in batches]
                for done, future in enumerate(as_completed(futures), 1):
                    failures += filter(None, [future.result()])
                    progress("Waiting for the reader", done, len(batches))
                    if len(failures) >= _FAILURES_TO_GIVE_UP and not self._has_answered.is_set():
                        failures += [f"given up, because the first {done} prompts failed"] * (len(batches) - done)
                        break
            finally:  # Also on Ctrl-C, so that no call goes on costing money.
                self._stopped.set()
        if failures and not self._has_run.is_set():
            raise InputError(
                f"the reader failed: {failures[0]}",
                hint="fault.reader must be a command that reads a prompt on stdin, and prints the answer.",
            )
        return failures

    def _read_batch(self, batch: Sequence[Excerpt], keep: Callable[[Mapping[str, Reading]], None]) -> str | None:
        """The second attempt asks only for what the first left out."""
        cause = None
        for _ in range(_ATTEMPTS):
            try:
                answer = self._call(prompt_for(batch))
            except _CallError as error:
                cause = str(error)
                continue
            self._has_run.set()
            if readings := read_answer(answer, {excerpt.id for excerpt in batch}):
                keep(readings)
                self._has_answered.set()
            if not (batch := [excerpt for excerpt in batch if excerpt.id not in readings]):
                return None
            cause = (
                "the answer left out methods" if readings else "the answer held no valid rating for the prompt's ids"
            )
        return cause

    def _call(self, prompt: str) -> str:
        if self._stopped.is_set():
            raise _CallError("the audit was stopped")
        # Files instead of pipes: a command that reads nothing, or leaves a child running, can't block us.
        with (
            tempfile.TemporaryDirectory(prefix="gitfault-", ignore_cleanup_errors=True) as folder,
            tempfile.TemporaryFile() as stdin,
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            stdin.write(prompt.encode())
            stdin.seek(0)
            process = subprocess.Popen(
                ["sh", "-c", self._command],  # Git runs commands through sh on Windows too, and puts one on our PATH.
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=_environment(Path(folder)),
                start_new_session=True,
            )
            self._wait(process, stdout.fileno(), stderr.fileno())
            stdout.seek(0)
            stderr.seek(0)
            if process.returncode:
                raise _CallError(_error_message(process.returncode, stderr.read(_LONGEST_LOG).decode(errors="replace")))
            return stdout.read(LONGEST_ANSWER).decode(errors="replace")

    def _wait(self, process: subprocess.Popen[bytes], stdout: int, stderr: int) -> None:
        deadline = time.monotonic() + self._timeout_seconds
        while process.poll() is None:
            if time.monotonic() > deadline:
                cause = f"there was no answer within {self._timeout_seconds:g} seconds (see --timeout)"
            elif os.fstat(stdout).st_size > LONGEST_ANSWER or os.fstat(stderr).st_size > _LONGEST_LOG:
                cause = "the command wrote far more than an answer needs"
            elif self._stopped.wait(_POLL_SECONDS) and process.poll() is None:
                cause = "the audit was stopped"
            else:
                continue
            _kill_with_children(process)
            raise _CallError(cause)


def _environment(folder: Path) -> dict[str, str]:
    """Leave out the variables that would lead a coding agent back to the repository."""
    from_git = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "OLDPWD")
    return {name: value for name, value in os.environ.items() if name not in from_git} | {"PWD": str(folder)}


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if os.name == "nt":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _error_message(exit_code: int, stderr: str) -> str:
    last_line = stderr.strip().rpartition("\n")[2][:_LONGEST_COMPLAINT]
    advice = " (it runs in an empty folder, so a script needs its full path)" * (exit_code in _SHELL_COULD_NOT_RUN)
    return f"the command exited with code {exit_code}{': ' * bool(last_line)}{last_line}{advice}"
