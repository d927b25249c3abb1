"""Reads a model's answer, which may be prose, cut off, out of range or about other methods."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice

from gitfault.auditing.reading import LONGEST_FAULT, Reading

LONGEST_ANSWER = 1_000_000  # bytes
_MOST_OBJECTS = 5000
_OBJECT_START = re.compile(r'\{\s*"')
_NUMBER = re.compile(r"\d{1,9}(?:\.\d+)?")
_NO_FAULT = frozenset(["", "-", "null", "none", "n/a", "no fault", "no bug"])


def read_answer(answer: str, ids: Collection[str]) -> dict[str, Reading]:
    """Return the valid readings of these ids. Their lines are the numbers in the prompt, and not yet checked.

    Each entry is read by itself, so an answer that is cut off keeps its first entries. Of two entries for one id the
    later one counts, because a model's drafts come before its result.
    """
    readings = {}
    for entry in _objects(answer):
        method_id, rating = entry.get("id"), _number(entry.get("rating"))
        if isinstance(method_id, str) and method_id in ids and rating is not None and rating <= 100:
            fault, line = _sentence(entry.get("fault")), _number(entry.get("line"))
            readings[method_id] = Reading(round(rating), fault, int(line) if fault and line else None)
    return readings


def _objects(text: str) -> Iterator[dict[str, object]]:
    decoder = json.JSONDecoder(strict=False)  # Models put line breaks into strings.
    for start in islice(_OBJECT_START.finditer(text), _MOST_OBJECTS):
        try:
            yield decoder.raw_decode(text, start.start())[0]
        except (ValueError, RecursionError):
            continue


def _number(value: object) -> float | None:
    """Accept a number from 0 up, also in quotes."""
    return float(text) if _NUMBER.fullmatch(text := str(value)) else None


def _sentence(value: object) -> str | None:
    text = " ".join(value.split()) if isinstance(value, str) else ""
    if text.lower().rstrip(".") in _NO_FAULT:
        return None
    return text if len(text) <= LONGEST_FAULT else f"{text[: LONGEST_FAULT - 1]}…"
