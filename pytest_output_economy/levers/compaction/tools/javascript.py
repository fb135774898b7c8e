"""jest, vitest, mocha, and the `spec` reporter of `node --test`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..failures import Findings
from ..lines import LogLines, indent_of
from .js_errors import FRAME, read_error
from .reader import MOST_NAMES, LogReader, origin_if_elsewhere

_RESULT = re.compile(r" +(?:[✓✔√✕×○✎-]|\d+\)) ")  # noqa: RUF001
_DEEPEST_SUITE = 20


def _is_listing(line: str, lines: LogLines) -> bool:
    """Whether this is a test's result, or the title of a suite: each level is two spaces deeper, down to a result."""
    for distance in range(_DEEPEST_SUITE):
        if _RESULT.match(line):
            return True
        below = lines.peek(distance) or ""
        if not line.startswith("  ") or indent_of(below) != indent_of(line) + 2:
            break
        line = below
    return False


class Jest(LogReader):
    name = "jest"
    signature = re.compile(r"\n(?:Test Suites: +\d|  ● \S)")

    _FILE = re.compile(r" ?(?:PASS|FAIL) +(?:\S+ )??(?:\./)?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$")
    _TITLE = re.compile(r"  ● (?!Console$)(.+)")
    _END = re.compile(r"  ● |\S| (?:PASS|FAIL) ")
    _TOTALS = re.compile(r"(?:Tests|Test Suites): +\d|Snapshots: +[1-9]")
    _NOISE = re.compile(r"Snapshots: |Time: |Ran all test suites")

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._file = ""
        self._is_repeating = False

    def read(self, line: str, lines: LogLines) -> bool:
        if file := self._FILE.match(line):
            self._file = file[1]
            # What a file's tests logged is not understood, so it is kept, and needs this heading.
            return lines.peek() != "  ● Console"
        if title := self._TITLE.match(line):
            failure = read_error(lines.until(self._END.match))
            if not self._is_repeating:
                self.findings.add(replace(failure, place=failure.place or self._file, test=title[1]))
        elif line == "Summary of all failing tests":
            self._is_repeating = True
        elif self._TOTALS.match(line):
            self.findings.add_total(line)
            self._is_repeating = False
        else:
            return bool(self._NOISE.match(line)) or _is_listing(line, lines)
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
            self._read_failures(title, lines)
        elif unhandled := self._UNHANDLED.match(line):
            self.findings.add(replace(read_error(lines.until(self._END.match)), test=unhandled[1]))
        elif self._TOTALS.match(line):
            self.findings.add_total(line)
        else:
            return bool(self._NOISE.match(line))
        return True

    def _read_failures(self, first: re.Match[str], lines: LogLines) -> None:
        """Tests that fail in the same way are listed together, above one error."""
        titles = [first, *islice(lines.matching(self._TITLE), MOST_NAMES - 1)]
        failure = read_error(lines.until(self._END.match))
        for title in titles:
            file, test = title.groups("")
            place = failure.place
            if place.rpartition(":")[0] != file:
                place = file
            origin = origin_if_elsewhere(failure.origin or failure.place, place)
            self.findings.add(replace(failure, place=place, origin=origin, test=test))


class Mocha(LogReader):
    name = "mocha"
    signature = re.compile(r"\n  \d+ passing \(\d+\w+\)\n")

    _TOTALS = re.compile(r"  (\d+ (passing|pending|failing))(?: \(\d+\w+\))?$")
    _TITLE = re.compile(r"  (\d+)\) (.*)")
    _DOTS = re.compile(r"  [.,!\u2024]+$")

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._unexplained = 0

    def read(self, line: str, lines: LogLines) -> bool:
        if totals := self._TOTALS.match(line):
            self.findings.add_total(totals[1])
            if totals[2] == "failing":
                self._unexplained = int(totals[1].split()[0][:12])
        elif self._unexplained and (title := self._TITLE.match(line)):
            self._unexplained -= 1
            names = [title[2]]
            while not names[-1].endswith(":") and (lines.peek() or "").strip() and len(names) < _DEEPEST_SUITE:
                names.append(next(lines).strip())
            test = " > ".join(filter(None, names)).removesuffix(":")
            self.findings.add(replace(read_error(self._error_lines(lines)), test=test))
        else:
            return bool(self._DOTS.match(line)) or _is_listing(line, lines)
        return True

    def _error_lines(self, lines: LogLines) -> Iterator[str]:
        """A message's later lines are not indented, so only a stack or two blank lines show that it is over."""
        is_over = False
        while (line := lines.peek()) is not None:
            if self._TITLE.match(line) or (is_over and line[:1].strip()):
                return
            yield next(lines)
            if FRAME.match(line) or line == lines.peek() == "":
                is_over = True
            elif line.strip():
                is_over = False


class NodeTest(LogReader):
    """It lists each failure twice. The second list, after the totals, has the places."""

    name = "node"
    signature = re.compile(r"\n\u2139 tests \d+\n")

    _TOTALS = re.compile(r"\u2139 (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+$")
    _RESULT = re.compile(r" *([▶✔✖⚠\ufe63]) (.*?)(?: \([\d.]+ms\))?( # .*)?$")
    _PLACE = re.compile(r"test at (.+:\d+):\d+$")

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._is_second_list = False
        self._place = ""

    def read(self, line: str, lines: LogLines) -> bool:
        if self._TOTALS.match(line):
            self._is_second_list = False
            if not line.endswith(" 0") and line.split()[1] not in ("suites", "duration_ms"):
                self.findings.add_total(line[1:])
        elif line == "✖ failing tests:":
            self._is_second_list = True
        elif place := self._PLACE.match(line):
            self._place = place[1]
        elif result := self._RESULT.match(line):
            if result[1] in "✖⚠":
                self._read_failure(result, indent_of(line), lines)
        else:
            return False
        return True

    def _read_failure(self, result: re.Match[str], indent: int, lines: LogLines) -> None:
        failure = read_error(lines.until(lambda row: row.strip() and indent_of(row) <= indent))
        is_expected = bool(result[3])
        if self._is_second_list and not is_expected:
            self.findings.add(replace(failure, place=failure.place or self._place, test=result[2]))
        self._place = ""
