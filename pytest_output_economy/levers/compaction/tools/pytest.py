"""pytest, with any style of traceback."""

import re
from dataclasses import replace
from itertools import islice

from ..failures import Failure, Findings, split_case
from ..lines import LogLines
from ..messages import Digest
from .reader import MOST_NAMES, LogReader, Stack, origin_if_elsewhere
from .tracebacks import Traceback

_COUNTS = r"(?:\d+ (?:passed|failed|errors?|skipped|deselected|x\w+|warnings?|subtests? \w+)[\w, ]*|no tests ran)"
_TOTALS = re.compile(rf"(?:=+ )?({_COUNTS}) in [\d.]+s(?: \([\w:, ]+\))?(?: =+)?$")
_SECTION = re.compile(r"=+ (\w.*) =+$")
_TEST = re.compile(r"_+ (?!_ )(\S.*) _+$")
_CAPTURED = re.compile(r"-+ Captured .* -+$")
_REPORT = re.compile(r"-+ (?:generated \w+ |coverage: |benchmark).* -+$")
_PHASE = re.compile(r"ERROR (?:at (\w+ of )|(collecting ))")
_OUTCOME = re.compile(r"(FAILED|ERROR|SUBFAIL\S*) (?:.*? )??([^\s:]+\.\w+)(?:::([^\[]+?(?:\[.*?\])?))?(?: - (.*))?$")
_NEXT_OUTCOME = re.compile(r"(?:FAILED|ERROR|PASSED|SKIPPED|XFAIL|XPASS|RERUN) |SUB[A-Z]|!!!")
_ONLY_SUBTESTS = re.compile(r"contains \d+ failed subtests?$")
_CRASH = re.compile(r"(?:Fatal Python error|Windows fatal exception): .*")
_CRASH_DUMP = re.compile(r"$|(?:Current t|T)hread 0x|Extension modules: |  \S")
_CRASH_FRAME = re.compile(r'  File "(.+)", line (\d+) in (\S+)')
_ONE_LINE = re.compile(r"(\S+\.py:\d+): (.+)")
_WARNING = re.compile(r"  (?:\S*-packages[/\\])?(\S.*?:\d+): (\w+: .*)")
_WARNED_BY = re.compile(r" |\S+\.\w+(?:::|:\d+$|: \d+ warnings?$|$)|-- Docs: ")
_BANNER = re.compile(
    r"platform \S+ -- Python|(?:rootdir|configfile|testpaths|plugins|cachedir|asyncio|created): |hypothesis profile"
    r"|collect(?:ing|ed) (?:\.\.\.|\d+ items?)|\d+ workers? \[|scheduling tests via|bringing up nodes"
)
_PROGRESS = re.compile(
    r"(?:\S+\.\w+ )?[.FEsxXRu,-]+ *(?:\[ *[\d/%]+\])?$|\S+\.py $"
    r"|\S+::\S.* (?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: \(.*\))? *(?:\[ *[\d/%]+\])?$"
    r"|\[gw\d+\] (?:\[ *\d+%\] )?[A-Z]+ |\S+::\S+ $"
)
_FAILING = re.compile(r" (?:FAILED|ERROR)\b|(?:^| )[.sxX]*[FE][.FEsxX]*(?: |$)")
_KNOWN_SECTIONS = (
    *("test session starts", "FAILURES", "ERRORS", "warnings summary", "short test summary info"),
    *("PASSES", "XPASSES", "XFAILURES", "tests coverage"),
)
_NARROWEST = 40
_LONGEST_NESTED_RUN = 3_000


class Pytest(LogReader):
    name = "pytest"
    signature = re.compile(rf"\n(?:=+ (?:test session starts|FAILURES|ERRORS) =|(?:=+ )?{_COUNTS} in [\d.]+s)")

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._start_run()

    def read(self, line: str, lines: LogLines) -> bool:
        totals = _TOTALS.match(line)
        if totals:
            self.findings.add_total(totals[1])
            self._add_unplaced()
            self._start_run()
            return True
        section = _SECTION.match(line)
        if section:
            self._section = section[1].removesuffix(" (final)")
            if self._section in _KNOWN_SECTIONS:
                self._among_failures = self._section in ("FAILURES", "ERRORS")
            return self._section in _KNOWN_SECTIONS
        # A test can print a line that looks like a section, so an unknown section does not end the failures.
        if self._among_failures and _is_heading(_TEST, line):
            self._read_failure(line, lines)
            return True
        match self._section:
            case "test session starts":
                return self._read_progress(line) or self._read_crash(line, lines)
            case "FAILURES":
                return self._read_one_line(line)
            case "warnings summary":
                return self._read_warning(line)
            case "short test summary info":
                return self._read_outcome(line, lines)
        return False

    def finish(self) -> None:
        self._add_unplaced()
        if self._failing.total and not (self._explained or self._has_one_line_tracebacks):
            self.findings.add(Failure(["the run ended before it explained these:", *self._failing.lines()]))

    def _start_run(self) -> None:
        self._section = "test session starts"
        self._among_failures = self._has_one_line_tracebacks = False
        self._explained: set[str] = set()
        self._failing = Digest(first=10, last=10)
        # A fixture's traceback does not name the test's file. The short summary, further on, does.
        self._unplaced: dict[str, list[Failure]] = {}
        self._waiting = 0

    def _add_unplaced(self) -> None:
        for failures in self._unplaced.values():
            for failure in failures:
                self.findings.add(failure)

    def _read_progress(self, line: str) -> bool:
        if not _PROGRESS.match(line):
            return bool(_BANNER.match(line))
        if _FAILING.search(line):
            self._failing.add(line)
        return True

    def _read_one_line(self, line: str) -> bool:
        one_line = _ONE_LINE.match(line)
        if one_line:
            self.findings.add(Failure([one_line[2]], one_line[1]))
            self._has_one_line_tracebacks = True
        return bool(one_line)

    def _read_failure(self, line: str, lines: LogLines) -> None:
        title = line.strip("_").strip().removeprefix("[doctest] ")
        phase = _PHASE.match(title)
        test = title
        if phase:
            test = title[phase.end() :]
        traceback = Traceback(is_doctest="[doctest] " in line)
        for row in lines.until(lambda row: _ends_a_test(row) or _CAPTURED.match(row)):
            traceback.add(row)
        failure = traceback.failure()
        failure = replace(failure, test=test, printed=[*failure.printed, *_printed(lines)])
        if phase and phase[2]:
            failure = replace(failure, test="", place=failure.place or test)
        elif phase:
            failure = replace(failure, test=phase[1] + test, place="", origin=failure.origin or failure.place)

        if len(self._explained) < MOST_NAMES:
            self._explained.add(split_case(test)[0])
        if failure.lines and _ONLY_SUBTESTS.match(failure.lines[0]):
            return
        if failure.place or self._waiting >= MOST_NAMES // 10:
            self.findings.add(failure)
        else:
            self._unplaced.setdefault(test, []).append(failure)
            self._waiting += 1

    def _read_crash(self, line: str, lines: LogLines) -> bool:
        """The interpreter lists each thread's frames, innermost first."""
        crash = _CRASH.search(line)
        if not crash:
            return False
        stack = Stack()
        test = ""
        is_current = False
        for row in lines.until(lambda row: not _CRASH_DUMP.match(row)):
            frame = _CRASH_FRAME.match(row)
            if "hread 0x" in row:
                is_current = row.startswith("Current")
            elif frame and is_current and not test:
                path, number, function = frame.groups()
                stack.add(path, number)
                if function.startswith("test"):
                    test = function
        place = stack.last if test else stack.first
        self.findings.add(Failure([crash[0]], place, test, origin_if_elsewhere(stack.first, place)))
        return True

    def _read_warning(self, line: str) -> bool:
        warning = _WARNING.match(line)
        if warning:
            self.findings.add(Failure([warning[2]], warning[1], is_warning=True))
        return bool(_WARNED_BY.match(line))

    def _read_outcome(self, line: str, lines: LogLines) -> bool:
        """The short summary repeats the tracebacks, and matters only where they are turned off."""
        outcome = _OUTCOME.match(line)
        if not outcome:
            return line.startswith("PASSED ")
        kind, path, test, message = outcome.groups("")
        test = test.replace("::", ".")
        # In CI, and with -vv, the whole message follows.
        whole = Digest(first=9, last=3)
        whole.add(message or kind.lower())
        for row in lines.until(lambda row: not message or _NEXT_OUTCOME.match(row) or _ends_a_test(row)):
            whole.add(row)
        waiting = self._unplaced.get(test)
        name = split_case(test)[0] or path
        if waiting:
            self.findings.add(replace(waiting.pop(0), place=path))
        elif not (self._has_one_line_tracebacks or kind.startswith("SUB") or name in self._explained):
            self.findings.add(Failure(whole.lines(), path, test))
        return True


def _is_heading(pattern: re.Pattern[str], line: str) -> bool:
    return len(line) >= _NARROWEST and bool(pattern.match(line))


def _ends_a_test(line: str) -> bool:
    if line.startswith("_"):
        return _is_heading(_TEST, line)
    return _is_heading(_SECTION, line) or bool(_TOTALS.match(line)) or _is_heading(_REPORT, line)


def _printed(lines: LogLines) -> list[str]:
    """Return the gist of the output that pytest captured from a test."""
    printed = Digest(first=4, last=6)
    while (line := lines.peek()) is not None:
        length = _nested_run(lines)
        if length:
            for row in islice(lines, length):
                if not (_CAPTURED.match(row) or _SECTION.match(row)):
                    printed.add(row)
        elif _ends_a_test(line):
            break
        elif not _CAPTURED.match(next(lines)):
            printed.add(line)
    return printed.lines()


def _nested_run(lines: LogLines) -> int:
    """Return the length of the run of pytest that comes next, if a test printed one and the outer run goes on, or 0."""
    section = lines.peek_match(_SECTION)
    if not section or section[1] != "test session starts":
        return 0
    length = 0
    for distance in range(_LONGEST_NESTED_RUN):
        line = lines.peek(distance)
        if line is None:
            break
        if length and _ends_a_test(line):
            return length
        if _TOTALS.match(line):
            length = distance + 1
    return 0
