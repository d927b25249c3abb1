"""Reruns the headline accuracy: `git fault backtest` on several clones, pooled.

    python benchmarks/accuracy.py CLONE... [--releases 10] [--pushes 400] [--caches FOLDER]

It prints the share of next year's bug fixes that each order finds, how well Risk is calibrated, and how often the hook
is right. The bug fixes are those that gitfault itself finds, so it needs nothing but the clones. docs/results.md names
the public projects behind its figures. Projects that the prior was trained on flatter it, and are marked with a star.
"""

import argparse
import os
from collections import defaultdict
from pathlib import Path

import gitfault
from gitfault.backtesting.results import HEADLINE_SHARE, SHARES_READ, Pushes, Rule, Split

WIDEST_MISS = 1.5  # Of the methods given a risk near p, between p/1.5 and 1.5p should be fixed.


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--releases", type=int, default=10)
    parser.add_argument("--pushes", type=int, default=400)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--caches", type=Path, help="a folder with a cache for each clone, by the clone's name")
    arguments = parser.parse_args()

    results = []
    print(f"{'Project':<26}{'Fixes':>6}{'Promised':>9}{'Found':>7}{'Rival':>7}{'Warns':>7}  Verdict")
    for clone in arguments.clones:
        if arguments.caches:
            os.environ["GITFAULT_CACHE"] = str(arguments.caches / clone.name)
        results.append(
            gitfault.backtest(clone, releases=arguments.releases, pushes=arguments.pushes, jobs=arguments.jobs)
        )
        print_project(clone.name, results[-1])
    print_found([result for result in results if result.fixes])
    print_calibration(results)
    print_hook([result.hook for result in results if result.hook])


def print_project(name, result):
    found = [
        result.rules[rule].found[HEADLINE_SHARE].value if result.rules else None
        for rule in (Rule.GITFAULT, result.rival)
    ]
    shares = [result.expected_share, *found, result.hook and result.hook.hook.share_warned]
    figures = "".join(f"{'-':>7}" if share is None else f"{share:>7.1%}" for share in shares)
    print(f"{name + '*' * result.prior_saw_project:<26}{result.fixes:>6}  {figures}  {result.verdict}", flush=True)


def print_found(results):
    """Each project counts by its number of bug fixes."""
    fixes = sum(result.fixes for result in results)
    if not fixes:
        return
    print(f"\n{f'Found of {fixes:,} fixes':<26}" + "".join(f"{f'Read {share:.0%}':>10}" for share in SHARES_READ))
    for rule in Rule:
        found = [
            sum(result.fixes * result.rules[rule].found[share].value for result in results) / fixes
            for share in SHARES_READ
        ]
        print(f"{rule:<26}" + "".join(f"{share:>10.1%}" for share in found))


def print_calibration(results):
    bands = defaultdict(list)
    for result in results:
        for band in result.calibration:
            bands[band.low, band.high].append(band)
    print(f"\n{'Risk':<10}{'Methods':>10}{'Expected':>10}{'Fixed':>8}{'Ratio':>7}")
    for (low, high), members in sorted(bands.items()):
        count = sum(band.count for band in members)
        expected = sum(band.count * band.predicted for band in members) / count
        fixed = sum(band.count * band.observed for band in members) / count
        miss = "" if 1 / WIDEST_MISS <= fixed / expected <= WIDEST_MISS else "  off"
        print(
            f"{f'{100 * low:g}-{high:.1%}':<10}{count:>10,}{expected:>10.2%}{fixed:>8.2%}{fixed / expected:>7.2f}{miss}"
        )


def print_hook(tests):
    if not tests:
        return
    without_code = pooled(test.without_code for test in tests)
    print(f"\n{'Warning by':<15}{'Among':<14}{'Pushes':>7}{'Warned':>8}{'Induce':>8}{'The rest':>10}  Times as often")
    for name, splits in (("the hook", [t.hook for t in tests]), ("largest diffs", [t.largest_diffs for t in tests])):
        warned, rest = pooled(split.warned for split in splits), pooled(split.rest for split in splits)
        with_code = Pushes(rest.count - without_code.count, rest.inducing - without_code.inducing)
        for among, split in (("all", Split(warned, rest)), ("code changes", Split(warned, with_code))):
            rates = [side.inducing / max(side.count, 1) for side in (split.warned, split.rest)]
            lift = f"{split.lift.value:.1f} ({split.lift.low:.1f}-{split.lift.high:.1f})" if split.lift else "-"
            pushes = split.warned.count + split.rest.count
            print(
                f"{name:<15}{among:<14}{pushes:>7,}{split.share_warned:>8.1%}{rates[0]:>8.1%}{rates[1]:>10.1%}  {lift}"
            )


def pooled(groups):
    groups = list(groups)
    return Pushes(sum(group.count for group in groups), sum(group.inducing for group in groups))


if __name__ == "__main__":
    main()
