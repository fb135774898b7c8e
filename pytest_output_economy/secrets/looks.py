"""Tell what a machine generated from what a person would write."""

import re

_SHORTEST_SECRET = 8
_SHORTEST_PHRASE = 16
_LONGEST_WORD = 19
_LONGEST_NUMBER = 8  # A date.


def is_ordinary(value: str) -> bool:
    """Whether `value` may turn up by chance where it is no secret: it is short, or is a word or two."""
    if len(value) < _SHORTEST_SECRET:
        return True
    if len(value) >= _SHORTEST_PHRASE or not value.replace("_", "").replace("-", "").isalpha():
        return False
    return value.islower() or not looks_generated(value)


def looks_generated(value: str) -> bool:
    """Whether some part of `value` is neither words, in any case style, nor a number that goes with them."""
    for part in re.findall(r"[A-Za-z0-9]{6,}", value):
        numbers = re.findall(r"[0-9]+", part)
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", part)
        if len(numbers) > 1 or any(len(number) > _LONGEST_NUMBER for number in numbers):
            return True
        if any(len(word) > _LONGEST_WORD for word in words):
            return True
        # Random letters change case every second letter or so.
        if len(words) > 3 and len(part) < 3 * len(words):
            return True
    return False
