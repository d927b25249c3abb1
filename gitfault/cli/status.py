"""`git fault status`"""

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, working
from gitfault.output import status as writers


def status(
    at: At = None,
    form: Format = "table",
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Show what has been read, and what was skipped.

    To overrule the verdict on a source root, set fault.include or fault.exclude.
    """
    with working(jobs, allow_shallow) as options:
        found = gitfault.status(".", at=at, **options)
    streams.show(found, form, output, table=writers.table, json=writers.json)
