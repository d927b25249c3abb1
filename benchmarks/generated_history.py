"""Make a bare repository of any size, for `speed.py` to show how time and memory grow.

python benchmarks/generated_history.py FOLDER --commits 300000 --files 50000 --refs 3000
"""

import argparse
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

METHODS = 6
START, SPAN = 1_100_000_000, 20 * 365 * 86_400


def source(number: int, versions: list[int]) -> str:
    methods = (
        f"    int step{index}(int value) {{\n        if (value > {version}) {{\n"
        f"            return next{number % 97}(value - {number});\n        }}\n        return value;\n    }}\n"
        for index, version in enumerate(versions)
    )
    return f"package p{number // 25};\n\nclass C{number} {{\n{''.join(methods)}}}\n"


def stream(commits: int, files: int, refs: int) -> Iterator[str]:
    """Files arrive evenly, and every other commit edits a method, mostly a young one. One in five is a fix."""
    chance, versions = random.Random(1), []
    for commit in range(1, commits + 1):
        new = range(len(versions), -(-commit * files // commits))
        versions += [[0] * METHODS for _ in new]
        changed = [*new] or [int(len(versions) * (1 - chance.random() ** 3)) - 1]
        if not new:
            versions[changed[0]][chance.randrange(METHODS)] = commit
        message = "Add a class" if new else "Fix a wrong result" if commit % 5 == 0 else "Support a new limit"
        yield f"commit refs/heads/main\nmark :{commit}\ncommitter Developer <developer{commit % 50}@example.com> "
        yield f"{START + SPAN * commit // commits} +0000\ndata {len(message)}\n{message}\n"
        for number in (number % len(versions) for number in changed):
            path = f"m{number // 1000}/src/main/java/p{number // 25}/C{number}.java"
            text = source(number, versions[number])
            yield f"M 644 inline {path}\ndata {len(text)}\n{text}\n"
        if (count := commit * refs // commits) > (commit - 1) * refs // commits:
            for ref in (f"tags/v{count // 100}.{count % 100}.0", f"heads/topic-{count}"):
                yield f"reset refs/{ref}\nfrom :{commit}\n\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--commits", type=int, default=30_000)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--refs", type=int, default=300, help="as many tags, and as many branches")
    args = parser.parse_args()
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", args.folder], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=args.folder, stdin=subprocess.PIPE) as importer:
        importer.stdin.writelines(map(str.encode, stream(args.commits, args.files, args.refs)))


if __name__ == "__main__":
    main()
