"""unittest, and the runners that are built on it, such as Django's."""

import re
from dataclasses import replace

from ..lines import LogLines
from .reader import LogReader
from .tracebacks import Traceback

_ABOVE_A_TITLE = "=" * 70
_RULE = "-" * 70
_TITLE = re.compile(r"(?:ERROR|FAIL|UNEXPECTED SUCCESS): (\S+)(?: \(([\w.]+)\))?(?: (.*))?$")
_RAN = re.compile(r"(Ran \d+ tests?) in [\d.]+s$")
_OUTCOME = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \([\w=, ]+\))?$")
_PROGRESS = re.compile(r"[.EFsxu]+$")
_NAME = re.compile(r" *\w+ \([\w.]+\)(?: \.\.\. )?$")
_RESULT = re.compile(r".* \.\.\. (?:ok|FAIL|ERROR|skipped .*|expected failure|unexpected success)$")


class Unittest(LogReader):
    name = "unittest"
    signature = re.compile(r"\nRan \d+ tests? in [\d.]+s\n")

    def read(self, line: str, lines: LogLines) -> bool:
        following = lines.peek() or ""
        title = _TITLE.match(following)
        if line == _ABOVE_A_TITLE and title:
            self._read_failure(title, lines)
        elif ran := _RAN.match(line):
            total = ran[1]
            if lines.peek_match(_OUTCOME, 1):
                next(lines)
                total += f": {next(lines)}"
            self.findings.add_total(total)
        elif line == _RULE:
            return bool(_RAN.match(following))
        elif _NAME.match(line):  # With -v, a test that has a docstring or subtests takes two lines.
            return bool(_RESULT.match(following))
        else:
            return bool(_PROGRESS.match(line) or _RESULT.match(line))
        return True

    def _read_failure(self, title: re.Match[str], lines: LogLines) -> None:
        traceback = Traceback()
        next(lines)
        if title[0].startswith("UNEXPECTED"):
            traceback.add("unexpected success")
        elif lines.peek(1) == _RULE:
            next(lines)  # The first line of the test's docstring.
        while not _ends_a_test(lines):
            line = next(lines)
            if line != _RULE:
                traceback.add(line)
        failure = traceback.failure()
        module = re.sub(r"[/\\]", ".", failure.place.partition(".py:")[0])
        test = _test_id(*title.groups("")).removeprefix(f"{module}.")  # The place has said that much.
        self.findings.add(replace(failure, test=test))


def _ends_a_test(lines: LogLines) -> bool:
    if lines.peek() == _RULE:
        return bool(lines.peek_match(_RAN, 1))
    if lines.peek() == _ABOVE_A_TITLE:
        return bool(lines.peek_match(_TITLE, 1))
    return lines.peek() is None


def _test_id(method: str, owner: str, subtest: str) -> str:
    """Return the test's whole name. Before Python 3.11, `owner` does not end with the method."""
    name = owner
    if not f".{owner}".endswith(f".{method}"):
        name = f"{owner}.{method}".lstrip(".")
    if subtest:
        name += f"[{subtest}]"
    return name
