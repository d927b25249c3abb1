"""Reduces a commit message to the words that the classifier weighs.

Identifiers, ids and addresses become placeholders, and trailers go, so that no project's names are learnt.
"""

import re
from functools import lru_cache
from itertools import chain

END_OF_SUBJECT = "|"

_SUBJECT_WORDS = 40
_BODY_WORDS = 40  # Later words made verdicts no better.
_LONGEST_READ = 3000
_MOST_QUOTED = 3

# Words that stand in for each other. A rare one then gains from what was learnt about the common ones.
_KINDS = {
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


def without_trailers(message: str) -> str:
    return _TRAILER.sub("", message.strip()[:_LONGEST_READ])


def words_of(message: str) -> list[str]:
    subject, _, body = without_trailers(message).partition("\n")
    chunks = [*_chunks(subject, _SUBJECT_WORDS), "\n", *_chunks(body, _BODY_WORDS)]
    return list(chain.from_iterable(map(_words_of_chunk, chunks)))


def telling_words(message: str) -> list[str]:
    """Pick the words that tell a reader most plainly of a fault, as the message spells them."""
    found: dict[str, str] = {}
    for chunk in _chunks(without_trailers(message), _SUBJECT_WORDS):
        for word in _words_of_chunk(chunk):
            if word in _TELLING:
                found.setdefault(word, chunk.strip("\"'`.,:;!?()[]")[:60])
    best = sorted(found, key=_TELLING.__getitem__)[:_MOST_QUOTED]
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


KIND_OF = {stem(word): f"<{kind}>" for kind, words in _KINDS.items() for word in words.split()}
_TELLING = {"<thrown>": 0, "bug": 2} | {
    word: rank
    for rank, kind in enumerate(("<crash>", "<wrong>", "<fix>", "<fail>", "<right>"))
    for word in KIND_OF
    if KIND_OF[word] == kind
}
