"""go test, with or without -v, and the compiler's errors."""

import re
from collections import Counter

from ..failures import Failure, Findings
from ..lines import LogLines
from ..messages import Digest, digest
from .reader import LogReader, Stack, origin_if_elsewhere

_RUNNING = re.compile(r"=== (?:RUN|CONT|NAME|PAUSE) +(\S*)")
_OUTCOME = re.compile(r" *--- (PASS|FAIL|SKIP): (\S+)")
_PACKAGE = re.compile(r"(ok|FAIL|\?) *\t(\S+)(?:\s+(\[.*failed\]))?")
_LOGGED = re.compile(r"(\S+\.go:\d+):(?: (.*))?$")
_COMPILED = re.compile(r"(?:vet: )?(?:\./)?(\S+\.go:\d+):\d+: (.*)")
_PANIC = re.compile(r"(?:panic|fatal error): ")
_FRAME = re.compile(r"\t(\S.*\.go):(\d+)")
_TRACE = re.compile(r"$|\t|goroutine \d|created by |\S+\(.*\)$|\[signal |exit status|runtime stack:|\.\.\.")
_NOISE = re.compile(r"(?:PASS|FAIL)$|# \[?[\w./-]+\]?(?: \[\S+\])?$|exit status 1$")
_RESTATED = re.compile(r"\s+(?:Error Trace|Test):\s")
# testify lines up its labels and their values with tabs.
_LAYOUT = re.compile(r" *\t")
_MOST_RUNNING = 1_000


class Go(LogReader):
    name = "go"
    signature = re.compile(r"\n(?:=== RUN  |--- FAIL: |(?:ok  |FAIL)\t\S|# [\w./-]+\n\S+\.go:\d+:\d+: )")

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._running = ""
        # With -v, a test's lines come before its outcome.
        self._logs: dict[str, Digest] = {}
        self._unexplained: list[str] = []
        self._packages: Counter[str] = Counter()

    def read(self, line: str, lines: LogLines) -> bool:
        if running := _RUNNING.match(line):
            self._running = running[1]
        elif outcome := _OUTCOME.match(line):
            self._read_outcome(outcome[1], outcome[2], lines)
        elif self._running and line.startswith("    "):
            self._log(self._running, line)
        elif _PANIC.match(line):
            self._read_panic(line, lines)
        elif error := _COMPILED.match(line):
            details = digest(lines.until(lambda row: not row.startswith("\t")), first=4, last=1)
            self.findings.add(Failure([error[2], *details], error[1]))
        elif package := _PACKAGE.match(line):
            self._end_package()
            self._packages[package[1]] += 1
            if package[1] == "FAIL":
                self.findings.add_total(f"FAIL {package[2]} {package[3] or ''}")
            return "coverage:" not in line and "no tests to run" not in line
        else:
            return bool(_NOISE.match(line))
        return True

    def finish(self) -> None:
        self._end_package()
        if self._packages["ok"] or self._packages["FAIL"]:
            self.findings.add_total(f"packages: {self._packages['FAIL']} failed, {self._packages['ok']} ok")

    def _log(self, test: str, line: str) -> None:
        if test not in self._logs:
            if len(self._logs) == _MOST_RUNNING:
                del self._logs[next(iter(self._logs))]
            self._logs[test] = Digest(first=15, last=15)
        if not _RESTATED.match(line):
            self._logs[test].add(_LAYOUT.sub(" ", line.strip()))

    def _read_outcome(self, outcome: str, test: str, lines: LogLines) -> None:
        for line in lines.until(lambda row: not row.startswith("    ") or _OUTCOME.match(row)):
            self._log(test, line)
        if test.startswith("Example") and lines.peek() == "got:":
            for line in lines.until(lambda row: row.startswith(("--- ", "=== ", "FAIL"))):
                self._log(test, line)
        log = self._logs.pop(test, None)
        self._running = ""
        if outcome != "FAIL":
            return
        self._unexplained = [name for name in self._unexplained if not test.startswith(f"{name}/")]
        entries = _messages(log.lines() if log else [])
        for place, message in entries:
            self.findings.add(Failure(message, place, test))
        if not entries:
            self._unexplained.append(test)
            if len(self._unexplained) > _MOST_RUNNING:
                self.findings.add(Failure([], test=self._unexplained.pop(0)))

    def _read_panic(self, line: str, lines: LogLines) -> None:
        message = Digest(first=5, last=1)
        message.add(line.partition(" [recovered")[0])
        for row in lines.until(lambda row: not row.strip() or row.startswith("goroutine ") or _PACKAGE.match(row)):
            if not row.startswith(("\tpanic: ", "[signal ")):
                message.add(row)
        stack = Stack()
        for row in lines.until(lambda row: not _TRACE.match(row)):
            frame = _FRAME.match(row)
            if frame:
                stack.add(frame[1], frame[2])
            elif not row and stack.first:
                lines.skip(_TRACE)  # The other goroutines were only waiting.
        test = self._running
        if self._unexplained and "[recovered" in line:
            test = self._unexplained.pop()
        self.findings.add(Failure(message.lines(), stack.last, test, origin_if_elsewhere(stack.first, stack.last)))

    def _end_package(self) -> None:
        for test in self._unexplained:
            self.findings.add(Failure([], test=test))
        self._running = ""
        self._logs.clear()
        self._unexplained.clear()


def _messages(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Return the place and the lines of each message that a test logged."""
    messages: list[tuple[str, list[str]]] = []
    for line in lines:
        logged = _LOGGED.match(line)
        if logged:
            messages.append((logged[1], [logged[2]] if logged[2] else []))
        elif messages:
            messages[-1][1].append(line)
        else:
            messages.append(("", [line]))
    return messages
