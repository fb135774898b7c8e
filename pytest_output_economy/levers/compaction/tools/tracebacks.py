"""Reduce one test's traceback, as pytest prints it, to its message and its places."""

import re

from ..excerpt import Digest
from ..failures import Failure
from .reader import Stack, apart

_FRAME = re.compile(
    r"(?:([^\s>].*?\.\w+|<.*>):(\d+)(?::(?: in \S+| [\w.]+| )?)?$)|(?:E|[ |]*) *File \"(.+?)\", line (\d+)"
)
_CHAINED = re.compile(r"The above exception was the direct cause|During handling of the above exception")
_NOISE = re.compile(
    r"\s*(?:Use -v+ to get|Omitting \d+ identical|Differing items:|Matching attributes:|Skipping \d+ identical"
    r"|Differing attributes:|comparison failed$|.* is contained here:$"
    r"|\+ +where (?:<(?:built-in|bound|function|class) |(\w+) = .*\.\1$)"
    r"|\.\.\.Full output truncated|\? [ \t^+-]*$|[\^~]+$)"
)
_FRAMING = re.compile(
    r"[ |+]*(?:Exception Group )?Traceback|[ +-]*-{8}|\[gw\d+\] \w+ -- Python|(?:_ )+_?$|\d{3} (?!.*>>>)"
)
_SOURCE = re.compile(r"(?: *\|)? {4,}[^ |+]")
_GUTTER = re.compile(r"^(?:[ |]+|\d{3} +(?=>>>))")
_VAGUE = re.compile(r"assert (?:not )?(?:False|True|None|0)$|[\w.]+$")


class Traceback:
    def __init__(self) -> None:
        self._caused_by = ""
        self._start_exception()

    def add(self, line: str) -> None:
        if _CHAINED.match(line):
            # The first exception of a chain is the root of the trouble.
            if not self._caused_by and (lines := self._lines()):
                self._caused_by = f"from {lines[0]}" + (f" (at {self._stack.last})" if self._stack.last else "")
            self._start_exception()
        elif frame := _FRAME.match(line):
            self._stack.add(frame[1] or frame[3], frame[2] or frame[4])
            self._in_source = True
            self._trailing = Digest(first=3, last=3)
        elif line.startswith("E ") or line == "E":
            self._add_explanation(line[1:])
        elif line.startswith("> "):
            self._source = line[1:].strip()
        elif not (self._in_source and _SOURCE.match(line)):
            self._in_source = False
            if not _FRAMING.match(line):
                self._plain.add(_GUTTER.sub("", line))
                if self._explained.total and not line.startswith(" "):
                    self._trailing.add(line)

    def failure(self) -> Failure:
        lines = self._lines()
        if len(lines) == 1 and self._source and _VAGUE.match(lines[0]) and lines[0] != self._source:
            lines.append(f"> {self._source}")
        if self._caused_by:
            lines.append(self._caused_by)
        origin = apart(self._stack.last, self._stack.first)
        return Failure(lines, self._stack.first, origin=origin, printed=self._trailing.lines())

    def _start_exception(self) -> None:
        self._stack = Stack()
        self._explained, self._plain = Digest(first=12, last=3), Digest(first=16, last=3)
        # What a plugin reports with no heading of its own runs on from the last traceback.
        self._trailing = Digest(first=3, last=3)
        self._source = ""
        self._in_source = self._is_done = False
        #: Where a rewritten assertion starts, whose explanation is indented from there.
        self._margin: int | None = None

    def _add_explanation(self, line: str) -> None:
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if text.startswith("Full diff:"):
            self._is_done = self._explained.total > 1
        elif text.startswith("Drill down into"):
            self._margin = None
        elif self._margin is not None and indent >= self._margin + 4:
            pass  # An unchanged line of a diff.
        elif not (self._is_done or _NOISE.match(line)):
            if text.startswith(("AssertionError: assert ", "assert ")):
                text, self._margin = text.removeprefix("AssertionError: "), indent
            self._explained.add(re.sub(r"^\+ +(?=where |and )", "", text))

    def _lines(self) -> list[str]:
        """Native tracebacks, doctests and bare messages have no lines marked `E`."""
        lines = self._explained.lines() or self._plain.lines()
        if len(lines) > 1 and lines[-1].startswith(("SyntaxError", "IndentationError", "TabError")):
            lines.insert(0, lines.pop())
        return lines
