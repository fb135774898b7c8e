"""Shorten the lines of one failure: its message, its diff, or what its test printed."""

import re
from collections import deque
from collections.abc import Iterable

from .alarms import Severity, alarm_in
from .lines import CUT, indent_of, outline

_MOST_ALARMS = 3
_MOST_ODD_LINES = 3
_SHORTEST_RUN = 3
_OPENS_A_FIELD = re.compile(r"\w.*[:=].*[\[{(]$")
# The `?` lines of Python's diffs point at columns of the line above, and say nothing of their own.
_POINTER = re.compile(r"\? [ \t^+-]*(?:\.\.\.)?$")


class Digest:
    """Holds the `first` and the `last` lines that it is given, and a few between them that stand out.

    Those look like errors, or end a run of lines that differ only in their numbers.
    """

    def __init__(self, first: int, last: int) -> None:
        self.total = 0
        self._most_first = first
        self._first: list[tuple[int, str]] = []
        self._alarms: dict[Severity, list[tuple[int, str]]] = {severity: [] for severity in Severity}
        self._last: deque[tuple[int, str]] = deque(maxlen=last)
        self._odd: list[tuple[int, str]] = []
        self._run_outline = ""
        self._run_length = 0

    def add(self, text: str) -> None:
        if not text.strip():
            return
        line = (self.total, text)
        self.total += 1
        if len(self._first) < self._most_first:
            self._first.append(line)
            return
        self._last.append(line)
        if len(self._odd) < _MOST_ODD_LINES and self._ends_a_run(text):
            self._odd.append(line)
        alarm = alarm_in(text)
        if alarm and len(self._alarms[alarm.severity]) < _MOST_ALARMS:
            self._alarms[alarm.severity].append(line)

    def lines(self) -> list[str]:
        """Return what is held, with each gap marked, and without the indent that all of it shares."""
        alarms: list[tuple[int, str]] = []
        for of_one_severity in self._alarms.values():
            alarms += of_one_severity
        held = sorted({*self._first, *alarms[:_MOST_ALARMS], *self._odd, *self._last})
        margin = min((indent_of(text) for _, text in held), default=0)

        rows: list[str] = []
        expected = 0
        for ordinal, text in held:
            if ordinal > expected:
                mark_cut(rows)
            if text.strip() == CUT:
                mark_cut(rows)
            else:
                rows.append(text[margin:])
            expected = ordinal + 1
        if expected < self.total:
            mark_cut(rows)
        return rows

    def _ends_a_run(self, text: str) -> bool:
        if outline(text) == self._run_outline:
            self._run_length += 1
            return False
        was_a_run = self._run_length >= _SHORTEST_RUN
        self._run_outline = outline(text)
        self._run_length = 1
        return was_a_run


def digest(lines: Iterable[str], first: int = 16, last: int = 8) -> list[str]:
    """Return what a `Digest` keeps of these lines. The defaults suit a failure's message."""
    held = Digest(first, last)
    for line in lines:
        held.add(line)
    return held.lines()


def mark_cut(rows: list[str]) -> None:
    """End `rows` with the mark of a cut, unless they do already."""
    if rows[-1:] != [CUT]:
        rows.append(CUT)


def without_unchanged(diff: list[str]) -> list[str]:
    """Return a diff without its unchanged lines, which start with a space, but for the fields that hold a change.

    Text in which no line starts with + or - is no diff, and comes back whole.
    """
    if not any(line.startswith(("+", "-")) for line in diff):
        return diff
    kept: set[int] = set()
    enclosing: list[int] = []
    diff = [line for line in diff if not _POINTER.match(line)]
    for index, line in enumerate(diff):
        while enclosing and indent_of(diff[enclosing[-1]][1:]) >= indent_of(line[1:]):
            enclosing.pop()
        if not line.startswith((" ", "@@", "...")):
            kept.update(enclosing, [index])
        elif _OPENS_A_FIELD.search(line[-80:]):
            enclosing.append(index)

    rows: list[str] = []
    for index in sorted(kept):
        if rows and index - 1 not in kept:
            mark_cut(rows)
        rows.append(diff[index])
    return rows
