"""ruff, mypy, tsc and eslint, in their short forms and in those that quote the source."""

import re
from itertools import islice

from ....wording import one_line
from ..failures import Failure
from ..lines import LogLines
from ..messages import Digest, digest
from .reader import LogReader

_RUFF_TITLE = r"(?P<rule>[A-Z]+\d+|[a-z]+(?:-[a-z]+)*(?=:)):? (?:\[\*\] )?(?P<message>.*)"
_RUFF_FILE = r"\.(?:pyi?|toml|md|ipynb(?::cell \d+)?)"


class Ruff(LogReader):
    name = "ruff"
    signature = re.compile(r"\.(?:pyi?|ipynb:cell \d+):\d+:\d+(?:\n +\||: (?:[A-Z]+\d+ |[a-z]+-[a-z-]+: ))")

    _CONCISE = re.compile(rf"(?P<place>\S.*?{_RUFF_FILE}:\d+):\d+: (?!error:|note:|warning:){_RUFF_TITLE}")
    _TITLE = re.compile(_RUFF_TITLE)
    _ARROW = re.compile(rf" *--> (.+{_RUFF_FILE}:\d+):\d+$")
    _SOURCE = re.compile(r" *+\d*+ *[|+-](?: |$)| *(?:= )?(?:help|note|info): | *(?:-->|:::) |\.\.\.$")
    _TOTALS = re.compile(r"Found \d+ errors?(?: \(.*\))?\.$|\[\*\] \d+ fixable|No fixes available")

    def read(self, line: str, lines: LogLines) -> bool:
        if self._TOTALS.match(line):
            self.findings.add_total(line)
            return True
        title = self._CONCISE.match(line)
        if title:
            place = title["place"]
        else:
            arrow = lines.peek_match(self._ARROW)
            if not arrow:
                return False
            title = self._TITLE.match(line)
            if not title:
                return False
            place = arrow[1]
        lines.skip(self._SOURCE)
        self.findings.add(Failure([f"{title['rule']} {title['message']}"], place, rule=title["rule"]))
        return True


class Mypy(LogReader):
    name = "mypy"
    signature = re.compile(r"\.pyi?(?::\d+){1,4}: (?:error|note):")

    _FINDING = re.compile(r"(\S.*?\.pyi?(?::\d+)?)(?::\d+){0,3}: (error|warning|note):(?: +|$)(.*)")
    _RULE = re.compile(r"\[([a-z-]+)\]$")
    _MARKER = re.compile(r" +\^~*$")
    _TOTALS = re.compile(r"Found \d+ errors? in \d+ files?|Success: no issues found")
    _LONGEST_WRAP = 12

    def read(self, line: str, lines: LogLines) -> bool:
        if self._TOTALS.match(line):
            self.findings.add_total(line)
            return True
        finding = self._FINDING.match(line)
        if not finding:
            return False
        place, level, start = finding.groups()
        message = one_line(" ".join([start, *self._wrapped(lines)]))
        notes = Digest(first=4, last=1)
        while True:
            note = lines.peek_match(self._FINDING)
            if not note or note[1] != place or note[2] != "note":
                break
            next(lines)
            if not note[3].startswith("See https://"):
                notes.add(note[3])
        named = self._RULE.search(message)
        rule = named[1] if named else ""
        if level != "error":
            message = f"{level}: {message}"
        self.findings.add(Failure([message, *notes.lines()], place, rule=rule, is_warning=level != "error"))
        return True

    def _wrapped(self, lines: LogLines) -> list[str]:
        """`--pretty` wraps a message, then quotes the source and marks the place."""
        for distance in range(self._LONGEST_WRAP):
            line = lines.peek(distance)
            if line is None or self._FINDING.match(line):
                break
            if self._MARKER.match(line):
                taken = list(islice(lines, distance + 1))
                return taken[:-2]
        return []


class Tsc(LogReader):
    name = "tsc"
    signature = re.compile(r"error TS\d+: ")

    _FINDING = re.compile(r"(?:(\S.*?)(?:\((\d+),\d+\):|:(\d+):\d+ -) )?error (TS\d+): (.*)")
    _SOURCE = re.compile(r"\s*$| *\d+ .*| +~*$|\.\.\.$|  \S.*:\d+:\d+(?: - |$)|    ")
    _TOTALS = re.compile(r"Found \d+ errors?(?: in \d+ files|(?= in the same file| in \S+:\d+$|\.$))")
    _TABLE = re.compile(r" +\d+  \S+:\d+$")

    def read(self, line: str, lines: LogLines) -> bool:
        totals = self._TOTALS.match(line)
        if totals:
            self.findings.add_total(totals[0])
            return True
        if line == "Errors  Files":
            lines.skip(self._TABLE)
            return True
        finding = self._FINDING.match(line)
        if not finding:
            return False
        path, plain, pretty, rule, message = finding.groups()
        reasons = digest(map(str.strip, lines.until(lambda row: not row.startswith("  "))), first=4, last=4)
        if pretty:
            lines.skip(self._SOURCE)
        place = f"{path}:{plain or pretty}" if path else ""
        self.findings.add(Failure([f"{rule} {message}", *reasons], place, rule=rule))
        return True


class Eslint(LogReader):
    """The default format, which lists findings under the name of their file."""

    name = "eslint"
    signature = re.compile(r"\n +\d+:\d+ +(?:error|warning)  ")

    _FINDING = re.compile(r" +(\d+):\d+ +(error|warning) +(\S.*)")
    _RULE = re.compile(r"[\w@/-]+")
    _TOTALS = re.compile(r"✖ (\d+ problems? \(.*\))$|  (\d+ errors? and \d+ warnings? potentially fixable.*)")

    def read(self, line: str, lines: LogLines) -> bool:
        totals = self._TOTALS.match(line)
        if totals:
            self.findings.add_total(totals[1] or totals[2])
            return True
        if line.startswith(" ") or not lines.peek_match(self._FINDING):
            return False
        for finding in lines.matching(self._FINDING):
            self._add(f"{line}:{finding[1]}", finding[2], finding[3].rstrip())
        return True

    def _add(self, place: str, level: str, text: str) -> None:
        message, _, rule = text.rpartition("  ")
        if not (message and self._RULE.fullmatch(rule)):  # An error of syntax has no rule.
            message = text
            rule = ""
        message = f"{rule} {message}".strip()
        if level == "warning":
            message = f"warning: {message}"
        self.findings.add(Failure([message], place, rule=rule, is_warning=level == "warning"))
