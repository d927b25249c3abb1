"""Takes people out of commit subjects. A report is passed round, and a list of faults must not point at anyone."""

import re
from collections.abc import Iterable

_GAP = "…"
_LONGEST_SUBJECT = 240
_LONGEST_NAME = 6  # words
_WORD = re.compile(r"\w+")
# An address, or a handle. Javadoc's tags look like handles, and so do annotations but for their capital.
_ADDRESS = re.compile(
    r"<?[\w.+%-]+@[\w-]+(?:\.[\w-]+)*>?"
    r"|(?<!\w)@(?!(?:author|code|deprecated|link|param|return|see|since|throws)\b)[a-z0-9][\w-]*"
)
_NAME = r"[A-ZÀ-Þ][^\WA-Z\d_]+\b"  # and so no class in camel case
_MORE_NAMES = r"(?:[ -](?:[A-Z]\.|[A-ZÀ-Þ][\w']*)){0,3}"
_CREDIT = re.compile(
    rf"""
    (?: ( (?i: \b(?:thanks(?:\ to)?|courtesy\ of|author)
             | \b(?:patch|fix|pr|reported|found|spotted|contributed|submitted|suggested|reviewed|authored|signed-off)
               [ -](?:by|from) ) [:,]?\ + )
      | (\bby\ )(?={_NAME}\ [A-ZÀ-Þ]) )
    {_NAME} {_MORE_NAMES}
    | (pull\ request\ \#\d+\ from\ )[\w-]+
    """,
    re.VERBOSE,
)


class Anonymiser:
    def __init__(self, authors: Iterable[str]) -> None:
        """Authors are written as git does: Name <address>."""
        names = (_WORD.findall(author.rpartition("<")[0]) for author in authors)
        self._names = {_key(words) for words in names if len("".join(words)) > 2 or not "".join(words).isascii()}

    def subject(self, subject: str) -> str:
        # Cut late, or half a name would stay. Cut early too, since a subject is a whole paragraph of any length.
        text = self._without_authors(_ADDRESS.sub(_GAP, subject[: 4 * _LONGEST_SUBJECT]))
        text = _CREDIT.sub(rf"\1\2\3{_GAP}", text)
        return text if len(text) <= _LONGEST_SUBJECT else text[:_LONGEST_SUBJECT] + _GAP

    def _without_authors(self, text: str) -> str:
        spans, words = [found.span() for found in _WORD.finditer(text)], _WORD.findall(text)
        parts, kept_from = [], 0
        for first, (start, _) in enumerate(spans):
            ends = range(min(first + _LONGEST_NAME, len(words)), first, -1)
            end = next((end for end in ends if _key(words[first:end]) in self._names), None)
            if end and start >= kept_from:
                parts += [text[kept_from:start], _GAP]
                kept_from = spans[end - 1][1]
        return "".join([*parts, text[kept_from:]])


def _key(words: list[str]) -> str:
    """A name of one word keeps its case, so that an author called Mark does not take the verb with him."""
    return words[0] if len(words) == 1 else " ".join(words).casefold()
