"""Run every command on copies of real clones, and name each that ends in a fault of gitfault's own.

    python benchmarks/every_command.py CLONE... [--caches FOLDER]

FOLDER/NAME, if it is there, is a cache to start from. The slow commands run with small settings.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from speed_timing import Copy

REFUSED = 3


def commands(copy: Copy) -> Iterator[list[str]]:
    yield ["update"]
    first = json.loads(copy.output("git", "fault", "rank", "--format", "json"))["methods"][0]
    target, change = f"{first['path']}:{first['end_line']}", f"{copy.newest_production_commits(5)[0]}^.."
    yield from (["status"], ["explain", target], ["log", target], ["fixes"], ["szz", "HEAD", "HEAD~7"])
    yield from (["rank", change, "--format", "sarif"], ["check", change, "--format", "markdown"])
    yield ["rank", "--since", "release", "--level", "class", "--group-by", "module"]
    yield from (["reviewed", target], ["hook", "install"], ["hook", "uninstall"])
    yield from (["report", "-o", "../report.html"], ["backtest", "--pushes", "5"])
    yield ["dataset", "--releases", "major", "-o", "../dataset.csv"]
    yield ["study", "ogino", "--trials", "1", "--protocol", "closed", "--max-rows", "200", "-o", "../ogino"]
    yield ["study", "arisholm", "--last", "4", "--max-rows", "40", "-o", "../arisholm"]


def count_faults(clone: Path, caches: Path | None) -> int:
    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Copy(clone, Path(scratch))
        copy.go_to("HEAD")
        if caches and (caches / clone.name).is_dir():
            shutil.copytree(caches / clone.name, copy.cache)
        for words in commands(copy):
            try:
                copy.output("git", "fault", *words)
            except subprocess.CalledProcessError as failure:
                faults += failure.returncode != REFUSED
                print(f"{clone.name}: {' '.join(words)}: exit {failure.returncode}: {failure.stderr[-400:]}")
    print(f"{clone.name}: {faults} faults", flush=True)
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--caches", type=Path)
    args = parser.parse_args()
    sys.exit(sum(count_faults(clone, args.caches) for clone in args.clones) > 0)


if __name__ == "__main__":
    main()
