"""What others take for a part of the first run's work."""

import re
import time

import pydriller
from speed_timing import Copy

from gitfault.history.scope import Scope

SAMPLED_COMMITS, SAMPLED_FIXES = 500, 120  # A few commits take most of the time, so a small sample misleads.
is_production = Scope().is_mined


def git_floor_seconds(copy: Copy) -> float:
    """Listing and unpacking each version of each production file. No miner can be quicker."""
    start = time.perf_counter()
    objects = copy.git("rev-list", "--objects", "--missing=allow-any", "HEAD").splitlines()
    blobs = [line.split(" ", 1)[0] for line in objects if is_production(line.partition(" ")[2])]
    copy.output("sh", "-c", "git cat-file --batch >/dev/null", stdin="\n".join(blobs) + "\n")
    return time.perf_counter() - start


def pydriller_seconds(copy: Copy) -> float:
    """Finding each commit's changed methods and running SZZ on each fix, scaled up from even samples."""
    miner = pydriller.Git(str(copy.root))
    subjects = copy.git("log", "--no-merges", "--format=%H %s", "--", "*.java").split("\n")[:-1]
    fixes = [line for line in subjects if re.search(r"(?i)\b(?:fix|bug)", line)]
    total = 0.0
    for lines, sampled, blames in ((subjects, SAMPLED_COMMITS, False), (fixes, SAMPLED_FIXES, True)):
        sample = lines[:: len(lines) // sampled or 1]
        start = time.perf_counter()
        for line in sample:
            commit = miner.get_commit(line.split(" ", 1)[0])
            for file in commit.modified_files:
                if is_production(file.new_path or ""):
                    _ = miner.get_commits_last_modified_lines(commit, file) if blames else file.changed_methods
        total += (time.perf_counter() - start) * len(lines) / max(len(sample), 1)
    return total
