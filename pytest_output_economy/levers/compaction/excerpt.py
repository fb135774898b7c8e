"""For lines that no tool's reader knows: the head, the lines that look like errors, and the tail."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from .alarms import Severity, alarm_in, suspects
from .lines import outline, shorten

_MOST_AT_AN_END = 30
_MOST_ALARMS = 120
_CONTEXT = 3


class _Line(NamedTuple):
    #: Its position among the lines that the excerpt was given, and in the log.
    ordinal: int
    number: int
    text: str


@dataclass
class _Alarm:
    line: _Line
    before: list[_Line]
    after: list[_Line]
    times: int = 1


class Excerpt:
    """Holds a bounded number of lines, however many it is given."""

    def __init__(self) -> None:
        self.total = 0
        self._head: list[_Line] = []
        self._tail: deque[_Line] = deque(maxlen=_MOST_AT_AN_END)
        # By severity, so that a flood of mild lines cannot push out a grave one.
        self._alarms: dict[Severity, dict[str, _Alarm]] = {severity: {} for severity in Severity}
        self._open: deque[_Alarm] = deque(maxlen=_CONTEXT)

    def add(self, number: int, text: str) -> None:
        line = _Line(self.total, number, text)
        self.total += 1
        if len(self._head) < _MOST_AT_AN_END:
            self._head.append(line)
        for recent in self._open:
            if line.ordinal - recent.line.ordinal <= _CONTEXT:
                recent.after.append(line)
        if alarm := alarm_in(text):
            self._note(line, self._alarms[alarm.severity])
        self._tail.append(line)

    def add_block(self, lines: list[str]) -> None:
        """Add the log's next lines, as `add` would, but look only at those that could be shown."""
        first, indices = self.total, range(len(lines))
        wanted = {*indices[:_MOST_AT_AN_END], *indices[-_MOST_AT_AN_END:]}
        for index in set(suspects(lines)):
            wanted.update(indices[max(index - _CONTEXT, 0) : index + _CONTEXT + 1])
        for index in sorted(wanted):
            self.total = first + index
            self.add(self.total + 1, lines[index])

    def render(self, head: int, tail: int, alarms: int, width: int) -> list[str]:
        """Return the chosen lines in order, with the numbers in the log of those between them."""
        if self.total <= 2 * (head + tail):
            head = tail = min(self.total, head + tail)
        chosen = self._gravest(alarms)
        shown = {*self._head[:head], *list(self._tail)[-tail:], *(alarm.line for alarm in chosen)}
        for alarm in chosen[: alarms // 8]:
            shown.update(alarm.before, alarm.after)
        times = {alarm.line: alarm.times for alarm in chosen if alarm.times > 1 and len(shown) < self.total}

        rows, previous = [], _Line(-1, 0, "")
        for line in sorted(shown):
            if line.ordinal > previous.ordinal + 1:
                rows.append(f"[lines {previous.number + 1}-{line.number - 1} cut]")
            text = shorten(line.text.rstrip().expandtabs(2), width)
            rows.append(f"{text} [{times[line]:,} like this]" if line in times else text)
            previous = line
        return rows

    def _note(self, line: _Line, known: dict[str, _Alarm]) -> None:
        key = outline(line.text)
        if key in known:
            known[key].times += 1
            return
        if len(known) == _MOST_ALARMS:
            del known[list(known)[_MOST_ALARMS // 2]]  # The first and the last tell the most.
        known[key] = _Alarm(line, list(self._tail)[-_CONTEXT:], [])
        self._open.append(known[key])

    def _gravest(self, most: int) -> list[_Alarm]:
        """Return alarms by severity, and within each from both ends inwards. Warnings get little room."""
        chosen: list[_Alarm] = []
        for severity, known in self._alarms.items():
            ranked = sorted(enumerate(known.values()), key=lambda pair: min(pair[0], len(known) - 1 - pair[0]))
            room = most // 10 if severity == Severity.WARNING else most * 3 // 4
            chosen += [alarm for _, alarm in ranked[:room]]
        return chosen[:most]


class Digest:
    """The same for the lines of one failure: the first, the last, and a few that look like errors."""

    _MOST_ALARMS = 3

    def __init__(self, first: int, last: int) -> None:
        self._first = first
        self._kept: list[tuple[int, str]] = []
        self._alarms: dict[Severity, list[tuple[int, str]]] = {severity: [] for severity in Severity}
        self._last: deque[tuple[int, str]] = deque(maxlen=last)
        self.total = 0

    def add(self, text: str) -> None:
        if not (text := text.strip()):
            return
        line = (self.total, text)
        self.total += 1
        if len(self._kept) < self._first:
            self._kept.append(line)
            return
        self._last.append(line)
        if (alarm := alarm_in(text)) and len(self._alarms[alarm.severity]) < self._MOST_ALARMS:
            self._alarms[alarm.severity].append(line)

    def lines(self) -> list[str]:
        alarms = [line for lines in self._alarms.values() for line in lines][: self._MOST_ALARMS]
        rows, expected = [], 0
        for ordinal, text in sorted({*self._kept, *alarms, *self._last}):
            if ordinal > expected:
                rows.append(f"[{ordinal - expected:,} cut]")
            rows.append(text)
            expected = ordinal + 1
        return rows
