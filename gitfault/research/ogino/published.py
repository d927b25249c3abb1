"""The figures in the paper, to show beside ours."""

from typing import NamedTuple


class Published(NamedTuple):
    days: int
    releases: int
    commits: int
    bug_reports: int
    methods: int
    buggy_share: float
    recall: float


# Tables I and II
PROJECTS = {
    "lucene-solr": Published(6967, 9, 34319, 6232, 72356, 0.023, 0.22),
    "wicket": Published(5860, 7, 20972, 2871, 22961, 0.025, 0.22),
    "cassandra": Published(4239, 4, 25671, 5402, 28567, 0.056, 0.36),
    "linuxtools": Published(4197, 8, 10733, 2201, 28644, 0.012, 0.16),
    "egit": Published(4021, 5, 6473, 2529, 8082, 0.072, 0.34),
    "jgit": Published(4029, 5, 8014, 700, 14098, 0.011, 0.16),
    "eclipse.jdt.core": Published(7062, 4, 24804, 9716, 23910, 0.079, 0.43),
    "poi": Published(6824, 4, 10421, 2620, 34218, 0.036, 0.20),
}
RECALL = 0.28

# Tables V and VI: precision, recall and F
PERFORMANCE = {
    ("hasBeenFixed", "RF"): (0.33, 0.75, 0.40),
    ("isBuggy", "RF"): (0.15, 0.61, 0.19),
    ("isBuggy", "DNN"): (0.13, 0.64, 0.18),
}


def project_named(folder: str) -> Published | None:
    """A clone's folder may have a longer name, such as org.eclipse.linuxtools."""
    return next((row for name, row in PROJECTS.items() if f".{folder.lower()}".endswith(f".{name}")), None)
