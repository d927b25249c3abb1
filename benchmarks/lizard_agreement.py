"""Compare the measures of one release with lizard's. Run it in the repository, after `pip install lizard`.

python benchmarks/lizard_agreement.py TAG
"""

import argparse
import csv
import io
import subprocess
from collections import defaultdict

import lizard
import numpy as np


def dataset(level, tag):
    text = subprocess.check_output(["git", "fault", "dataset", "--level", level, "--releases", tag], encoding="utf-8")
    return list(csv.DictReader(io.StringIO(text)))


def outermost_functions(commit, path):
    """Return the functions by their last line. Those of anonymous classes add to the method around them."""
    source = subprocess.check_output(["git", "show", f"{commit}:{path}"]).decode(errors="replace")
    found = {}
    outer = None
    for function in sorted(lizard.analyze_file.analyze_source_code(path, source).function_list, key=_outer_first):
        if outer and function.end_line < outer.end_line:
            outer.cyclomatic_complexity += function.cyclomatic_complexity - 1
        else:
            outer = found[function.end_line] = function
    return found


def _outer_first(function):
    return function.start_line, -function.end_line


def main(tag, shown):
    methods, classes = dataset("method", tag), dataset("class", tag)
    functions = {row["path"]: outermost_functions(row["commit"], row["path"]) for row in classes}
    pairs = defaultdict(list)

    def note(row, measure, theirs):
        pairs[measure].append((float(row[measure]), theirs, f"{row['path']}:{row['start_line']}"))

    for row in methods:
        if function := functions[row["path"]].get(int(row["end_line"])):
            note(row, "Complexity", function.cyclomatic_complexity)
            note(row, "Parameters", len(function.full_parameters))
    for row in classes:
        complexities = [function.cyclomatic_complexity for function in functions[row["path"]].values()]
        note(row, "No_Methods", len(complexities))
        note(row, "TCC", sum(complexities))
        note(row, "MAXCC", max(complexities, default=0))

    print(f"We find {len(methods)} methods in {len(classes)} classes, lizard {sum(map(len, functions.values()))}.")
    print(f"{len(pairs['Complexity'])} end on the same line of the same file, and are compared.")
    for measure, rows in pairs.items():
        ours, theirs, _ = map(np.array, zip(*rows, strict=True))
        print(f"{measure}: equal {np.mean(ours == theirs):.2%}, correlation {np.corrcoef(ours, theirs)[0, 1]:.4f}")
        for own, other, place in [row for row in rows if row[0] != row[1]][:shown]:
            print(f"  {own:g} against {other} at {place}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tag")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="list N differences for each measure")
    arguments = parser.parse_args()
    main(arguments.tag, arguments.show)
