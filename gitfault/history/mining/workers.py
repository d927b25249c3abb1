"""Worker processes that compare file versions.

A file name always goes to the same worker, which still has the outline of its last version.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from threading import Thread
from typing import Any
from zlib import crc32

from gitfault.errors import InputError
from gitfault.git.objects import BlobReader
from gitfault.git.repository import Repository, encode
from gitfault.history.mining.file_diffs import FileDiff, FileDiffer, FileJob
from gitfault.processes import send, start_python, stop


class Workers:
    def __init__(self, repo: Repository, count: int) -> None:
        self._processes = [start_python(serve) for _ in range(count)]
        for process in self._processes:
            send(process, repo)

    def submit(self, jobs: Sequence[FileJob]) -> Callable[[], dict[FileJob, FileDiff]]:
        """Start on `jobs`, and return the call that waits for their results. Make those calls in order."""
        shares: list[list[FileJob]] = [[] for _ in self._processes]
        for job in jobs:
            shares[crc32(encode(job.file_name)) % len(shares)].append(job)
        assigned = list(zip(self._processes, shares, strict=True))
        for process, share in assigned:
            send(process, share)
        return lambda: {
            job: diff for process, share in assigned for job, diff in zip(share, _receive(process), strict=True)
        }

    def close(self) -> None:
        for process in self._processes:
            stop(process)


def _receive(process: subprocess.Popen[bytes]) -> list[FileDiff]:
    assert process.stdout
    try:
        answer: list[FileDiff] | tuple[str, str | None] = pickle.load(process.stdout)
    except (EOFError, pickle.UnpicklingError) as error:
        raise InputError(
            "a worker process was killed, perhaps for lack of memory",
            hint="Run the command again, with --jobs 1 if memory is short. Finished work is kept.",
        ) from error
    if isinstance(answer, tuple):
        message, hint = answer
        raise InputError(message, hint=hint) if hint else RuntimeError(f"in a worker process:\n{message}")
    return answer


def serve() -> None:
    """Answer requests until the parent closes the pipe or dies. Threads keep both pipes moving meanwhile."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # Nothing here forms a cycle.
    requests: SimpleQueue[Any] = SimpleQueue()
    answers: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    def reply() -> None:
        while True:
            sys.stdout.buffer.write(answers.get())
            sys.stdout.buffer.flush()

    for task in (listen, reply):
        Thread(target=task, daemon=True).start()
    differ = FileDiffer(BlobReader(requests.get()))
    while True:
        answer: object
        try:
            answer = differ.diff(requests.get())
        except InputError as error:
            answer = str(error), error.hint
        except Exception:
            answer = traceback.format_exc(), None
        answers.put(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
