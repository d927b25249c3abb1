"""Show that a push costs the same on any history: the CPU time and memory of `check` on generated repositories.

    python benchmarks/long_history.py REPOSITORY...

Make each with generated_history.py: for example 15,000 and 150,000 commits, both with 5,000 files.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PUSHES = 5


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float  # with those of git
    megabytes: float


def run(repository: Path, *arguments: str) -> Usage:
    start = time.perf_counter()
    process = subprocess.Popen(["git", "fault", *arguments], cwd=repository, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"git fault {arguments[0]} failed in {repository}")
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median_push(repository: Path) -> Usage:
    """Each push brings one commit that the cache has not seen."""
    run(repository, "update", "--at", f"HEAD~{PUSHES}")
    pushes = [run(repository, "check", f"HEAD~{back}^!") for back in reversed(range(PUSHES))]
    return Usage(*map(statistics.median, zip(*pushes, strict=True)))


def main(repositories: list[Path]) -> None:
    results = list(map(median_push, repositories))
    for repository, usage in zip(repositories, results, strict=True):
        cpu_ratio, memory_ratio = usage.cpu_seconds / results[0].cpu_seconds, usage.megabytes / results[0].megabytes
        print(
            f"{repository.name}: {usage.seconds:.2f} s, {usage.cpu_seconds:.2f} s of CPU ({cpu_ratio:.2f}x), "
            f"{usage.megabytes:.0f} MB ({memory_ratio:.2f}x)"
        )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]]) if sys.argv[1:] else sys.exit(__doc__)
