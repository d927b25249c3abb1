"""Words and numbers for people, and the escapes that keep a repository's text from acting as anything else."""

import re

# Controls, line separators, marks that turn the direction of writing, and bytes that were not UTF-8
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out each character that a terminal would obey or choke on."""
    return text if text.isprintable() else _UNPRINTABLE.sub(_spell_out, text)


def printable_code(line: str) -> str:
    """As `printable`, but a tab is indentation."""
    return printable(line.expandtabs(4))


def _spell_out(match: re.Match[str]) -> str:
    code = ord(match[0])
    is_raw_byte = 0xDC80 <= code <= 0xDCFF
    return f"\\x{code - 0xDC00:02x}" if is_raw_byte else match[0].encode("unicode_escape").decode()


def counted(count: int, noun: str) -> str:
    """Return "1 fix" or "1,460 fixes"."""
    plural = f"{noun}es" if noun.endswith(("s", "x")) else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def percent(share: float | None) -> str:
    """Round a share to whole percents, but never to a certainty. An unknown one is a dash."""
    if share is None:
        return "-"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def shortened(text: str, width: int) -> str:
    """Cut a text that is longer than `width` characters, between two words if a space is near."""
    if len(text) <= width:
        return text
    start = text[: width - len("...")]
    words = start.rpartition(" ")[0]
    return f"{words if len(words) > width // 2 else start}..."
