"""Removes people from the texts of a report. A report is passed around, and a list of faults must blame nobody.

A name is found in two ways. It may stand where names stand, as after "thanks to" or in "(Name via login)". Or it may be
known: from the commits' authors, and from such places in any other message. A word that the project also uses as an
ordinary word, such as "Mark" or "root", counts as a name only in the first way or as part of a full name.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gitfault.git.commits import messages
from gitfault.history.inventory import Inventory
from gitfault.history.past import Past
from gitfault.review.results import RankedMethod

_GAP = "…"
_LONGEST_TEXT = 400
_MOST_WORDS_IN_A_NAME = 6
_FEWEST_USES_OF_AN_ORDINARY_WORD = 3

_WORD = re.compile(r"[^\W_]+")
_LOWER_CASE_WORD = re.compile(r"(?<= )[a-z]+(?= )")
_NOT_PROSE = re.compile(r"\([^()\n]*\)|\b(?:by|via|from|thanks|thx|cc|reviewers?|authors?)\b.*", re.IGNORECASE)
_WORD_IN_CODE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

# Words that may follow "reported by" or "thanks" and are no login, and mailboxes that are no person
_NEVER_NAMES_TEXT = """
    a about admin again all also an and another any applied are as at based be bot both bug bugzilla build but by ci
    close closes code contact contributed default dev developer developers each email for from git github hello her him
    his i if in info is issue it its jira mail many me more much my myself no noreply not of on one only or other our
    patch patched pr review reviewed root several so some submitted team test tests thanks that the their them these
    this those to two unknown us user users using very via was we when which who with work you your
"""
_NEVER_NAMES = frozenset(_NEVER_NAMES_TEXT.split())

# The groups are atomic, as in (?>...), or a long list of names would take exponential time.
_CAPITALS = "".join(filter(str.isupper, map(chr, range(0x530))))  # Latin, Greek and Cyrillic
_CAPITALISED = rf"(?>[{_CAPITALS}](?:\.|[\w\ufffd]*(?:['\u2019-](?!s\b)\w+)*))"
_PARTICLE = r"(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|ten|ter|bin|al|el)"
_NO_OTHER_WORD = rf"(?!(?i:{'|'.join(sorted(_NEVER_NAMES))})\b(?!\.\ [A-Z])|[A-Z][A-Z\d]+-\d)"
_PART_OF_NAME = rf"{_NO_OTHER_WORD}(?:[dl][ae]?'?)?{_CAPITALISED}"
# A first name may be any word, as in "An Nguyen".
_FULL_NAME = rf"(?>(?:{_PART_OF_NAME}|[A-Z][a-z]+)(?:\ (?:{_PARTICLE}\ ){{0,2}}{_PART_OF_NAME}){{1,3}})"
_NAME = rf"(?>{_FULL_NAME}|{_PART_OF_NAME})"
_LOGIN = rf"(?>{_NO_OTHER_WORD}@?[^\W\d]\w*(?:[.-]\w+)*)"
# Two words in lower case are a name only where the credit ends after them.
_PERSON = rf"(?>{_GAP}|{_NAME}(?![.-]?\w)|{_LOGIN}(?:\ {_LOGIN}(?=[.;,)]|$|\ for\ ))?)(?:\ \({_LOGIN}\))?"
_AND = r"(?:,?\ (?:and|&)\ |\ ?[,/&+]\ ?)"
_PEOPLE = rf"{_PERSON}(?>{_AND}(?:{_GAP}|{_NAME}|{_LOGIN}(?=[.;,)\]]|$|\ (?:and|for|via)\ ))){{0,20}}"

# After these words comes a person, even if the name is also an ordinary word.
_CREDIT = re.compile(
    rf"""
    \b (?i: (?:thanks?(?:\ you)?|thx|kudos|props|cheers|hat\ tip|h/t)(?:\ (?:again|also|go|goes))?(?:\ to)?
          | credits?(?:\ goes)?(?:\ to|:) | courtesy(?:\ of)? | on\ behalf\ of | pair(?:ed|ing)\ with
          | (?:authors?|reviewers?|contributors?|reporter|committer|cc|obtained\ from):
          | (?: patch(?:es|ed)?(?:\ provided|\ supplied)? | pr | contribut(?:ed|ion) | submitted | suggest(?:ed|ion)
              | reviewed | authored | committed | signed-off | acked | spotted | noticed | pointed\ out | idea
              ) [\ -](?:by|from)
          | (?:reported|tested|found|helped|requested)(?:-by|\ by:)
          | danke(?:\ an)? | dank\ an | merci(?:\ à)? | gracias\ a | obrigad[oa]\ a | спасибо )
    [:,]?\ + (?P<people>{_PEOPLE})
    """,
    re.VERBOSE,
)
_FULL_NAME_VIA_LOGIN = re.compile(rf"[(\[](?P<people>{_FULL_NAME}(?:{_AND}[^()]{{1,80}})?,? via [a-z][\w.-]*)[)\]]")
_PEOPLE_VIA_PEOPLE = re.compile(rf"[(\[](?P<people>{_PEOPLE},? via {_PEOPLE})(?=\.?(?:[)\]]|$))")
_ANYTHING_VIA_ANYTHING = re.compile(r"\((?P<people>[^()]{1,60} via [^()]{1,40})\)")
_NO_VERB = r"(?![A-Z][a-z]*(?:ing|ed|ly)\ |Add\ |Use\ |Fix\ )"
# These places often hold a person, but may hold a tool or a class: "(name via login)", but "(configured via XML)".
_POSSIBLE_CREDITS = (
    _PEOPLE_VIA_PEOPLE,
    re.compile(
        rf"\b(?i:(?:reported|found|provided|supplied|proposed|requested|raised|identified|fix|report|feedback)"
        rf" (?:by|from)) (?P<people>{_PEOPLE})(?=[.;,)\]]|$| [^a-z]| (?:in|on|for|via|with) )"
    ),
    re.compile(
        rf"\b(?P<people>(?:{_NO_VERB}[A-Z][a-z]+ )?\w+)['\u2019]s (?:\w+ )?"
        r"(?:patch|fix|idea|suggestion|report|review|feedback|comment|contribution|advice|test|PR)"
    ),
    # Here only a name of several words counts, since one word is more often a product: "from Java", "(Findbugs)".
    re.compile(rf"\b(?i:by|from|via|per):? (?P<people>{_FULL_NAME}(?:{_AND}{_FULL_NAME})*)"),
    re.compile(rf"(?<!\w)[(\[](?P<people>{_FULL_NAME}(?:{_AND}{_NAME})*)[)\]]"),
    re.compile(rf"(?<= )(?P<people>{_NO_VERB}{_FULL_NAME})['\u2019]s "),
)
# Javadoc's tags look like handles, and so do annotations, except for their capital letter.
_ADDRESS = re.compile(
    r"""
    <?(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)*>?
    | \b\w+(?:\ dot\ \w+){0,3}\ (?:at|AT|\[at\]|\(at\))
      \ [\w-]+(?:(?:\ dot\ |\ DOT\ )\w+|\.(?:com|org|net|de)\b(?![./]\w))+
    | (?<!\w)@
      (?!(?:author|code|deprecated|exception|inheritDoc|link|param|return|see|since|throws|value|version)\b)
      [a-z0-9][\w-]*
    | (?<=\br=)[\w,-]+
    | (?:(?<=/home/)|(?<=/Users/)|(?<=\\Users\\)|(?<=/~))[\w.-]+
    """,
    re.VERBOSE,
)
_DATE_OR_CALL = re.compile(r"(?:Jan|Mar|Apr|May|Jun|Jul|Aug)[a-z]* (?:19|20)\d\d\b|\w+(?:\.\w+)*\(\)")
_OWNER_OF_FORK = re.compile(r"(pull request #\d+ from |branch '[^']*' of \S*?\.\w+[:/])[\w.-]+")
_TRAILER = re.compile(r"^(?:[\w -]{1,20}[ -]by|reviewers?|authors?|thanks to):? .{1,300}", re.IGNORECASE | re.MULTILINE)


class _Span(NamedTuple):
    start: int
    end: int


class Anonymiser:
    def __init__(self, authors: Iterable[str], messages: Iterable[str] = (), code_names: Iterable[str] = ()) -> None:
        """Authors are written as git does: Name <address>. `code_names` are those of classes and methods."""
        messages, code = list(messages), " ".join(code_names)
        self._code_words = {word.lower() for word in {*_WORD_IN_CODE.findall(code), *_WORD.findall(code)}}
        uses = Counter(_LOWER_CASE_WORD.findall(_NOT_PROSE.sub("", "\n".join(messages))))
        self._prose_words = {word for word, count in uses.items() if count >= _FEWEST_USES_OF_AN_ORDINARY_WORD}
        self._full_names: set[str] = set()
        self._first_names: set[str] = set()
        self._single_names: set[str] = set()  # first names, family names and logins
        for author in authors:
            self._learn_author(author)
        for message in messages:
            self._learn_credits(message)

    def without_people(self, text: str) -> str:
        # The last cut comes after the names are gone, or half a name would stay. The first only bounds the work.
        text = _OWNER_OF_FORK.sub(rf"\1{_GAP}", _ADDRESS.sub(_GAP, text[: 2 * _LONGEST_TEXT]))
        parts, kept_from = [], 0
        for start, end in sorted([*self._credits(text), *self._known_names(text)]):
            if start >= kept_from:
                parts += [text[kept_from:start], _GAP]
            kept_from = max(kept_from, end)
        text = re.sub(rf"{_GAP}(?:[ -]{_GAP})+", _GAP, "".join([*parts, text[kept_from:]]))
        text = text.replace(f" ({_GAP})", "").replace(f" [{_GAP}]", "")
        return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + _GAP

    def _learn_author(self, author: str) -> None:
        name, _, address = author.rpartition("<")
        self._learn_name(name)
        if name.istitle() and len(words := name.casefold().split()) > 1 and not all(map(self._is_ordinary, words)):
            self._first_names.add(words[0])
        login = address.partition("@")[0].rpartition("+")[2]  # GitHub's private addresses start with "NUMBER+".
        if len(login) > 3:
            self._learn_name(login, parts_too=False)

    def _learn_credits(self, message: str) -> None:
        subject = message.partition("\n")[0][:_LONGEST_TEXT]
        for line in (subject, *_TRAILER.findall(message)):
            for found in _CREDIT.finditer(line):
                for person in re.split(_AND, found["people"]):
                    if " " in person and person.istitle() and not all(map(self._is_ordinary, person.split())):
                        self._learn_name(person)
        if " via " in subject and (found_via := _PEOPLE_VIA_PEOPLE.search(subject)):
            for person in re.split(rf",? via |{_AND}", found_via["people"]):
                if self._may_be_people(person):
                    self._learn_name(person)

    def _learn_name(self, name: str, *, parts_too: bool = True) -> None:
        words = _WORD.findall(name.casefold())
        if len(words) > 1:
            self._full_names |= {" ".join(words), " ".join(reversed(words))}
            self._single_names.add("".join(words))
        if parts_too or len(words) == 1:
            self._single_names.update(word for word in words if len(word) > 2 or not word.isascii())

    def _credits(self, text: str) -> Iterator[_Span]:
        for found in (*_CREDIT.finditer(text), *_FULL_NAME_VIA_LOGIN.finditer(text)):
            yield _Span(*found.span("people"))
        for found in _ANYTHING_VIA_ANYTHING.finditer(text):
            if self._has_known_name(found["people"]):
                yield _Span(*found.span("people"))
        for pattern in _POSSIBLE_CREDITS:
            for found in pattern.finditer(text):
                if self._may_be_people(found["people"]):
                    yield _Span(*found.span("people"))

    def _known_names(self, text: str) -> Iterator[_Span]:
        words = list(_WORD.finditer(text))
        folded = [word[0].casefold() for word in words]
        for first, word in enumerate(words):
            for last in range(first + 1, min(first + _MOST_WORDS_IN_A_NAME, len(words))):
                if " ".join(folded[first : last + 1]) in self._full_names:
                    yield _Span(word.start(), words[last].end())
            if folded[first] in self._single_names and self._is_used_as_name(word):
                # A known first name may come with an unknown family name.
                following = re.match(r" ([A-Z][a-z]+)\b", text[word.end() :])
                is_family_name = following and not self._is_ordinary(following[1])
                yield _Span(word.start(), word.end() + (following.end() if following and is_family_name else 0))
        for name in self._names_without_spaces_around(text):
            yield from (_Span(*found.span()) for found in re.finditer(re.escape(name), text))

    def _is_used_as_name(self, word: re.Match[str]) -> bool:
        """Tell "Mark's idea" and "from Mark" from "Mark it as final"."""
        before, after = word.string[: word.start()], word.string[word.end() :]
        if _DATE_OR_CALL.match(word.string, word.start()):
            return False
        if not self._is_ordinary(word[0]):
            return True
        is_first_name = word[0].istitle() and word[0].casefold() in self._first_names
        return is_first_name and (
            before.endswith((" by ", " from ", " per ", " via ")) or after[:2] in ("'s", "\u2019s")
        )

    def _names_without_spaces_around(self, text: str) -> list[str]:
        """Chinese, Japanese and Korean put no space between a name and the next word."""
        if text.isascii():
            return []
        return [name for name in self._single_names if len(name) > 1 and name[0] >= "\u3040" and name in text]

    def _has_known_name(self, text: str) -> bool:
        return any(
            word in self._single_names and not self._is_ordinary(word) for word in _WORD.findall(text.casefold())
        )

    def _may_be_people(self, text: str) -> bool:
        if self._has_known_name(text):
            return True
        words = [word for word in _WORD.findall(text) if word.lower() not in _NEVER_NAMES]
        is_technical = any(re.fullmatch(r"[A-Z\d]{2,}|\d+|[A-Z][a-z]{2,}[A-Z]\w+", word) for word in words)
        return not is_technical and not all(map(self._is_ordinary, words))

    def _is_ordinary(self, word: str) -> bool:
        word = word.casefold()
        return word in _NEVER_NAMES or word in self._code_words or word in self._prose_words


def anonymiser_for(past: Past, inventory: Inventory) -> Anonymiser:
    history, known = past.history, np.flatnonzero(past.moment.committed.known)
    texts = messages(past.repo, [history.ids[commit] for commit in known.tolist()])
    return Anonymiser(
        authors=history.texts(np.unique(history.commits.author[known])),
        messages=(message.text for message in texts.values()),
        # Without the packages, since those often hold their author's name
        code_names={name for method in inventory.methods() for name in (method.short_class, method.signature)},
    )


def with_texts_edited(method: RankedMethod, edit: Callable[[str], str]) -> RankedMethod:
    reading = method.reading
    if not (method.reasons or reading or method.unfixed):
        return method
    return replace(
        method,
        reasons=tuple(map(edit, method.reasons)),
        reading=replace(reading, fault=edit(reading.fault)) if reading and reading.fault else reading,
        unfixed=tuple(replace(copy, subject=edit(copy.subject)) for copy in method.unfixed),
    )
