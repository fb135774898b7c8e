"""Words, as the floors count them. Ids do not count, so an output that varies only in its ids keeps its count."""

import re
import string

#: Below this many distinct words, an output is too short for their number to say anything.
FEWEST_WORDS = 12

_RUN = re.compile(r"[\w-]+")
# A run with no digit, with a letter, and that is not six or more hex letters.
_WORD = re.compile(r"^(?![a-fA-F]{6,}$)[_-]*+[^\W\d_][^\d\n]*+$", re.MULTILINE)
_WORD_BYTES = (string.ascii_letters + string.digits + "_-").encode()
_TO_SPACES = bytes(byte if byte in _WORD_BYTES or byte > 127 else 32 for byte in range(256))
# With every digit a 0, a thousand ids are repeats of a few.
_TO_RUNS = _TO_SPACES.replace(string.digits.encode(), b"0" * 10)


def words_in(text: str) -> list[str]:
    """Return each word of a text, in order, with its repeats."""
    return _WORD.findall("\n".join(_RUN.findall(text)))


def count_distinct_words(text: str) -> int:
    """Return `len(set(words_in(text)))`, several times faster: most repeats are gone before any pattern runs."""
    runs = b"\n".join(set(text.encode().translate(_TO_RUNS).split())).decode()
    return len(_WORD.findall(runs)) if runs.isascii() else len(set(words_in(runs)))


def is_halved(before: int, after: int) -> bool:
    """Whether a count has fallen by over half."""
    return 2 * after < before
