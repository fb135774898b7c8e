"""Read a log as lines of bounded length, as a terminal would have left them."""

import codecs
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from .alarms import Severity, alarm_in

CUT = "[...]"
_BLOCK = 1 << 18
_LONGEST_LINE = 1_000
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32), 127])
_NUMBER = re.compile(r"\b(?:0x)?[0-9a-f]{7,}\b|\d+")


def blocks_of(log: BinaryIO) -> Iterator[list[str]]:
    """Yield the log's lines, many at a time. A lone CR redraws a line, unless the log has no other line ends."""
    log.seek(0)
    ends_lines_with_cr = b"\n" not in log.read(_BLOCK)
    log.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
    rest = ""
    while data := log.read(_BLOCK):
        text = rest + decoder.decode(data.translate(None, _CONTROLS))
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        if ends_lines_with_cr:
            text = text.replace("\r", "\n")
        *lines, rest = text.split("\n")
        rest = shorten(rest, _BLOCK // 8)
        if "\r" in text or max(map(len, lines), default=0) > _LONGEST_LINE:
            lines = list(map(_as_displayed, lines))
        yield lines
    rest += decoder.decode(b"", final=True)
    if rest:
        yield [_as_displayed(rest)]


def shorten(line: str, width: int) -> str:
    """Return at most `width` characters: the start, the end, and what looks like an error in between."""
    if len(line) <= width:
        return line
    quarter = (width - 2 * len(CUT)) // 4
    alarm = alarm_in(line)
    if alarm and 2 * quarter < alarm.position < len(line) - quarter:
        start = alarm.position - quarter // 2
        if start + 2 * quarter >= len(line) - quarter:
            return line[:quarter] + CUT + line[-3 * quarter :]
        return CUT.join([line[:quarter], line[start : start + 2 * quarter], line[-quarter:]])
    return line[: 3 * quarter] + CUT + line[-quarter:]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def outline(line: str) -> str:
    """Return what lines that differ only in their numbers have in common."""
    return _NUMBER.sub("0", line)


def _as_displayed(line: str) -> str:
    """Of a progress bar's frames keep the last, and an error that a later frame overwrote."""
    if "\r" in line:
        earlier, _, line = line.rstrip().rpartition("\r")
        alarm = alarm_in(earlier)
        if alarm and alarm.severity <= Severity.MENTION:
            start = earlier.rfind("\r", 0, alarm.position) + 1
            overwritten = earlier[start:].partition("\r")[0]
            if outline(overwritten) != outline(line):
                line = f"{overwritten} {CUT} {line}"
    return shorten(line, _LONGEST_LINE)


class LogLines:
    """An iterator over lines that can look ahead. `number` is that of the line last taken."""

    def __init__(self, blocks: Iterable[list[str]]) -> None:
        self._blocks = iter(blocks)
        self._waiting: deque[str] = deque()
        self.number = 0

    def __iter__(self) -> "LogLines":
        return self

    def __next__(self) -> str:
        while not self._waiting:
            self._waiting.extend(next(self._blocks))
        self.number += 1
        return self._waiting.popleft()

    def peek(self, distance: int = 0) -> str | None:
        """Return a line that is yet to be taken, or None past the end."""
        while len(self._waiting) <= distance:
            block = next(self._blocks, None)
            if block is None:
                return None
            self._waiting.extend(block)
        return self._waiting[distance]

    def peek_match(self, pattern: re.Pattern[str], distance: int = 0) -> re.Match[str] | None:
        """Match a line that is yet to be taken, and leave it. Past the end, the line is empty."""
        return pattern.match(self.peek(distance) or "")

    def matching(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Take lines for as long as they match, and yield each match."""
        while self.peek() is not None:
            match = self.peek_match(pattern)
            if not match:
                return
            next(self)
            yield match

    def until(self, ends: Callable[[str], object]) -> Iterator[str]:
        """Take lines up to the first for which `ends` is true, and leave that one."""
        while (line := self.peek()) is not None and not ends(line):
            yield next(self)

    def skip(self, pattern: re.Pattern[str]) -> None:
        """Take lines for as long as they match."""
        for _ in self.matching(pattern):
            pass
