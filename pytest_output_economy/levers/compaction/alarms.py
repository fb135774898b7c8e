"""Tell which lines look like errors, in the output of any program."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple


class Severity(IntEnum):
    FATAL = 0
    ERROR = 1
    MENTION = 2
    WARNING = 3


class Alarm(NamedTuple):
    severity: Severity
    position: int


_FATAL = "fatal|panic(?:ked)?|critical|traceback|segmentation fault|core dumped|out of memory|killed|data race"
_MENTION = (
    "errors?|fail(?:s|ed|ures?|ing)?|exceptions?|abort(?:ed|ing)?|denied|refused|not found|no such|timed out"
    "|cannot|could not|unable to|undefined reference|not ok|no space left"
)
_PATTERNS = {
    Severity.FATAL: re.compile(rf"(?<![\w/.-])(?:{_FATAL})(?![\w/-]|\.\w)", re.IGNORECASE),
    Severity.ERROR: re.compile(r"(?:[Ee]rror|Exception)(?:\[\w+\])?:|\b(?:ERROR|FAIL(?:ED|URE)?)\b|ERR!|=error\b"),
    Severity.MENTION: re.compile(
        rf"(?<![\w/.-])(?<!\b0 )(?<!\bno )(?:{_MENTION})(?![\w/-]|\.\w|\"?[=:] ?(?:0|null|false)\b)|[a-z]Error\b",
        re.IGNORECASE,
    ),
    Severity.WARNING: re.compile(r"[Ww]arning:|\bWARN(?:ING)?\b"),
}
# Each pattern needs one of these, and searching for them is many times faster.
_CLUES = (
    *("err", "fail", "fatal", "panic", "critical", "traceback", "fault", "dumped", "of memory", "killed", "race"),
    *("exception", "abort", "denied", "refused", "not ", "no s", "timed out", "unable", "undefined", "warn"),
)
_ANY_CLUE = re.compile("|".join(_CLUES))


def alarm_in(line: str) -> Alarm | None:
    """Return the gravest sign of trouble in a line."""
    if _ANY_CLUE.search(line.lower()):
        for severity, pattern in _PATTERNS.items():
            match = pattern.search(line)
            if match:
                return Alarm(severity, match.start())
    return None


def suspects(lines: list[str]) -> Iterator[int]:
    """Yield the index of each line that may hold an alarm, in no order, without looking at each line."""
    text = "\n".join(lines).lower()
    for clue in _CLUES:
        index = counted = 0
        position = text.find(clue)
        while position >= 0:
            index += text.count("\n", counted, position)
            counted = position
            yield index
            position = text.find(clue, position + 1)
