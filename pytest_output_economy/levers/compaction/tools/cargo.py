"""cargo: the compiler's and clippy's diagnostics, and tests."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from ..failures import Failure, Findings
from ..lines import LogLines
from ..messages import Digest, digest
from .reader import MOST_NAMES, LogReader

_DIAGNOSTIC = re.compile(r"(error|warning)(?:\[(\w+)\])?: (.*)")
_ARROW = re.compile(r" *--> (.+:\d+):\d+$")
_LABEL = re.compile(r" +\|[ |_^-]*?[\^-] ([^ |^-].*)| +\|[ |]+([a-z`].*)| *(?:= )?((?:help|note): .*)")
_BOILERPLATE = re.compile(r"note: `(?:#\[|-D)|help: (?:for further information|to override)|expected due to this")
_CAPTURED = re.compile(r"---- (.+) stdout ----$")
_PANIC = re.compile(r"thread '(.*)'(?: \(\d+\))? panicked at (.+):(\d+):\d+:$")
_BACKTRACE = re.compile(r"stack backtrace:| +\d+: | +at |note: (?:run with `RUST_BACK|Some details are omitted)")
_FAILED = re.compile(r"test (.+?)(?: - should panic)? \.\.\. FAILED$|(\S+) --- FAILED$")
_NAME = re.compile(r"    \S")
_COUNT = re.compile(r"(\d+) (passed|failed|ignored|filtered out)")
_NOISE = re.compile(
    r" +(?:Compiling|Checking|Download(?:ing|ed)|Updating|Locking|Adding|Blocking|Running|Doc-tests|Fresh) "
    r"|running \d+ tests?$|test .* \.\.\. (?:ok|ignored.*)$|[.iF]+(?: \d+/\d+)?$|warning: `.*` .*generated \d+ warn"
    r"|Some errors have detailed|For more information about (?:an|this) error|warning: build failed, waiting"
)


class Cargo(LogReader):
    name = "cargo"
    signature = re.compile(
        r"\n(?: +(?:--> \S+\.rs:\d|Compiling \S+ v\d|Finished `)|test result: |running \d+ tests?\n)"
    )

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._counts: Counter[str] = Counter()
        self._is_failures = False
        # A crash of the test program ends it before it explains the tests that had failed.
        self._unexplained: dict[str, None] = {}

    def read(self, line: str, lines: LogLines) -> bool:
        diagnostic = _DIAGNOSTIC.match(line)
        arrow = diagnostic and lines.peek_match(_ARROW)
        if diagnostic and arrow:
            self._read_diagnostic(diagnostic, arrow[1], lines)
        elif failed := _FAILED.match(line):
            if len(self._unexplained) < MOST_NAMES:
                self._unexplained[failed[1] or failed[2]] = None
        elif line in ("failures:", "successes:"):
            self._is_failures = line == "failures:"
            lines.skip(_NAME)
        elif self._is_failures and (captured := _CAPTURED.match(line)):
            self._read_test(captured[1], lines.until(lambda row: row == "failures:" or _CAPTURED.match(row)))
        elif panic := _PANIC.match(line):
            self._read_test(panic[1], chain([line], lines.until(_ends_a_panic)))
        elif line.startswith("test result: "):
            self._counts.update({outcome: int(number[:12]) for number, outcome in _COUNT.findall(line)})
        elif line.startswith("    Finished "):
            self._counts["built"] += 1
        else:
            return bool(_NOISE.match(line))
        return True

    def finish(self) -> None:
        explained: set[str] = set()
        for cause in self.findings.causes.values():
            explained.update(test for _, test in cause.sites)
        for test in self._unexplained:
            if test not in explained:
                self.findings.add(Failure([], test=test))
        built = self._counts.pop("built", 0)
        if self._counts:
            counts = [f"{self._counts.pop('passed', 0)} passed"]
            for outcome, number in self._counts.items():
                if number:
                    counts.append(f"{number} {outcome}")
            self.findings.add_total(", ".join(counts))
        elif built:
            self.findings.add_total("Finished")

    def _read_diagnostic(self, diagnostic: re.Match[str], place: str, lines: LogLines) -> None:
        level, rule, message = diagnostic.groups("")
        labels = Digest(first=5, last=1)
        for row in lines.until(lambda row: not row or _DIAGNOSTIC.match(row)):
            label = _LABEL.match(row)
            if label:
                text = label[1] or label[2] or label[3]
                if not _BOILERPLATE.match(text):
                    labels.add(text)
        details = labels.lines()
        if level == "warning":
            details = digest(details, first=1, last=0)
        title = f"{rule} {message}" if rule else f"{level}: {message}"
        self.findings.add(Failure([title, *details], place, rule=rule, is_warning=level == "warning"))

    def _read_test(self, test: str, rows: Iterable[str]) -> None:
        """What comes before a panic is what the test printed. With no panic, it is all there is."""
        before = Digest(first=4, last=6)
        message = Digest(first=16, last=8)
        place = ""
        in_backtrace = False
        for row in rows:
            panic = _PANIC.match(row)
            if panic and not place:
                place = f"{panic[2]}:{panic[3]}"
            elif _BACKTRACE.match(row) and (in_backtrace or not row.startswith(" ")):
                in_backtrace = True
            elif place:
                message.add(row)
            else:
                before.add(row)
        self._unexplained.pop(test, None)
        if place:
            self.findings.add(Failure(message.lines(), place, test, printed=before.lines()))
        else:
            self.findings.add(Failure(before.lines(), test=test))


def _ends_a_panic(line: str) -> bool:
    return line in ("", "ok", "FAILED") or line.startswith(("test ", "thread "))
