"""Worker processes that compare file versions.

They are plain subprocesses: `multiprocessing`'s import the caller's script again, and outlive a killed parent.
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
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any
from zlib import crc32

from gitfault.errors import InputError
from gitfault.git.objects import BlobReader
from gitfault.git.repository import Repository, encode
from gitfault.history.mining.file_diffs import FileDiff, FileDiffer, FileJob

_MOST_WORKERS = 8  # The replay is serial, and keeps up with no more.
_BYTES_FOR_A_WORKER = 600_000_000
# Isolated mode keeps the repository's own files off the import path, which the parent then hands over.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def usable_cores() -> int:
    """Count the workers that the cores and memory of this process allow, also in a container."""
    limits = [_MOST_WORKERS, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        if len(quota := _cgroup_numbers(files)) == 2:
            limits.append(-(-quota[0] // quota[1]))
    limits += [size // _BYTES_FOR_A_WORKER for size in _cgroup_numbers(["memory.max", "memory/memory.limit_in_bytes"])]
    return max(min(limits), 1)


def _cgroup_numbers(files: list[str]) -> list[int]:
    words: list[str] = []
    for file in files:
        with suppress(OSError):
            words += Path("/sys/fs/cgroup", file).read_text().split()
    return [int(word) for word in words if word.isdecimal()]


class Workers:
    def __init__(self, repo: Repository, count: int) -> None:
        command = [sys.executable, "-I", "-c", _START, *filter(None, sys.path)]
        pipe = subprocess.PIPE
        self._processes = [
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) for _ in range(count)
        ]
        for process in self._processes:
            _send(process, repo)

    def submit(self, jobs: Sequence[FileJob]) -> Callable[[], dict[FileJob, FileDiff]]:
        """Start on `jobs`, and return the call that waits for their results. Make those calls in order."""
        shares: list[list[FileJob]] = [[] for _ in self._processes]
        for job in jobs:
            shares[crc32(encode(job.file_name)) % len(shares)].append(job)
        assigned = list(zip(self._processes, shares, strict=True))
        for process, share in assigned:
            _send(process, share)
        return lambda: {
            job: diff for process, share in assigned for job, diff in zip(share, _receive(process), strict=True)
        }

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            with suppress(OSError):
                process.communicate()


def _send(process: subprocess.Popen[bytes], request: object) -> None:
    assert process.stdin
    with suppress(OSError):  # A dead worker shows when its answer is due.
        pickle.dump(request, process.stdin)
        process.stdin.flush()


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
