"""jest and vitest."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..excerpt import Digest
from ..failures import Failure, Findings
from ..lines import LogLines
from .reader import MOST_NAMES, LogReader, Stack, apart

_FRAME = re.compile(r"\s*(?:at (?:async )?(?:.*? \()?|❯ (?:\S+ )?)(\S.*?):(\d+):\d+\)?$")  # noqa: RUF001
_SOURCE = re.compile(r"\s*(?:>? *\d+ ?\||\| *\^?$|at .*(?:<anonymous>|native|index \d+)\)?$)")
_DIFF_LEGEND = re.compile(r"\s*[-+] (?:Expected|Received|Snapshot)(?: +[-+] \d+)?:?$")
_COMMENT = re.compile(r" // (?:Object\.is|deep) equality$")


def _failure(rows: Iterable[str]) -> Failure:
    """Read an error as both tools print it: the message, a diff, the source, and the stack, innermost first."""
    message, stack, in_diff = Digest(first=9, last=3), Stack(), False
    margin = 0
    for row in rows:
        if frame := _FRAME.match(row):
            stack.add(frame[1], frame[2])
            in_diff = False
        elif row == "    Details:":  # What came before is general advice on files that cannot be parsed.
            message = Digest(first=9, last=3)
        elif _DIFF_LEGEND.match(row):
            in_diff, margin = True, len(row) - len(row.lstrip())
        elif not _SOURCE.match(row) and not (in_diff and row[margin : margin + 1] in (" ", "@")):
            message.add(" ".join(_COMMENT.sub("", row).split()))
    return Failure(message.lines(), stack.last, origin=apart(stack.first, stack.last))


class Jest(LogReader):
    name = "jest"
    signature = re.compile(r"\n(?:Test Suites: +\d|  ● \S)")

    _FILE = re.compile(r" ?(?:PASS|FAIL) +(?:\S+ )??(?:\./)?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$")
    _TITLE = re.compile(r"  ● (?!Console$)(.+)")
    _END = re.compile(r"  ● |\S| (?:PASS|FAIL) ")
    _TOTALS = re.compile(r"(?:Tests|Test Suites): +\d|Snapshots: +[1-9]")
    _NOISE = re.compile(r" +[✓✕○√×] |Snapshots: |Time: |Ran all test suites")  # noqa: RUF001

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._file = ""
        self._is_repeating = False

    def read(self, line: str, lines: LogLines) -> bool:
        if file := self._FILE.match(line):
            self._file = file[1]
        elif title := self._TITLE.match(line):
            failure = _failure(lines.until(self._END.match))
            if not self._is_repeating:
                self.findings.add(replace(failure, place=failure.place or self._file, test=title[1]))
        elif line == "Summary of all failing tests":
            self._is_repeating = True
        elif self._TOTALS.match(line):
            self.findings.add_total(line)
            self._is_repeating = False
        else:
            return bool(self._NOISE.match(line))
        return True


class Vitest(LogReader):
    name = "vitest"
    signature = re.compile(r"\n(?: RUN  v\d| Test Files  |⎯+ Failed )")

    _TITLE = re.compile(r" FAIL  (?:\|.+?\| | \S+  )?(.+?)(?: > (.+)| \[ .* \])?$")
    _UNHANDLED = re.compile(r"⎯+ (Uncaught Exception|Unhandled Rejection|Unhandled Error|Startup Error) ⎯")
    _END = re.compile(r"⎯+(?:$|\[| (?!Serialized))| FAIL  | Test Files  |This error originated in ")
    _TOTALS = re.compile(r" +(?:Test Files|Tests|Errors|Snapshots|Type Errors)  \S")
    _NOISE = re.compile(
        r" RUN  v| +[✓×❯↓→] |⎯| +(?:Start at|Duration)  |Vitest caught \d|This might cause false"  # noqa: RUF001
        r"|The latest test that might|- (?:The|This was the last|If the error occurred) "
    )

    def read(self, line: str, lines: LogLines) -> bool:
        if title := self._TITLE.match(line):
            # Tests that fail in the same way share one error.
            titles = [title]
            while (title := self._TITLE.match(lines.peek() or "")) and len(titles) < MOST_NAMES:
                titles.append(title)
                next(lines)
            failure = _failure(lines.until(self._END.match))
            for title in titles:
                place = failure.place if failure.place.rpartition(":")[0] == title[1] else title[1]
                origin = apart(failure.origin or failure.place, place)
                self.findings.add(replace(failure, place=place, origin=origin, test=title[2] or ""))
        elif unhandled := self._UNHANDLED.match(line):
            self.findings.add(replace(_failure(lines.until(self._END.match)), test=unhandled[1]))
        elif self._TOTALS.match(line):
            self.findings.add_total(line)
        else:
            return bool(self._NOISE.match(line))
        return True
