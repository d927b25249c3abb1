"""Kill `git fault rank` at random moments and damage its cache, then check that the next run gives the cold result.

python benchmarks/survival.py path/to/small/clone --kills 100 --corruptions 100
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

RANK = ("git-fault", "rank", "--all", "--format", "json", "--jobs", "2")
KILLS = ("kill -9", "Ctrl-C", "killed child")
EXIT_CODES = {"kill -9": {0, -9}, "Ctrl-C": {0, 130, -2}, "killed child": {0, 3}}  # -2: before Python has started
PATIENCE_SECONDS = 30
ATTEMPTS = 10

DAMAGES = {
    "truncated": lambda content, at, chance, others: content[:at],
    "bit flipped": lambda content, at, chance, others: overwritten(
        content, at, [content[at] ^ 1 << chance.randrange(8)]
    ),
    "header garbled": lambda content, at, chance, others: overwritten(content, at % 32, chance.randbytes(2)),
    "block zeroed": lambda content, at, chance, others: overwritten(content, at, bytes(512)),
    "other version": lambda content, at, chance, others: content.replace(b"cache ", b"cache 9", 1),
    "other entry": lambda content, at, chance, others: chance.choice(others).read_bytes(),
    "emptied": lambda content, at, chance, others: b"",
}


def overwritten(content, at, patch):
    return content[:at] + bytes(patch) + content[at + len(patch) :]


def members_of(group):
    """The ids of a process group's running members."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,pgid=,stat="], capture_output=True, text=True, check=True).stdout
    rows = map(str.split, listing.splitlines())
    return [int(pid) for pid, pgid, state in rows if int(pgid) == group and not state.startswith("Z")]


class Trial:
    def __init__(self, repo, scratch):
        self.repo, self.cache, self.warm = repo, scratch / "cache", scratch / "warm"
        started = time.monotonic()
        self.expected = self.finish(self.start())
        self.seconds = time.monotonic() - started
        shutil.copytree(self.cache, self.warm)

    def start(self):
        environment = os.environ | {"GITFAULT_CACHE": str(self.cache)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(RANK, cwd=self.repo, env=environment, process_group=0, **pipes)

    @staticmethod
    def finish(process):
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output

    def check_next_run(self):
        assert self.finish(self.start()) == self.expected, "the next run gave another list"

    def kill(self, how, chance):
        """Return whether the signal came before the command had ended."""
        shutil.rmtree(self.cache)
        process, started = self.start(), time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=chance.uniform(0, self.seconds))
        with suppress(ProcessLookupError):
            if how == "kill -9":
                process.kill()
            elif how == "Ctrl-C":
                os.killpg(process.pid, signal.SIGINT)
            while how == "killed child" and process.poll() is None:
                if children := [member for member in members_of(process.pid) if member != process.pid]:
                    os.kill(chance.choice(children), signal.SIGKILL)
                    break
                with suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=0.01)
        output, errors = process.communicate(timeout=PATIENCE_SECONDS + 10 * self.seconds)
        in_python_itself = b"init_import_site" in errors
        assert process.returncode in EXIT_CODES[how] or in_python_itself, (process.returncode, errors)
        assert process.returncode or output == self.expected, "it went on, and gave another list"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while members_of(process.pid):
            assert time.monotonic() < deadline, "a process was left"
            time.sleep(0.05)
        if not process.returncode:
            self.seconds = time.monotonic() - started  # The machine has become faster.
            return False
        self.check_next_run()
        return True

    def corrupt(self, how, chance):
        shutil.rmtree(self.cache)
        shutil.copytree(self.warm, self.cache)
        files = sorted(file for file in self.cache.rglob("*") if file.is_file())
        # A finished ranking would keep the run from reading anything else.
        victim = chance.choice(files)
        for finished in self.cache.glob("forecasts*/*"):
            if finished != victim:
                finished.unlink()
        content = victim.read_bytes()
        others = [file for file in files if file != victim and file.exists()]
        victim.write_bytes(DAMAGES[how](content, chance.randrange(len(content)), chance, others))
        self.check_next_run()
        return True


def survive(repo, kills, corruptions, seed):
    """Count the outcomes by kind of failure. A signal that comes after the command has ended is tried again."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job, and all it starts, ignores Ctrl-C.
    chance, outcomes = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(repo, Path(scratch))
        for disturb, kinds, count in ((trial.kill, KILLS, kills), (trial.corrupt, [*DAMAGES], corruptions)):
            for number in range(count):
                how = kinds[number % len(kinds)]
                try:
                    assert any(disturb(how, chance) for _ in range(ATTEMPTS)), "the command always ended first"
                    outcomes[how, "survived"] += 1
                except AssertionError as error:
                    outcomes[how, f"FAILED: {error}"] += 1
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repo", type=Path)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--corruptions", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    outcomes = survive(**vars(parser.parse_args()))
    for (how, outcome), count in sorted(outcomes.items()):
        print(f"{count:4} {how}: {outcome}")
    sys.exit(any(outcome.startswith("FAILED") for _, outcome in outcomes))


if __name__ == "__main__":
    main()
