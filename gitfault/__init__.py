"""Ranks Java and Kotlin methods by the faults that they are expected to hold.

    import gitfault

    for method in gitfault.rank("path/to/clone").methods:
        print(method.path, method.line, method.reasons)

Each name loads when it is first used, so that the command line starts at once.
"""

from importlib import import_module

TYPE_CHECKING = False  # Type checkers read this as their own constant, and `typing` need not load.
if TYPE_CHECKING:
    from gitfault.api.auditing import audit as audit
    from gitfault.api.backtests import backtest as backtest
    from gitfault.api.checking import check as check
    from gitfault.api.explaining import explain as explain
    from gitfault.api.history import fixes as fixes
    from gitfault.api.history import log as log
    from gitfault.api.history import szz as szz
    from gitfault.api.marking import mark_reviewed as mark_reviewed
    from gitfault.api.marking import reviewed as reviewed
    from gitfault.api.marking import unmark_reviewed as unmark_reviewed
    from gitfault.api.overview import status as status
    from gitfault.api.overview import update as update
    from gitfault.api.ranking import rank as rank
    from gitfault.api.reporting import report as report
    from gitfault.api.reviewing import start_review as start_review
    from gitfault.api.unfixed import unfixed as unfixed
    from gitfault.errors import GitfaultError as GitfaultError
    from gitfault.errors import InputError as InputError
    from gitfault.errors import UsageError as UsageError
    from gitfault.output.report.page import report_html as report_html
    from gitfault.research.api import dataset as dataset
    from gitfault.research.api import study_arisholm as study_arisholm
    from gitfault.research.api import study_ogino as study_ogino

__version__ = "0.2.0"

_EXPORTS = {
    "api.auditing": ("audit",),
    "api.backtests": ("backtest",),
    "api.checking": ("check",),
    "api.explaining": ("explain",),
    "api.history": ("fixes", "log", "szz"),
    "api.marking": ("mark_reviewed", "reviewed", "unmark_reviewed"),
    "api.overview": ("status", "update"),
    "api.ranking": ("rank",),
    "api.reporting": ("report",),
    "api.reviewing": ("start_review",),
    "api.unfixed": ("unfixed",),
    "errors": ("GitfaultError", "InputError", "UsageError"),
    "output.report.page": ("report_html",),
    "research.api": ("dataset", "study_arisholm", "study_ogino"),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = [*_MODULE_OF]


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gitfault' has no attribute {name!r}")
    return getattr(import_module(f"gitfault.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULE_OF})
