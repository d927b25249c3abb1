"""Chooses what to run. Help and the hook are answered here, before Typer is imported."""

import gc
import os
import sys

from gitfault.cli import catalog, failures, streams
from gitfault.errors import UsageError

# LightGBM imports each of these if it is installed, which takes a second, and needs none of them here.
_OPTIONAL_PACKAGES = ("sklearn", "pandas", "matplotlib", "pyarrow")
_USE_OPTIONAL_PACKAGES = ("study", "dataset")


def main() -> int:
    """Run the command in `sys.argv`, and return its exit code."""
    streams.prepare()
    # Start-up makes many objects and no garbage. The default would search them for cycles hundreds of times.
    gc.set_threshold(200_000)
    try:
        return _dispatch(sys.argv[1:])
    except (Exception, KeyboardInterrupt) as error:
        return failures.report(error)
    finally:
        gc.freeze()  # Nor is there any use in searching them on the way out.


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] and arguments[0] not in _USE_OPTIONAL_PACKAGES:
        _load_less()
    match arguments:
        case [] | ["help"] | ["-h" | "--help", *_] | ["help", "help" | "-h" | "--help"]:
            streams.emit(catalog.overview())
        case ["--version" | "-V" | "version"]:
            from gitfault import __version__

            streams.emit(f"gitfault {__version__}\n")
        case ["help", *words]:
            return _dispatch([*words, "--help"])
        case ["hook", "run"] | ["hook", "run", "--pre-commit"]:
            from gitfault.cli import pre_push

            return pre_push.run(from_pre_commit="--pre-commit" in arguments)
        case [name, *words] if name in catalog.COMMANDS:
            from gitfault.cli import parsing

            return parsing.run(name, words)
        case [name, *_]:
            raise _unknown(name)
    return 0


def _load_less() -> None:
    for package in _OPTIONAL_PACKAGES:
        sys.modules.setdefault(package, None)  # type: ignore[arg-type]  # None makes an import fail.
    # Our matrices are small, and numpy's idle threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _unknown(name: str) -> UsageError:
    from difflib import get_close_matches

    if name.startswith("-"):
        return UsageError(f"{name} is not a command", hint=f"Options follow the command: git fault rank {name}")
    similar = get_close_matches(name, catalog.COMMANDS, n=1)
    hint = f"Did you mean: git fault {similar[0]}" if similar else "List the commands with: git fault -h"
    return UsageError(f"{name!r} is not a command", hint=hint)
