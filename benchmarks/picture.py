"""Draws what a command prints on a terminal as an SVG. It needs a system with pseudo-terminals.

The README's picture: python benchmarks/picture.py PATH/TO/jsoup
"""

import argparse
import io
import os
import shlex
import subprocess
import termios
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

_BACKGROUND, _FOREGROUND = (13, 17, 23), (201, 209, 217)
_COLOURS = [
    (72, 79, 88), (255, 123, 114), (63, 185, 80), (210, 153, 34),
    (88, 166, 255), (188, 140, 255), (57, 197, 207), (177, 186, 196),
]  # fmt: skip
# Rich's own template would load a font from the web, and draw a window around the text.
_TEMPLATE = """\
<svg viewBox="0 0 {width} {terminal_height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace }}
{styles}
</style>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
<g transform="translate({terminal_x} 0)" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def on_terminal(command: list[str], folder: Path, columns: int) -> str:
    reader, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (50, columns))
    environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    environment |= {"TERM": "xterm", "GIT_PAGER": "cat"}
    shown = b""
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while chunk := os.read(reader, 4096):
                shown += chunk
    if process.returncode:
        raise SystemExit(process.returncode)
    return shown.decode().replace("\r\n", "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--command", default="git fault rank --top 3")
    parser.add_argument("--columns", type=int, default=125)
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parents[1] / "docs" / "rank.svg")
    options = parser.parse_args()

    shown = on_terminal(shlex.split(options.command), options.clone, options.columns)
    console = Console(record=True, width=options.columns, file=io.StringIO())
    for line in f"\n\x1b[32m$\x1b[0m {options.command}\n{shown}".split("\n"):
        text = Text.from_ansi(line)
        for row in text.divide(range(options.columns, len(text), options.columns)):  # As a terminal breaks it
            console.print(row, no_wrap=True)
    theme = TerminalTheme(_BACKGROUND, _FOREGROUND, _COLOURS)
    options.output.write_text(console.export_svg(theme=theme, code_format=_TEMPLATE, unique_id="t"), "utf-8")


if __name__ == "__main__":
    main()
