"""The dialogue of `git fault review`: show a method, read a letter, and act on it."""

import shlex
import sys
from pathlib import Path

from gitfault.cli import failures, streams
from gitfault.errors import GitfaultError, InputError
from gitfault.git.repository import Repository
from gitfault.git.user_programs import open_editor
from gitfault.output import review as screens
from gitfault.output.terminal import Terminal, page
from gitfault.output.text import counted
from gitfault.review.results import RankedMethod
from gitfault.review.session import ReviewSession, ReviewStep

KEYS = {
    "y": "mark this method as reviewed, until its code changes",
    "n": "skip this method",
    "e": "open this method in git's editor",
    "f": "show what past bug fixes changed in this method",
    "p": "print this method again as it is now, in the pager if it is long",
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
        _go_through(session)
    finally:  # Also after Ctrl-C, say what is kept.
        streams.emit(screens.closing(session, resume, renew, terminal), paged=False)


def _go_through(session: ReviewSession) -> None:
    answer = ""
    while step := session.current():
        terminal = streams.terminal(None)  # The window may have a new size.
        streams.emit(screens.method_screen(step, terminal, of_change=session.ranking.of_change), paged=answer == "p")
        answer = _ask_until_done(step, session, terminal)
        if answer == "q":
            return


def _ask_until_done(step: ReviewStep, session: ReviewSession, terminal: Terminal) -> str:
    """Act on each answer, and return the first one after which a method must be shown, or `q`."""
    prompt = terminal.paint(f"({step.number}/{step.total}) Mark as reviewed [{','.join(KEYS)}]? ", "bold blue")
    while True:
        match answer := _ask(prompt):
            case "y":
                session.mark()
            case "n":
                session.skip()
            case "e" | "p":
                if not _edit_and_reload(step.method, session, edit=answer == "e"):
                    continue
            case "u":
                if not session.undo():
                    streams.emit("There is no answer to undo.\n", paged=False)
                    continue
            case "f":
                streams.emit(screens.fix_diffs(step.method, terminal))
                continue
            case "q":
                pass
            case _:
                streams.emit(page(f"{key} - {meaning}" for key, meaning in KEYS.items() if answer), paged=False)
                continue
        return answer


def _ask(prompt: str) -> str:
    """Return the answer in lower case. The end of the input is `q`."""
    streams.emit(prompt, paged=False)
    line = sys.stdin.buffer.readline() if sys.stdin else b""
    if not (line.endswith(b"\n") and sys.stdin.isatty()):  # Only a terminal shows the user's own line end.
        streams.emit("\n", paged=False)
    answer = line.decode("utf-8-sig", errors="replace").strip().lower() if line else "q"
    return _WORDS.get(answer, answer)


def _edit_and_reload(method: RankedMethod, session: ReviewSession, *, edit: bool) -> bool:
    """Return whether that worked. A failure is only reported, so that the review can go on."""
    gone = session.summary().gone
    try:
        if edit:
            _edit(method, session)
        if session.shows_working_tree:
            session.reload()
    except GitfaultError as error:
        failures.report(error)
        return False
    if (lost := session.summary().gone - gone) > 0:
        streams.note(f"note: {counted(lost, 'method')} of the batch can no longer be found in the edited code")
    return True


def _edit(method: RankedMethod, session: ReviewSession) -> None:
    repo = Repository.discover(Path.cwd())
    file = repo.root / method.path
    if not file.is_file():
        raise InputError(f"{method.path} is not in the working tree", hint="To edit it, check out the reviewed commit.")
    suspected = method.reading.line if method.reading and method.reading.fault else None
    before = file.read_bytes()
    open_editor(repo, file, suspected or (method.unfixed[0].line if method.unfixed else method.line))
    if not session.shows_working_tree and file.is_file() and file.read_bytes() != before:
        streams.note("note: this review shows the committed or staged code, which does not have your edit")
