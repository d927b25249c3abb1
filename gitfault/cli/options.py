"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

At = Annotated[str | None, typer.Option("--at", metavar="REV", help="Work on that commit and its past.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Use N processes. The default is one a core.")
]
AllowShallow = Annotated[bool, typer.Option("--allow-shallow", help="Accept a shallow clone, and a worse result.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to FILE, as UTF-8.")]
Format = Annotated[Literal["table", "json"], typer.Option("--format", help="The form of the result.")]
Target = Annotated[
    list[str],
    typer.Argument(metavar="TARGET", help="PATH:LINE, Class.method, pkg.Class#method(int, String) or a stack frame."),
]
