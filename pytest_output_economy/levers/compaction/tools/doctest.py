"""doctest, run by itself."""

import re
from dataclasses import replace

from ..lines import LogLines
from .reader import LogReader
from .tracebacks import Traceback

_RULE = "*" * 70
_TITLE = re.compile(r'File "(.+)", line (\d+), in \S+$')
_TALLY = re.compile(r"\d+ items? had failures:$")
_ITEM = re.compile(r" +\d+ of +\d+ in ")
_TOTALS = re.compile(r"\*\*\*Test Failed\*\*\* (\d+ failures?.*)\.$")


class Doctest(LogReader):
    name = "doctest"
    signature = re.compile(r"\n\*\*\*Test Failed\*\*\* \d")

    def read(self, line: str, lines: LogLines) -> bool:
        title = lines.peek_match(_TITLE)
        totals = _TOTALS.match(line)
        if line == _RULE and title:
            next(lines)
            self._read_failure(f"{title[1]}:{title[2]}", lines)
        elif line == _RULE and lines.peek_match(_TALLY):
            next(lines)
            lines.skip(_ITEM)
        elif totals:
            self.findings.add_total(totals[1])
        else:
            return False
        return True

    def _read_failure(self, place: str, lines: LogLines) -> None:
        """The example's source is at its place, so only what came of it is kept."""
        if lines.peek() == "Failed example:":
            next(lines)
            lines.skip(re.compile("    "))
        traceback = Traceback()
        margin = ""
        for line in lines.until(lambda row: row == _RULE):
            if line.strip().startswith("Traceback (most"):
                margin = "    "
            if line != "Exception raised:":
                traceback.add(line.removeprefix(margin))
        failure = traceback.failure()
        self.findings.add(replace(failure, place=place, origin=failure.origin or failure.place))
