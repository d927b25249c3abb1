"""Takes a commit message apart: what git, code hosts and conventions put into it, and the words that are weighed."""

import re
from enum import Enum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

_COMMIT = r"([0-9a-f]{7,64})\b"
_PICKED = re.compile(rf"\(cherry.picked from commit {_COMMIT}")
_REVERTED = re.compile(rf"^This reverts commit {_COMMIT}.*(?:\n\s*changes made to .*)?", re.MULTILINE)
_QUOTED_SUBJECT = re.compile(r'(?:\[[^\]\n]{0,40}\] ?|[\w#-]{1,30}: )?(Revert|Reapply)(?:ed|ing)?:? "', re.IGNORECASE)
_REVERT_WORDS = re.compile(r"revert|undo|roll(?:ed|ing)? ?back|back(?:ed|ing)? ?out")
_CONVENTIONAL = re.compile(
    r"(?:\[[^\]\n]{0,40}\] ?|:\w{1,30}: ?|[^\w -~]{1,3} ?)?"  # a tag or an emoji
    r"(fix|bugfix|hotfix|feat|feature|docs?|style|refactor|perf|tests?|build|ci|chore)"
    r"(?:[(\uff08]([^)\n]{0,60}?)[)\uff09])?!? ?(?:: |\uff1a)",  # also with the wide signs of East Asian keyboards
    re.IGNORECASE,
)
_UNSHIPPED_SCOPE = re.compile(r"docs?|javadocs?|tests?|ci|build|deps|deps-dev|style|lint|typo|release", re.IGNORECASE)
_SQUASHED = re.compile(r"\([#!]\d+\)\s*$")

_MERGE_TITLE = re.compile(r"Merged PR \d+:|Pull request #\d+:")
# Gerrit only repeats what the commits say, and "Fixed conflicts" is about the merging itself.
_UNINFORMATIVE_MERGE = re.compile(r'Merge (?:changes? |")|.*\bconflicts\b', re.IGNORECASE)
_FIX_BRANCH = re.compile(r"(?:origin/)?(?:hot|bug)[-_]?fix(?:es)?(?![a-z])", re.IGNORECASE)
_BRANCH_SEPARATOR = re.compile(r"[/_]|-(?!\d)")
_MERGED_BRANCH = re.compile(
    r"Merge(?:d in | pull request #\d+ (?:in \S+ )?from (?:[^/\s]+/)?| (?:remote[- ](?:tracking )?)?branch '?)([^\s']+)"
)
# Lists of the merged commits or of conflicts, and the address of the request.
_MERGE_APPENDIX = re.compile(
    r"^(?:\* \S.*:(?: \(\d+ commits\))?$|#? ?Conflicts:|See merge request|# By )", re.MULTILINE
)

END_OF_SUBJECT = "|"

_SUBJECT_WORDS = 40
_BODY_WORDS = 40  # Later words made verdicts no better.
_MOST_CHARACTERS = 3000
_MOST_QUOTED = 3

# Words that stand in for each other. A rare one then gains from what was learnt about the common ones.
_WORD_GROUPS = {
    "crash": """npe npes nullpointer nullpointerexception cce aioobe aiobe aioob ioobe ioob oobe sioobe iae ise cme oom
        oome stackoverflow segfault crash hang hung deadlock livelock leak leakage race racy corrupt corruption
        overflow underflow infinite endless forever freeze stuck regression starvation vulnerability cve xss xxe""",
    "wrong": """wrong wrongly incorrect incorrectly improper improperly erroneous erroneously bogus broken break broke
        faulty bad badly invalid inconsistent inconsistently inconsistency unexpected unexpectedly accidentally
        accidental mistakenly mistake spurious stale malformed garbled inadvertently prematurely premature falsely
        mismatch flaw buggy glitch defect misbehave silently unintended unintentionally inaccurate swallow""",
    "fail": """fail failure error exception throw thrown problem unable impossible lost lose loss miss forgot forgotten
        forget ignore twice cause trigger disappear""",
    "right": """correctly properly proper correct ensure sure prevent guard protect respect honor honour preserve
        restore workaround handle avoid gracefully""",
    "fix": "fix bugfix hotfix repair solve mend",
    "not": """not no never cannot can't cant don't dont doesn't doesnt isn't isnt aren't wasn't weren't won't wouldn't
        shouldn't didn't couldn't without""",
    "when": "when if after while during unless upon whenever",
    "edge": "null empty zero negative blank boundary bound edge corner trailing leading concurrent concurrently",
    "new": """add new introduce implement implementation support feature allow provide expose enable option
        configurable ability possibility initial enhance enhancement api feat extend offer rfe""",
    "tidy": """refactor cleanup clean tidy simplify simplification rename move extract inline remove delete unused
        unnecessary unneeded useless redundant deprecate deprecation obsolete polish reorganize reorganise rework
        restructure replace migrate convert consolidate dead duplication reuse chore cosmetic""",
    "prose": """javadoc doc docs documentation document comment typo spelling spell grammar wording readme license
        licence copyright whitespace indentation indent formatting reformat style import""",
    "lint": """warning checkstyle findbugs spotbugs pmd sonar lint errorprone violation generics raw unchecked compiler
        compile compilation build nit""",
    "speed": """performance perf faster speed speedup slow optimize optimise optimization optimisation efficient
        inefficient efficiency allocation overhead improve improvement better reduce""",
    "bump": "upgrade bump update version release dependency prepare merge wip",
}

_TRAILER = re.compile(
    r"\n[ \t]*(?:[\w-]{1,30}[- ](?:by|id|on)[ \t]*:|reviewers?:|author:|cc:|\(cherry picked).*", re.IGNORECASE
)
_TOKEN = re.compile(
    r"(?P<url>\w+://\S+)"
    r"|(?P<address>\w[\w.+-]*@\w\S+)"
    r"|(?P<id>[A-Z][A-Z\d_]+-\d+|(?i:gh|bz)-\d+|#\d+)"
    r"|(?P<hash>\b[0-9a-f]{7,40}\b|\br\d{5,})"
    r"|(?P<number>\d[\w.]*)"
    r"|(?P<thrown>[\w.]+(?:Exception|Error)s?\b)"
    r"|(?P<code>\w+(?:[.#]\w+)+|\w+\(\)|\w*(?:[a-z][A-Z]|_|[A-Z][A-Z][a-z][a-z])\w*)"
    r"|[A-Za-z]+(?:'t)?|[\u4e00-\u9fff]",
    re.ASCII,
)
_PLAIN_WORD = re.compile(r"([A-Za-z][a-z]*)[.,:]?")
_LONGEST_CHUNK = 120


class DeclaredType(Enum):
    """The type of a Conventional Commit, or of a branch such as hotfix/1.0.1."""

    NOTHING = 0
    FIX = 1
    OTHER = 2


class ParsedMessage(NamedTuple):
    text: str
    declared: DeclaredType = DeclaredType.NOTHING
    is_revert: bool = False  # by its subject
    reverts: tuple[str, ...] = ()  # commit ids, maybe abbreviated
    picked_from: tuple[str, ...] = ()


def parse_message(message: str, *, is_merge: bool = False) -> ParsedMessage:
    return _parse_merge(message) if is_merge else _parse_commit(message)


def _parse_commit(message: str) -> ParsedMessage:
    subject, _, body = message.strip().partition("\n")
    reverts = tuple(_REVERTED.findall(body)) if "This reverts" in body else ()
    picked_from = tuple(_PICKED.findall(body)) if "(cherry" in body else ()
    if reverts:
        body = _REVERTED.sub("", body)
    subject, is_revert = _unquoted(subject)
    if _SQUASHED.search(subject):
        # The subjects of a squashed branch name fixes to the branch itself: "* fix the test".
        body = body.partition("\n* ")[0]
    is_revert = is_revert or bool(_REVERT_WORDS.search(subject.lower()))
    return ParsedMessage(f"{subject}\n{body}", _declared_type(subject), is_revert, reverts, picked_from)


def _parse_merge(message: str) -> ParsedMessage:
    """A merge's own text is the title of its pull request, and the name of its branch."""
    subject, _, body = message.strip().partition("\n")
    body = _MERGE_APPENDIX.split(body, maxsplit=1)[0].strip()
    if title := _MERGE_TITLE.match(subject):
        return _parse_commit(f"{subject[title.end() :].strip()}\n{body}")
    if not (branch := _MERGED_BRANCH.match(subject)):
        return ParsedMessage("") if _UNINFORMATIVE_MERGE.match(subject) else _parse_commit(f"{subject}\n{body}")
    name = _BRANCH_SEPARATOR.sub(" ", branch[1].removeprefix("origin/"))
    parsed = _parse_commit(f"{body}\n{name}" if body else name)
    if parsed.declared is DeclaredType.NOTHING and _FIX_BRANCH.match(branch[1]):
        return parsed._replace(declared=DeclaredType.FIX)
    return parsed


def _unquoted(subject: str) -> tuple[str, bool]:
    """`Revert "Fix a leak"` fixes no leak, but `Revert "Revert "Fix a leak""` does again."""
    is_revert, position = False, 0
    while quoted := _QUOTED_SUBJECT.match(subject, position):
        is_revert ^= quoted[1].lower() == "revert"
        position = quoted.end()
    if not is_revert:
        return subject[position:], False
    return "Revert " + (subject[position:].rpartition('"')[2] if '"' in subject[position:] else ""), True


def _declared_type(subject: str) -> DeclaredType:
    if not (found := _CONVENTIONAL.match(subject)):
        return DeclaredType.NOTHING
    is_fix = found[1].lower().endswith("fix") and not _UNSHIPPED_SCOPE.fullmatch(found[2] or "")
    return DeclaredType.FIX if is_fix else DeclaredType.OTHER


def without_trailers(message: str) -> str:
    return _TRAILER.sub("", message.strip()[:_MOST_CHARACTERS])


def words_in_message(message: str) -> list[str]:
    """Identifiers, ids and addresses become placeholders, so that no project's names are learnt."""
    subject, _, body = without_trailers(message).partition("\n")
    chunks = [*_chunks(subject, _SUBJECT_WORDS), "\n", *_chunks(body, _BODY_WORDS)]
    return list(chain.from_iterable(map(_words_of_chunk, chunks)))


def bug_words(message: str) -> list[str]:
    """Pick the words that most clearly describe a bug or its fix, as the message spells them."""
    found: dict[str, str] = {}
    for chunk in _chunks(without_trailers(message), _SUBJECT_WORDS):
        for word in _words_of_chunk(chunk):
            if word in _BUG_WORD_RANKS:
                found.setdefault(word, chunk.strip("\"'`.,:;!?()[]")[:60])
    best = sorted(found, key=_BUG_WORD_RANKS.__getitem__)[:_MOST_QUOTED]
    return list(dict.fromkeys(spelling for word, spelling in found.items() if word in best))


def stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    for ending in ("ing", "ed", "es", "s"):
        if word.endswith(ending) and len(word) > len(ending) + 2 and not word.endswith(("ss", "us")):
            word = word[: -len(ending)]
            break
    if len(word) > 3 and (word[-1] == "e" or (word[-1] == word[-2] and word[-1] in "bgmnpt")):
        return word[:-1]
    return word


def _chunks(text: str, most: int) -> list[str]:
    return text.split(None, most)[:most]


@lru_cache(maxsize=100_000)
def _words_of_chunk(chunk: str) -> tuple[str, ...]:
    if chunk == "\n":
        return (END_OF_SUBJECT,)
    if plain := _PLAIN_WORD.fullmatch(chunk):  # Most are, and _TOKEN would try all its other forms first.
        return (stem(plain[1].lower()),)
    tokens = _TOKEN.finditer(chunk[:_LONGEST_CHUNK].replace("\u2019", "'"))
    return tuple([f"<{token.lastgroup}>" if token.lastgroup else stem(token[0].lower()) for token in tokens])


GROUP_OF = {stem(word): f"<{group}>" for group, words in _WORD_GROUPS.items() for word in words.split()}
_BUG_WORD_RANKS = {"<thrown>": 0, "bug": 2} | {
    word: rank
    for rank, group in enumerate(("<crash>", "<wrong>", "<fix>", "<fail>", "<right>"))
    for word in GROUP_OF
    if GROUP_OF[word] == group
}
