"""The list of commands, in the order of the help.

To add a command, write a Typer function of that name in a module of `cli/commands/`, and add a line here. For a
command with subcommands, write a `typer.Typer` of that name. The help, the man page and the completions all come from
these definitions.
"""

PURPOSE = "List the methods in which the next bugs most likely lie"

# Under each heading: a command's name, and the module that defines it
SECTIONS = {
    "Review code": {
        "rank": "ranking",
        "review": "reviewing",
        "explain": "ranking",
        "unfixed": "unfixed",
        "audit": "auditing",
        "reviewed": "reviewing",
    },
    "Check a change": {
        "check": "ranking",
        "hook": "hook",
    },
    "Look into the history": {
        "fixes": "history",
        "szz": "history",
        "log": "history",
    },
    "Judge the list": {
        "backtest": "backtest",
        "report": "report",
    },
    "Do research": {
        "dataset": "research",
        "study": "research",
    },
    "Set up and maintain": {
        "status": "upkeep",
        "update": "upkeep",
        "completion": "upkeep",
        "manual": "upkeep",
    },
}

COMMANDS = {name: module for section in SECTIONS.values() for name, module in section.items()}
