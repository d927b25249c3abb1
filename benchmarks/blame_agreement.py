"""Compare the origins that gitfault carries forward with `git blame`, on a sample of a repository's files.

python benchmarks/blame_agreement.py path/to/jgit --files 200

gitfault keeps an origin for each clause, and git for each line. So only the clauses that fill exactly one line are
compared. gitfault looks past layout, renamed variables and moved code on purpose; where it differs for that reason, it
names an older commit than git does.
"""

import argparse
import random
import re
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from gitfault.history.mining.trees import StoredTrees
from gitfault.languages.java.outline import read_outline
from gitfault.pipeline.project import Project

BLAMES = {"git blame": (), "git blame -w -M -C": ("-w", "-M", "-C")}
_NOT_COMPARED = re.compile(rb"final |[\s{}\1-\4]")  # The last four stand for blanks and braces in a clause's literals.


def clause_origins(root):
    """Map each method at HEAD, by path and first and last line, to the commit that wrote each of its clauses."""
    project = Project.open(root, jobs=1)
    methods = [*project.inventory("HEAD").methods()]
    past = project.past("HEAD")
    history, trees = past.history, StoredTrees(past.history)
    writers = history.origins.commit
    files = (trees.file(past.moment.commit, path) for path in {method.path for method in methods})
    origins = {version.row: version.origins for file in files for version in file.methods.values()}
    return {
        (method.path, method.start_line, method.end_line): [history.ids[writers[origin]] for origin in origins[row]]
        for method, row in zip(methods, past.methods(past.moment).tolist(), strict=True)
    }


def clauses_on_lines(source):
    """For each method's first and last line, pair the positions of clauses with those of the lines that they fill."""
    outline, lines = read_outline(source), source.split(b"\n")
    places = {}
    for key, first, last in outline.lines():
        clauses, written = (
            [_NOT_COMPARED.sub(b"", text).strip(b");,") for text in texts]
            for texts in (outline.methods[key].clauses.split(b"\n"), lines[first - 1 : last])
        )
        blocks = SequenceMatcher(None, clauses, written, autojunk=False).get_matching_blocks()
        places[first, last] = [(a + step, first - 1 + b + step) for a, b, size in blocks for step in range(size)]
    return places


def compare(root, files, seed):
    origins, repo = clause_origins(root), Project.open(root).repo
    order = {commit: at for at, commit in enumerate(repo.text("rev-list", "--date-order", "HEAD").split())}
    paths = sorted({path for path, _, _ in origins})
    counts = Counter()
    for path in random.Random(seed).sample(paths, min(files, len(paths))):
        places = clauses_on_lines(repo.run("cat-file", "blob", f"HEAD:{path}"))
        counts["files"] += 1
        counts["clauses"] += sum(len(origins[path, *lines]) for lines in places)
        counts["compared"] += sum(map(len, places.values()))
        for name, options in BLAMES.items():
            listing = repo.text("blame", "-ls", "--root", "--ignore-revs-file=", *options, "HEAD", "--", path)
            blamed = [line.partition(" ")[0] for line in listing.split("\n")]
            for lines, pairs in places.items():
                for clause, line in pairs:
                    gap = order[origins[path, *lines][clause]] - order[blamed[line]]
                    counts[name, "older" if gap > 0 else "newer" if gap else "same"] += 1
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    counts = compare(**vars(parser.parse_args()))
    print(f"{counts['files']} files, {counts['clauses']:,} clauses, of which {counts['compared']:,} fill one line")
    for name in BLAMES:
        shares = (f"{counts[name, kind] / counts['compared']:.1%} {kind}" for kind in ("same", "older", "newer"))
        print(f"{name}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
