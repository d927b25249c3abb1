"""Time every command on copies of real clones, beside PyDriller and git, and print one Markdown table.

    python benchmarks/speed.py CLONE... [--only PATTERN]

It needs `pip install psutil pydriller`, a quiet Linux machine, and `git-fault` on the PATH.
"""

import argparse
import json
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from speed_peers import git_floor_seconds, pydriller_seconds
from speed_timing import Copy, folder_bytes

REPEATS = 5
Case = tuple[str, Callable[[], str]]


def cases(copy: Copy) -> Iterator[Case]:
    """Each case leaves the cache warm for the next."""
    first, *later = copy.newest_production_commits(REPEATS + 1)
    copy.go_to(first)
    cold = copy.run_watched("git", "fault", "rank")
    listed = json.loads(copy.output("git", "fault", "rank", "--format", "json"))["methods"]
    target = f"{listed[0]['path']}:{listed[0]['start_line']}"

    def median(*command: str, before: Callable[[int], object] = int, stdin: str = "") -> str:
        seconds = []
        for repeat in range(REPEATS):
            before(repeat)
            seconds.append(copy.seconds(*command, stdin=stdin))
        return f"{statistics.median(seconds):.2f} s"

    def against_pydriller() -> str:
        seconds = pydriller_seconds(copy)
        return f"{seconds:,.0f} s, **{seconds / cold.seconds:.0f}×**"

    def on_one_core() -> str:
        shutil.rmtree(copy.cache)
        return f"{copy.run_watched('git', 'fault', 'rank', cores=1).seconds / cold.seconds:.2f}×"

    def edit(repeat: int) -> None:
        file = copy.root / listed[repeat]["path"]
        file.write_bytes(file.read_bytes().replace(b"(", b"Edited("))

    def rebase(repeat: int) -> None:
        copy.go_to(later[repeat])
        for own in range(3):
            edit(own)
            copy.commit(listed[own]["path"])

    def push_without_java() -> str:
        copy.git("update-ref", "refs/remotes/origin/pushed", "HEAD")
        (copy.root / "notes.txt").write_text("No Java here\n")
        copy.commit("notes.txt")
        new, old = copy.git("rev-parse", "HEAD", "HEAD^").split()
        return median("git", "fault", "hook", "run", stdin=f"HEAD {new} refs/heads/pushed {old}\n")

    def last_400() -> str:
        return copy.git("rev-list", "--max-count=400", "HEAD").split()[-1] + ".."

    def twice(*arguments: str) -> str:
        return ", ".join(f"{copy.seconds('git', 'fault', *arguments):.1f} s" for _ in range(2))

    yield "Commits", lambda: f"{int(copy.git('rev-list', '--count', 'HEAD')):,}"
    yield "git reads each version of the production Java", lambda: f"{git_floor_seconds(copy):.1f} s"
    yield "First `rank`", lambda: f"{cold.seconds:.1f} s"
    yield "PyDriller's mining, and its ratio to that", against_pydriller
    yield "Peak memory of all processes", lambda: f"{cold.peak_bytes / 1e9:.2f} GB"
    yield "All cores against one", on_one_core
    yield "The cache against `.git`", lambda: f"{folder_bytes(copy.cache) / folder_bytes(copy.objects):.0%}"
    yield "`rank` again", lambda: median("git", "fault", "rank")
    yield "`gitfault.rank()` in a new Python", lambda: median(sys.executable, "-c", "import gitfault; gitfault.rank()")
    yield "`rank --all --format json`", lambda: median("git", "fault", "rank", "--all", "--format", "json")
    for name, *arguments in (["explain", target], ["log", target], ["szz", "HEAD"], ["fixes"], ["status"], ["unfixed"]):
        yield f"`{name}`", lambda: median("git", "fault", name, *arguments)  # noqa: B023
    yield "`reviewed`", lambda: median("git", "fault", "reviewed", target, before=lambda _: copy.go_to(first))
    yield (
        "`check` after a new commit",
        lambda: median("git", "fault", "check", "HEAD^..HEAD", before=lambda repeat: copy.go_to(later[repeat])),
    )
    yield "`rank RANGE`, 20 commits", lambda: median("git", "fault", "rank", "HEAD~20..")
    yield "`rank --level commit`, 400 commits, first and second", lambda: twice("rank", last_400(), "--level=commit")
    yield "`review`, up to the first method", lambda: median("git", "fault", "review", stdin="q\n")
    yield "`audit --export`", lambda: f"{copy.seconds('git', 'fault', 'audit', '--export', '../prompts'):.1f} s"
    yield "`rank` after an edit", lambda: median("git", "fault", "rank", before=edit)
    yield (
        "`rank` after a switch of branch",
        lambda: median("git", "fault", "rank", before=lambda repeat: copy.go_to(f"{first}~{3 * repeat + 1}")),
    )
    yield "`rank` after a rebase", lambda: median("git", "fault", "rank", before=rebase)
    yield "`-h`", lambda: median("git", "fault", "-h")
    yield "A push with no Java", push_without_java
    for name, *arguments in (["backtest"], ["report", "-o", "../report.html"], ["dataset", "-o", "../dataset.csv"]):
        yield f"`{name}`, first and second", lambda: twice(name, *arguments)  # noqa: B023


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--only", default="", help="a regular expression for the rows to measure")
    args = parser.parse_args()
    rows: dict[str, list[str]] = {}
    for clone in args.clones:
        with tempfile.TemporaryDirectory() as scratch:
            for name, measure in cases(Copy(clone, Path(scratch))):
                if re.search(args.only, name):
                    rows.setdefault(name, []).append(measure())
                    print(f"{clone.name}: {name}: {rows[name][-1]}", file=sys.stderr, flush=True)
    for cells in (["", *(clone.name for clone in args.clones)], ["---"] * (len(args.clones) + 1)):
        print(f"| {' | '.join(cells)} |")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
