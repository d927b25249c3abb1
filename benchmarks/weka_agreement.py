"""Compare our C4.5, PART, boosting, Decorate and CFS with Weka's, on the same table.

git fault dataset --level class -o classes.csv
python benchmarks/weka_agreement.py classes.csv /usr/share/java/weka.jar
"""

import argparse
import csv
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from gitfault.model.evaluation import roc_area
from gitfault.research.learners.c45 import c45
from gitfault.research.learners.cfs import select_measures
from gitfault.research.learners.ensembles import boosted_c45, decorate
from gitfault.research.learners.part import part

J48 = "weka.classifiers.trees.J48"
DECORATE = f"weka.classifiers.meta.Decorate -W {J48}"
PAIRS = {
    "C4.5": (c45, J48),
    "PART": (part, "weka.classifiers.rules.PART"),
    "Boosted C4.5": (boosted_c45, f"weka.classifiers.meta.AdaBoostM1 -W {J48}"),
    "Decorate": (lambda x, faulty: decorate(x, faulty, np.random.default_rng(0)), DECORATE),
}
CFS = "weka.attributeSelection.CfsSubsetEval -s weka.attributeSelection.BestFirst"


def read_table(file):
    with file.open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["fixedInNextRelease"]]
    names = list(rows[0])
    names = names[names.index("No_Methods") :]
    x = np.array([[float(row[name]) for name in names] for row in rows])
    return x, np.array([row["fixedInNextRelease"] == "1" for row in rows])


def write_arff(file, x, faulty):
    head = ["@relation classes", *(f"@attribute m{column} numeric" for column in range(x.shape[1]))]
    rows = (",".join(map(repr, [*row, int(label)])) for row, label in zip(x.tolist(), faulty, strict=True))
    file.write_text("\n".join([*head, "@attribute faulty {0,1}", "@data", *rows]))


def weka(jar, command, *options):
    name, *settings = command.split()
    return subprocess.check_output(["java", "-cp", jar, name, *options, *settings], text=True)


def weka_probabilities(jar, command, train, test):
    listing = weka(jar, command, "-t", train, "-T", test, "-p", "0", "-distribution")
    return np.array([float(share) for share in re.findall(r",\*?([\d.]+)\s*$", listing, re.MULTILINE)])


def compare(name, ours, theirs, faulty):
    same_class, same_probability = np.mean((ours > 0.5) == (theirs > 0.5)), np.mean(abs(ours - theirs) < 1e-3)
    areas = f"{roc_area(ours.round(3), faulty):.3f} and {roc_area(theirs, faulty):.3f}"
    print(f"{name}: same class {same_class:.2%}, same probability {same_probability:.2%}, ROC areas {areas}")


def main(x, faulty, jar):
    random = np.random.default_rng(0)
    order = random.permutation(len(x))
    pool, test = np.split(order, [2 * len(x) // 3])
    hits = pool[faulty[pool]]
    train = np.append(hits, pool[~faulty[pool]][: len(hits)])
    print(f"{len(train)} training rows, {len(test)} test rows, {x.shape[1]} measures")
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.arff"), Path(folder, "test.arff")
        for file, rows in zip(files, (train, test), strict=True):
            write_arff(file, x[rows], faulty[rows])
        for name, (learn, command) in PAIRS.items():
            theirs = weka_probabilities(jar, command, *files)
            compare(name, learn(x[train], faulty[train])(x[test]), theirs, faulty[test])
        # Decorate draws random rows, so Weka's agreement with itself is the most that can be asked.
        reseeded = weka_probabilities(jar, DECORATE.replace("-W", "-S 2 -W"), *files)
        compare("Weka's Decorate with two seeds", reseeded, theirs, faulty[test])
        listed = re.search(r"Selected attributes: ([\d,]+)", weka(jar, CFS, "-i", files[0]))[1]
    ours, theirs = set(select_measures(x[train], faulty[train])), {int(number) - 1 for number in listed.split(",")}
    print(f"CFS: we keep {len(ours)} measures, Weka keeps {len(theirs)}, and {len(ours & theirs)} are the same")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("jar")
    arguments = parser.parse_args()
    main(*read_table(arguments.dataset), arguments.jar)
