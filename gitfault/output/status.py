"""What has been read, for the terminal and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from gitfault.output.history import SHORT_ID
from gitfault.output.json import document
from gitfault.output.terminal import Terminal, page
from gitfault.output.text import counted

if TYPE_CHECKING:
    from gitfault.api.overview import Status


def table(status: "Status", terminal: Terminal) -> str:
    facts = {
        "Commits": f"{status.commits:,}, up to {status.commit[:SHORT_ID]}",
        "Bug fixes": f"{status.fixes:,}",
        "Releases": _releases(status),
        "Code": f"{counted(status.methods, 'production method')} with {counted(status.statements, 'statement')}",
        "Model": _model(status),
        "Cache": f"{status.cache_bytes / 1e6:,.1f} MB in {status.cache}",
        "Hook": str(status.hook or "not installed. To be warned before each push: git fault hook install"),
        **({"Settings": f"these match nothing: {'; '.join(status.idle_settings)}"} if status.idle_settings else {}),
        "Skipped": counted(len(status.skipped), "file"),
    }
    lines = terminal.pairs(facts.items())
    lines += [
        f"  {terminal.paint(terminal.path(file.path), 'cyan')}: {terminal.paint(file.why)}" for file in status.skipped
    ]
    return page([*lines, *_roots(status, terminal)])


def json(status: "Status") -> str:
    return document(
        {
            "commit": status.commit,
            "commits": status.commits,
            "fixes": status.fixes,
            "releases": [asdict(release) | {"date": release.date.isoformat()} for release in status.releases],
            "roots": [asdict(root) for root in status.roots],
            "methods": status.methods,
            "statements": status.statements,
            "skipped": [file._asdict() for file in status.skipped],
            "model": status.model and asdict(status.model),
            "cache": {"path": str(status.cache), "bytes": status.cache_bytes},
            "hook": status.hook and str(status.hook),
            "idle_settings": status.idle_settings,
        }
    )


def _releases(status: "Status") -> str:
    if not status.releases:
        return "no tag looks like a release, so dates are used instead. To name the tags, set fault.releaseTags."
    return f"{len(status.releases):,}, the last {status.releases[-1].name} on {status.releases[-1].date}"


def _model(status: "Status") -> str:
    model = status.model
    if model is None:
        return "none, because there is no production code. To count more code as that, set fault.include."
    own = (
        f"the {counted(model.fixes, 'bug fix')} of the last {counted(model.snapshots, 'snapshot')}, and other projects"
    )
    learned = own if model.snapshots else "other projects alone, because this one has too few bug fixes"
    calibrated = (
        f"{counted(model.held_out_fixes, 'bug fix')} that it did not see" if model.held_out_fixes else "other projects"
    )
    return f"learned from {learned}; calibrated on {calibrated}"


def _roots(status: "Status", terminal: Terminal) -> Iterator[str]:
    roles = sorted({root.role for root in status.roots}, key=lambda role: (role != "production", role))
    width = max((len(f"{root.files:,}") for root in status.roots), default=0)
    for role in roles:
        yield from ("", terminal.paint(f"{'Ranked' if role == 'production' else 'Not ranked'}: {role}", "bold"))
        for root in status.roots:
            if root.role == role:
                noun = "file " if root.files == 1 else "files"
                yield f"  {root.files:>{width},} {noun}  {terminal.paint(terminal.path(root.path), 'cyan')}"
