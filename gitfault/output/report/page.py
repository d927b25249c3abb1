"""Fills the report's templates."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined

from gitfault import __version__
from gitfault.api.reporting import Report
from gitfault.backtesting.results import HEADLINE_SHARE
from gitfault.output import verdict
from gitfault.output.history import SHORT_ID
from gitfault.output.report import charts
from gitfault.output.report.data import page_data
from gitfault.output.text import counted, percent, printable

_SCRIPTS = ("methods.js", "view.js", "rows.js", "export.js", "map.js", "page.js")


def report_html(report: Report) -> str:
    """Return the whole page. It loads nothing, and its policy lets no script run but its own."""
    templates = Environment(
        loader=FunctionLoader(_read), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"counted": counted, "percent": percent, "printable": printable}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    script = "\n".join(map(_read, _SCRIPTS))
    return templates.get_template("page.html").render(
        report=report,
        backtest=report.backtest,
        data=page_data(report),
        words=verdict,
        charts=charts,
        headline_share=HEADLINE_SHARE,
        short_commit=report.commit[:SHORT_ID],
        version=__version__,
        style=_read("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
