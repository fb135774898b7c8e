"""For lines that no tool's reader knows: all of them if they fit, or else the head, the errors and the tail."""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from ...wording import count
from .alarms import Severity, alarm_in, suspects
from .lines import CUT, indent_of, outline, shorten

_MOST_AT_AN_END = 30
_MOST_KINDS_OF_ALARM = 120
_MOST_OF_A_KIND = 5
_CONTEXT = 3
_MOST_DETAILS = 12
# Headings whose lines are not indented under them. Each group holds the later ones.
_FLUSH_HEADING = re.compile(
    r"\n(?:(commit [0-9a-f]{7}|==> |make\S*: Entering directory |> \S+@\S+ |##\[group\])"
    r"|(diff -|[\w.-]*+/[\w./-]*+:?(?=\n)|[\w-]++\.[a-z]{1,4}:?(?=\n)|[=-]{3,}+ \w)"
    r"|(@@ ))"
)


class Row(NamedTuple):
    """A line of a summary, and the number of the line of the log that it comes from."""

    number: int
    text: str


@dataclass(eq=False, slots=True)
class _Line:
    #: Its position among the lines that the excerpt was given. `number` is its position in the log.
    ordinal: int
    number: int
    text: str
    depth: int
    heading: "_Line | None"
    errors_above: int
    is_error: bool


@dataclass
class _Alarm:
    line: _Line
    before: list[_Line]
    after: list[_Line] = field(default_factory=list)


class Excerpt:
    """Holds a bounded number of lines, however many it is given. It holds them all up to `room` characters."""

    def __init__(self, room: int) -> None:
        self.total = 0
        self._room = room
        self._errors = 0
        self._head: list[_Line] = []
        self._tail: deque[_Line] = deque(maxlen=_MOST_AT_AN_END)
        self._latest: _Line | None = None
        # By severity and then by kind, so that a flood of one line cannot push out another.
        self._alarms: dict[Severity, dict[str, list[_Alarm]]] = {severity: {} for severity in Severity}
        self._open: deque[_Alarm] = deque(maxlen=_CONTEXT)

    def add(self, number: int, text: str) -> None:
        """Add the line that has this `number` in the log."""
        alarm = alarm_in(text)
        is_error = alarm is not None and alarm.severity <= Severity.MENTION
        depth = _depth(text)
        line = _Line(self.total, number, text, depth, self._heading_above(depth), self._errors, is_error)
        self.total += 1
        if is_error:
            self._errors += 1
        if text.strip():
            self._latest = line

        self._room -= len(text) + 1
        if self._room > 0 or len(self._head) < _MOST_AT_AN_END:
            self._head.append(line)
        for recent in self._open:
            distance = line.ordinal - recent.line.ordinal
            is_detail = depth > recent.line.depth and distance == len(recent.after) + 1
            if distance <= _CONTEXT or (is_detail and distance <= _MOST_DETAILS):
                recent.after.append(line)
        if alarm:
            self._note(line, self._alarms[alarm.severity])
        self._tail.append(line)

    def add_block(self, lines: list[str]) -> None:
        """Add the log's next lines, as `add` would, but look only at those that could be shown."""
        first = self.total
        indices = range(len(lines))
        wanted = {*indices[:_MOST_AT_AN_END], *indices[-_MOST_AT_AN_END:]}
        for index in set(suspects(lines)):
            wanted.update(indices[max(index - _CONTEXT, 0) : index + _MOST_DETAILS + 1])
        start = 0
        for index in sorted(wanted):
            for each in [*_headings_among(lines, start, index), index]:
                self.total = first + each
                self.add(self.total + 1, lines[each])
            start = index + 1

    def whole(self) -> list[Row] | None:
        """Return every line, or None if there were too many to hold."""
        if self._room <= 0:
            return None
        return [Row(line.number, line.text) for line in self._head]

    def is_intact(self) -> bool:
        """Whether every line is held, and none was too long to be read whole."""
        return self._room > 0 and not any(CUT in line.text for line in self._head)

    def render(self, head: int, tail: int, alarms: int, width: int) -> list[Row]:
        """Return that many first lines, last lines and errors, each under its headings, with every gap marked."""
        chosen = self._gravest(alarms)
        wanted = [*self._head[:head], *list(self._tail)[-tail:]]
        for rank, alarm in enumerate(chosen):
            wanted.append(alarm.line)
            if rank < alarms // 4:
                wanted += alarm.before + alarm.after

        rows = []
        previous = _Line(-1, 0, "", 0, None, 0, False)
        for line in _with_headings(wanted):
            if line.ordinal > previous.ordinal + 1:
                rows.append(Row(previous.number + 1, _gap_between(previous, line)))
            rows.append(Row(line.number, shorten(line.text.rstrip().expandtabs(2), width)))
            previous = line
        return rows

    def _heading_above(self, depth: int) -> _Line | None:
        heading = self._latest
        while heading and heading.depth >= depth:
            heading = heading.heading
        return heading

    def _note(self, line: _Line, kinds: dict[str, list[_Alarm]]) -> None:
        kind = outline(line.text)
        if kind not in kinds and len(kinds) == _MOST_KINDS_OF_ALARM:
            del kinds[list(kinds)[_MOST_KINDS_OF_ALARM // 2]]  # The first and the last tell the most.
        alike = kinds.setdefault(kind, [])
        if len(alike) < _MOST_OF_A_KIND:
            alike.append(_Alarm(line, list(self._tail)[-_CONTEXT:]))
            self._open.append(alike[-1])

    def _gravest(self, most: int) -> list[_Alarm]:
        """Return one alarm of each kind, the gravest first, and then the repeats. Warnings get little room."""
        firsts: list[_Alarm] = []
        repeats: list[_Alarm] = []
        for severity, kinds in self._alarms.items():
            if severity == Severity.WARNING:
                repeats += [alike[0] for alike in _from_both_ends(kinds)[: most // 10]]
                continue
            for first, *others in _from_both_ends(kinds)[: most * 3 // 4]:
                firsts.append(first)
                repeats += others
        return (firsts + repeats)[:most]


def _depth(text: str) -> int:
    """Return how deeply a line is nested. Its heading is the nearest line above it with a smaller depth."""
    heading = _FLUSH_HEADING.match(f"\n{text}\n")
    if heading:
        # A negative depth puts it above every indented line, and an earlier group above a later one.
        return (heading.lastindex or 0) - _FLUSH_HEADING.groups - 1
    return indent_of(text.expandtabs())


def _headings_among(lines: list[str], start: int, stop: int) -> list[int]:
    """Return, in order, the indices from `start` to `stop` of the lines that may head what follows them."""
    if start == stop:
        return []
    found = []
    least = None
    for index in reversed(range(start, stop)):
        indent = indent_of(lines[index].expandtabs())
        if lines[index].strip() and (least is None or indent < least):
            found.append(index)
            least = indent
        if least == 0:
            break

    text = "\n".join(["", *lines[start:stop], ""])
    last_of_each_group = {match.lastindex: match.start() for match in _FLUSH_HEADING.finditer(text)}
    for position in last_of_each_group.values():
        found.append(start + text.count("\n", 0, position))
    return sorted(set(found))


def _from_both_ends(kinds: dict[str, list[_Alarm]]) -> list[list[_Alarm]]:
    in_order = list(kinds.values())
    positions = sorted(range(len(in_order)), key=lambda position: min(position, len(in_order) - 1 - position))
    return [in_order[position] for position in positions]


def _with_headings(lines: list[_Line]) -> list[_Line]:
    """Return the lines and all of their headings, in order, each once."""
    found = set(lines)
    for line in lines:
        heading = line.heading
        while heading and heading not in found:
            found.add(heading)
            heading = heading.heading
    return sorted(found, key=lambda line: line.ordinal)


def _gap_between(above: _Line, below: _Line) -> str:
    errors = below.errors_above - above.errors_above
    if above.is_error:
        errors -= 1
    cut = f"lines {above.number + 1}-{below.number - 1} cut"
    if below.number - above.number == 2:
        cut = f"line {above.number + 1} cut"
    if errors:
        return f"[{cut}, with {count(errors, 'line')} like an error]"
    return f"[{cut}]"
