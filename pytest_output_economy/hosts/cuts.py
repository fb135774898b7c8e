"""Find the place in a text where a limit is reached."""

from bisect import bisect_right
from collections.abc import Callable

from ..metrics.document import count_lines
from ..metrics.tokens import Tokenizer
from ..wording import around

Sizer = Callable[[str], int]
_EXCERPT = 40


def sizer(unit: str, tokenizer: Tokenizer | None) -> Sizer | None:
    """Return the function that counts `unit`, or None for tokens without a tokenizer."""
    if unit == "tokens":
        return tokenizer.count if tokenizer else None
    return {"characters": _characters, "bytes": _bytes, "lines": count_lines}[unit]


def describe_cut(text: str, size: Sizer, most: int, head_share: float) -> str:
    """Say where a text whose `size` is over `most` is cut. `head_share` is as in the table of hosts."""
    most_of_head = int(most * head_share)
    head = _longest(lambda length: size(text[:length]), most_of_head, len(text))
    if most_of_head == most:
        return f"The limit falls at {_place(text, head)}"
    tail = _longest(lambda length: size(text[len(text) - length :]), most - most_of_head, len(text))
    return f"The middle goes, from {_place(text, head)} up to {_place(text, len(text) - tail)}"


def _longest(size_of: Callable[[int], int], most: int, length: int) -> int:
    """Return the greatest length whose size is within `most`, sizing little more than that much of a long text."""
    bound = max(most, 1)
    while bound < length and size_of(bound) <= most:
        bound *= 2
    return bisect_right(range(min(bound, length) + 1), most, key=size_of) - 1


def _place(text: str, index: int) -> str:
    line = text.count("\n", 0, index) + 1
    column = index - text.rfind("\n", 0, index)
    return f"line {line:,}, column {column:,}: {around(text, index, 0, _EXCERPT)!r}"


def _characters(text: str) -> int:
    """The hosts that limit characters are written in JavaScript, where an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _bytes(text: str) -> int:
    return len(text.encode())
