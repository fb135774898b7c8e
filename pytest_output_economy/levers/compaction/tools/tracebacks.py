"""Reduce one test's traceback, as pytest or Python prints it, to its message and its places."""

import re
from itertools import takewhile

from ..failures import Failure
from ..lines import CUT, indent_of
from ..messages import Digest, digest, mark_cut, without_unchanged
from .reader import Stack, origin_if_elsewhere

_FRAME = re.compile(
    r"([^\s>].*?\.\w+|<.*>):(\d+):(?: in \S+| [\w.]+| )?$|(\S+\.py):(\d+)$|[ |]*File \"(.+?)\", line (\d+)"
)
_CHAINED = re.compile(r"The above exception was the direct cause|During handling of the above exception")
_FRAMING = re.compile(r"[ |+]*(?:Exception Group )?Traceback| +\+[ +-]*-{8}|\[gw\d+\] \w+ -- Python|(?:_ )+_? *$")
_SOURCE = re.compile(r"(?: *\|)? {4,}[^ |+]|  \[Previous line repeated")
_GUTTER = re.compile(r"^ +\| ?")
_DOCTEST_SOURCE = re.compile(r"\d{3,} +(>>> .*)?")
_VAGUE = re.compile(r"assert (?:not )?(?:False|True|None|0)$|[\w.]+$")

# What pytest says of a failed `assert` that adds nothing to the rest.
_ADVICE = re.compile(
    r"Use -v+ to get|Omitting \d+ identical|Differing items:$|Skipping \d+ identical|Full diff:$|comparison failed$"
)
_VALUE = re.compile(r" \+ +((?:where|and) .*)")
_VALUE_OF_A_NAME = re.compile(r"(?:where|and) +(?:<(?:built-in|bound|function|class) |(\w+) = .*\.\1$)")
_UNITTEST_COMPARISON = re.compile(r"AssertionError: .* != ")
_CARETS = re.compile(r" *[\^~]+$")


class Traceback:
    """Takes the lines of one test, with `add`. A doctest's have line numbers before their source."""

    def __init__(self, is_doctest: bool = False) -> None:
        self._is_doctest = is_doctest
        self._causes = 0
        self._caused_by = ""
        self._start_exception()

    def add(self, line: str) -> None:
        if _CHAINED.match(line):
            self._note_cause()
            self._start_exception()
        elif line.startswith("E   ") or line.rstrip() == "E":
            self._marked.add(line[1:])
        elif self._add_frame(line):
            self._in_source = True
        elif line.startswith(">   "):
            self._source = line[1:].strip()
        elif self._is_doctest and (source := _DOCTEST_SOURCE.match(line)):
            self._unmarked.add(source[1] or "")
        elif not (self._in_source and _SOURCE.match(line)):
            self._in_source = False
            self._add_other(line)

    def failure(self) -> Failure:
        lines = self._message()
        if len(lines) == 1 and self._source and _VAGUE.match(lines[0]) and lines[0] != self._source:
            lines.append(f"> {self._source}")
        if self._causes > 1:
            mark_cut(lines)
        if self._caused_by:
            lines.append(self._caused_by)
        origin = origin_if_elsewhere(self._stack.last, self._stack.first)
        return Failure(lines, self._stack.first, origin=origin, printed=self._trailing.lines())

    def _start_exception(self) -> None:
        self._stack = Stack()
        # The lines that pytest marks with `E`. Native tracebacks, doctests and bare messages have none.
        self._marked = Digest(first=400, last=100)
        self._unmarked = Digest(first=400, last=100)
        # What follows the marked lines: local variables, or the report of a plugin.
        self._trailing = Digest(first=6, last=4)
        self._source = ""
        self._in_source = False

    def _add_frame(self, line: str) -> bool:
        frame = _FRAME.match(line)
        if frame:
            path, number = filter(None, frame.groups())
            self._stack.add(path, number)
        return bool(frame)

    def _add_other(self, line: str) -> None:
        if _FRAMING.match(line):
            return
        self._unmarked.add(_GUTTER.sub("", line))
        if self._marked.total and not line.startswith(" "):
            self._trailing.add(line)

    def _note_cause(self) -> None:
        """The first exception of a chain is the root of the trouble."""
        self._causes += 1
        lines = self._message()
        if lines and not self._caused_by:
            self._caused_by = f"from {lines[0]}"
            if self._stack.last:
                self._caused_by += f" (at {self._stack.last})"

    def _message(self) -> list[str]:
        lines = self._marked.lines() or self._unmarked.lines()
        if lines and lines[-1].startswith(("SyntaxError", "IndentationError", "TabError")):
            # Its place and its source come before its message.
            source = []
            for line in lines[:-1]:
                if not self._add_frame(line) and not _CARETS.match(line):
                    source.append(line.strip())
            return digest([lines[-1], *source])
        for index, line in enumerate(lines):
            if line.startswith(("assert ", "AssertionError: assert ")):
                return digest(lines[:index] + _assertion(lines[index:]))
        if lines and _UNITTEST_COMPARISON.match(lines[0]):
            lines = lines[:1] + without_unchanged(lines[1:])
        return digest(lines)


def _assertion(lines: list[str]) -> list[str]:
    """pytest indents a value by one space and a comparison by two. What follows those is a note, such as an input."""
    explanation = list(takewhile(lambda line: indent_of(line) or line == CUT, lines[1:]))
    comparison = []
    values = []
    for line in explanation:
        value = _VALUE.match(line)
        if value:
            if not _VALUE_OF_A_NAME.match(value[1]):
                values.append(value[1])
        elif line.startswith("  ...Full output truncated"):
            comparison.append(CUT)
        elif not _ADVICE.match(line.lstrip()):
            comparison.append(line.removeprefix("  "))
    notes = lines[1 + len(explanation) :]
    return [lines[0].removeprefix("AssertionError: "), *without_unchanged(comparison), *values, *notes]
