"""The dialogue of `git fault review`: show a method, read a letter, and act on it."""

import shlex
import sys
from pathlib import Path

from gitfault.api.reviewing import ReviewSession, ReviewStep
from gitfault.cli import streams
from gitfault.errors import GitfaultError
from gitfault.git.repository import Repository
from gitfault.git.user_programs import open_editor
from gitfault.output import review as screens
from gitfault.output.terminal import page
from gitfault.review.results import RankedMethod

KEYS = {
    "y": "mark this method as reviewed, until its code changes",
    "n": "skip this method",
    "e": "open this method in git's editor",
    "f": "show what past bug fixes changed in this method",
    "p": "print this method again, in the pager if it is long",
    "u": "undo the last y or n",
    "q": "quit; the same command resumes here",
    "?": "print this help",
}
_WORDS = {"yes": "y", "no": "n", "quit": "q"}


def run(session: ReviewSession) -> None:
    terminal = streams.terminal(None)
    streams.note(*(f"note: {note}" for note in session.notes))
    streams.emit(screens.opening(session, terminal), paged=False)
    if not (session.resumed or session.summary().left):
        return
    words = [word for word in sys.argv[2:] if word != "--new"]
    resume, renew = (shlex.join(["git", "fault", "review", *option, *words]) for option in ([], ["--new"]))
    try:
        while step := session.current():
            if not _review(step, session):
                break
    finally:  # Also after Ctrl-C, say what is kept.
        streams.emit(
            screens.closing(session.summary(), resume, renew if session.has_more else None, terminal), paged=False
        )


def _review(step: ReviewStep, session: ReviewSession) -> bool:
    """Ask until the answer leads to another screen. Return whether the review goes on."""
    terminal = streams.terminal(None)
    screen = screens.method_screen(step, terminal, of_change=session.ranking.of_change)
    streams.emit(screen, paged=False)
    while True:
        match _ask(terminal.paint(f"({step.number}/{step.total}) Mark as reviewed [{','.join(KEYS)}]? ", "bold blue")):
            case "y":
                session.mark()
                return True
            case "n":
                session.skip()
                return True
            case "e":
                if _edit(step.method, session):
                    return True
            case "f":
                streams.emit(screens.fix_diffs(step.method, terminal))
            case "p":
                streams.emit(screen)
            case "u":
                if session.undo():
                    return True
                streams.emit("There is no answer to undo.\n", paged=False)
            case "q":
                return False
            case "":
                pass
            case _:
                streams.emit(page(f"{key} - {meaning}" for key, meaning in KEYS.items()), paged=False)


def _ask(prompt: str) -> str:
    """Return the answer in lower case. The end of the input is `q`."""
    streams.emit(prompt, paged=False)
    line = sys.stdin.buffer.readline() if sys.stdin else b""
    if not (line.endswith(b"\n") and sys.stdin.isatty()):  # Only a terminal shows the user's own line end.
        streams.emit("\n", paged=False)
    answer = line.decode("utf-8-sig", errors="replace").strip().lower() if line else "q"
    return _WORDS.get(answer, answer)


def _edit(method: RankedMethod, session: ReviewSession) -> bool:
    """Return whether the code was read again. A failure is only reported, so that the review can go on."""
    repo = Repository.discover(Path.cwd())
    file = repo.root / method.path
    if not file.is_file():
        streams.note(f"note: {method.path} is not in the working tree")
        return False
    suspected = method.reading.line if method.reading and method.reading.fault else None
    before = file.read_bytes()
    try:
        open_editor(repo, file, suspected or (method.unfixed[0].line if method.unfixed else method.line))
        if not session.shows_working_tree:
            if file.is_file() and file.read_bytes() != before:
                streams.note("note: this review shows the committed or staged code, and so not your edit")
            return False
        session.reload()
    except GitfaultError as error:
        streams.note(f"error: {error}", f"hint: {error.hint}")
        return False
    return True
