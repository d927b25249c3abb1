"""The list of commands, and the overview that `git fault -h` prints from it.

To add a command, add a line here and a module `cli/NAME.py`. The module holds a Typer function called NAME, or, for a
command with subcommands, a `typer.Typer` called `app`.
"""

SECTIONS = {
    "Review": {
        "rank": "List the methods to review first",
        "explain": "Show why a method is listed, and what went wrong in it before",
        "check": "Warn if a change touches risky methods",
        "reviewed": "Hide a method that you have read, until its code changes",
        "hook": "Install or remove the warning before each push",
    },
    "Look into the history": {
        "fixes": "List the commits that count as fixes, and why",
        "szz": "Find the commits that brought in the fault that a fix mends",
        "log": "List the commits that changed a method, through renames and moves",
    },
    "Judge the list": {
        "backtest": "Show how well the list and the hook would have done on this repository's past",
        "report": "Write the list, a map of the risk and the backtest as one HTML file",
    },
    "Do research": {
        "dataset": "Write the measures and labels of each release, as CSV or Parquet",
        "study": "Run a paper's experiment on this or several repositories",
    },
    "Keep house": {
        "status": "Show what has been read, and what was skipped",
        "update": "Bring the cache up to date",
        "completion": "Print the script that completes these commands in a shell",
    },
}

COMMANDS = {name: summary for section in SECTIONS.values() for name, summary in section.items()}


def overview() -> str:
    lines = [
        "Usage: git fault COMMAND [OPTIONS]",
        "",
        "Rank Java methods by the faults that they are expected to hold.",
    ]
    for title, section in SECTIONS.items():
        lines += ["", f"{title}:", *(f"  {name:<12}{summary}" for name, summary in section.items())]
    lines += ["", "Start with `git fault rank`. For a command's options: git fault help COMMAND"]
    return "\n".join(lines) + "\n"
