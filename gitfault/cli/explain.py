"""`git fault explain`"""

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, Target, one_target, working
from gitfault.output import explanation


def explain(
    target: Target,
    at: At = None,
    form: Format = "table",
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Show why a method is listed, and what went wrong in it before."""
    with working(jobs, allow_shallow) as options:
        found = gitfault.explain(".", one_target(target), at=at, **options)
    streams.show(found, form, output, table=explanation.table, json=explanation.json)
