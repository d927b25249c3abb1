"""Starts further Python processes, and sets up those that run nothing but gitfault.

They are plain subprocesses: `multiprocessing`'s import the caller's script again, and outlive a killed parent.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

_MOST_WORKERS = 8  # The replay is serial, and keeps up with no more.
_BYTES_FOR_A_WORKER = 600_000_000


def tune_process() -> None:
    """Save time by settings that hold for the whole process. So this is not for a user's own program."""
    # Start-up makes many objects and no garbage. The default would search them for cycles hundreds of times.
    gc.set_threshold(200_000)
    # Our matrices are small, and numpy's idle threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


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


def start_python(main: Callable[[], None]) -> subprocess.Popen[bytes]:
    """Run a module's function in a new process, with pipes for its input and output."""
    # Isolated mode keeps the repository's own files off the import path, which is then handed over.
    module, name = main.__module__, main.__name__
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import {name}; {name}()"
    command = [sys.executable, "-I", "-c", code, *filter(None, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def send(process: subprocess.Popen[bytes], request: object) -> None:
    assert process.stdin
    with suppress(OSError):  # A dead process shows when its answer is due.
        pickle.dump(request, process.stdin)
        process.stdin.flush()


def stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError):
        process.communicate()


@contextmanager
def in_other_process(task: Callable[[], object]) -> Iterator[None]:
    """Run `task` during the block, and then wait for it. Its result and errors are lost: it is to fill a cache."""
    process = start_python(_run_task)
    try:
        send(process, task)
        yield
        process.wait()
    finally:
        stop(process)


def _run_task() -> None:
    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    tune_process()
    task = pickle.load(sys.stdin.buffer)
    Thread(target=end_with_parent, daemon=True).start()
    task()
