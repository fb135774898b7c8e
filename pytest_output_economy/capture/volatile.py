"""Find the scrubs that make two runs of one output alike."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..wording import around, first_difference

#: Returns the text of both runs after these scrubs.
Scrubbed = Callable[[Sequence[str]], Sequence[str]]

MAX_SCRUBS = 10
_REACH = 200
_NUMBER = r"\d[\d.]*"
#: Times, UUIDs, addresses and durations, which vary wherever they stand.
KNOWN_PATTERNS = (
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*",
    r"\b\d\d?:\d\d:\d\d[.\d]*",
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    r"\b0x[0-9a-fA-F]{6,}",
    r"\b\d+(?:\.\d+)? ?[nuµm]?s\b",
)
_PLACEHOLDER = re.compile("<[0-9a-f]{6}>")
_MARK = "\ufffc"


@dataclass(frozen=True)
class Difference:
    """The value in each run, and the scrub that hides it; or, where none does, the line of each run."""

    first: str
    second: str
    scrub: str | None = None


@dataclass(frozen=True)
class _Pair:
    """Two texts, which are alike up to `at`."""

    first: str
    second: str
    at: int

    @classmethod
    def of(cls, texts: Sequence[str]) -> "_Pair":
        # Placeholders are numbered, and two values can be equal in one run only.
        first, second = (_PLACEHOLDER.sub(_MARK, text) for text in texts)
        return cls(first, second, first_difference(first, second))

    @property
    def unsettled(self) -> int:
        return len(self.first) + len(self.second) - 2 * self.at


def find_differences(scrubbed: Scrubbed) -> list[Difference]:
    """Return what differs, in order. Only the last can lack a scrub."""
    found: list[Difference] = []
    scrubs: list[str] = []
    pair = _Pair.of(scrubbed(scrubs))
    while pair.unsettled:
        for first, second, scrub in _candidates(pair) if len(scrubs) < MAX_SCRUBS else ():
            tried = _Pair.of(scrubbed([*scrubs, scrub]))
            if tried.unsettled < pair.unsettled:
                found.append(Difference(first, second, scrub))
                scrubs.append(scrub)
                pair = tried
                break
        else:
            return [*found, Difference(_excerpt(pair.first, pair.at), _excerpt(pair.second, pair.at))]
    return found


def literal(text: str) -> str:
    """Return a regex for `text` that people can read: `re.escape` also escapes spaces and hyphens."""
    return re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)


def _candidates(pair: _Pair) -> Iterator[tuple[str, str, str]]:
    """Yield the two values and a scrub for them, the most specific first."""
    start, end = max(pair.at - _REACH, 0), pair.at + _REACH
    first, second, at = pair.first[start:end], pair.second[start:end], pair.at - start
    for pattern in (*KNOWN_PATTERNS, _NUMBER, r"\w+"):
        one, other = _covering(pattern, first, at), _covering(pattern, second, at)
        if not (one and other) or _rest_of_word(one) != _rest_of_word(other) or _only_moved(one[0], pair):
            continue
        if pattern in KNOWN_PATTERNS:
            yield one[0], other[0], pattern
        elif _look_generated(one[0], other[0]):
            for scrub in _in_context(pattern, first[: one.start()], first[one.end() :]):
                yield one[0], other[0], scrub


def _covering(pattern: str, text: str, at: int) -> re.Match[str] | None:
    return next((match for match in re.finditer(pattern, text) if match.start() <= at <= match.end()), None)


def _rest_of_word(match: re.Match[str]) -> str:
    return re.split(r"\W", match.string[match.end() :], maxsplit=1)[0]


def _only_moved(value: str, pair: _Pair) -> bool:
    """Whether both runs have the value as often. Scrubbing an unsteady order away would hide the content with it."""
    whole = re.compile(rf"(?<!\d){re.escape(value)}(?!\d)")
    return len(whole.findall(pair.first)) == len(whole.findall(pair.second))


def _look_generated(one: str, other: str) -> bool:
    """Two different words are a real difference, unlike two numbers or two random names."""
    return bool(re.search(r"\d", one + other)) or len(one) == len(other) >= 8


def _in_context(pattern: str, before: str, after: str) -> Iterator[str]:
    """Tie a loose pattern to the word beside it, so that it hides one value and not every number."""
    gap = rf"[^\w\n\\{_MARK}]"
    if lead := re.search(rf'"?\b[^\W\d]\w*{gap}{{1,4}}\Z', before):
        yield f"{literal(lead[0])}({pattern})"
    if trail := re.match(rf"{gap}{{0,4}}[^\W\d]+", after):
        yield rf"\b({pattern}){literal(trail[0])}"
    if pattern == _NUMBER and before[-1:] in ("", "\n") and after[:1] in ("", "\n"):
        yield f"^{pattern}$"


def _excerpt(text: str, at: int) -> str:
    before, after = around(text, at, 40, 0).rpartition("\n")[2], around(text, at, 0, 60).partition("\n")[0]
    return (before + after).replace(_MARK, "<scrubbed>")
