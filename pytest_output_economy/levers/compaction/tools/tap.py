"""The Test Anything Protocol, as tape, `node --test`, node-tap and bats print it."""

import re
from dataclasses import replace

from ..failures import Failure, Findings
from ..lines import LogLines, indent_of
from ..messages import digest
from .js_errors import read_error
from .reader import LogReader

_RESULT = re.compile(r" *(not )?ok(?: \d+(?: -)?(?: (.*))?| - (.*))$")
_DIRECTIVE = re.compile(r"(?<!\\)# (?:TODO|SKIP)\b", re.IGNORECASE)
_TIME = re.compile(r" # time=\S+$")
_SUBTEST = re.compile(r" *# Subtest: (.*)")
_TOTALS = re.compile(r"# (tests|suites|pass|fail|cancelled|skip|skipped|todo|duration_ms) +[\d.]+$")
_PLAN = re.compile(r"1\.\.\d+$")
_FRAMING = re.compile(r"TAP version \d+$| +1\.\.\d+$|# ok$")
_KEY = re.compile(r"(\w+):(?: +(.*))?$")
# Fields that say nothing of what went wrong.
_UNINFORMATIVE = re.compile(
    r"(?:duration_ms|failureType|type|source):|signal: ~|code: 'ERR_(?:ASSERTION|TEST_FAILURE)'"
    r"|operator: '?(?:(?:deep)?(?:[sS]trict|Loose)?[eE]qual|==|fail)'?$"
)

Fields = dict[str, list[str]]


class Tap(LogReader):
    name = "tap"
    signature = re.compile(r"\n(?:TAP version \d+|1\.\.\d+)\n")

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._title = ""
        #: The subtests that are running, by their indent.
        self._subtests: dict[int, str] = {}

    def read(self, line: str, lines: LogLines) -> bool:
        if result := _RESULT.match(line):
            self._read_result(result, lines)
        elif subtest := _SUBTEST.match(line):
            self._subtests[indent_of(line)] = subtest[1]
        elif totals := _TOTALS.match(line):
            if totals[1] not in ("suites", "duration_ms") and not line.endswith(" 0"):
                self.findings.add_total(line[1:])
        elif _PLAN.match(line):
            # Some runners print no totals but the plan.
            if not lines.peek_match(_TOTALS):
                self.findings.add_total(line)
        elif line.startswith("# ") and lines.peek_match(_RESULT) and not self._subtests:
            self._title = line[2:]
        else:
            return bool(_FRAMING.match(line))
        return True

    def _read_result(self, result: re.Match[str], lines: LogLines) -> None:
        indent = indent_of(result[0])
        self._subtests = {depth: name for depth, name in self._subtests.items() if depth < indent}
        description = _TIME.sub("", result[2] or result[3] or "")
        fields = _read_fields(lines)
        if not result[1] or _DIRECTIVE.search(description) or fields.get("failureType") == ["'subtestsFailed'"]:
            return
        if fields:
            failure = _failure(fields, description)
        else:
            comments = lines.until(lambda row: not _is_diagnostic(row))
            failure = Failure(digest(comment.strip()[1:] for comment in comments))
        names = [self._title, *self._subtests.values(), description]
        self.findings.add(replace(failure, test=" > ".join(filter(None, names))))


def _is_diagnostic(line: str) -> bool:
    return line.lstrip().startswith("#") and not (_SUBTEST.match(line) or _TOTALS.match(line))


def _read_fields(lines: LogLines) -> Fields:
    """Take the YAML block that follows a result, and return the lines of each field. Few runners write valid YAML."""
    opening = lines.peek() or ""
    if opening.strip() != "---":
        return {}
    margin = indent_of(next(lines))
    closing = opening.replace("-", ".")
    rows = lines.until(lambda row: row == closing or (row.strip() and indent_of(row) < margin))
    fields: Fields = {}
    value: list[str] = []
    for row in digest(rows, first=1_000, last=100):
        key = _KEY.match(row)
        if key:
            value = fields[key[1]] = []
            if key[2] and key[2] not in ("|", "|-", ">", ">-"):
                value.append(key[2])
        else:
            value.append(row.removeprefix("  "))
    if (lines.peek() or "").strip() == "...":
        next(lines)
    return fields


def _failure(fields: Fields, description: str) -> Failure:
    error = fields.pop("error", [])
    if len(error) == 1:
        error = [_unquoted(error[0])]
    if error and "name" in fields:
        error[0] = f"{_unquoted(''.join(fields.pop('name')))}: {error[0]}"
    if error and "Expected values to be" in error[0]:  # Node's own message gives both values.
        fields.pop("expected", None)
        fields.pop("actual", None)

    stack = read_error(_as_frame(row, description) for row in fields.pop("stack", []))
    location = fields.pop("location", None) or fields.pop("at", [])
    place = read_error(_as_frame(_unquoted(row), description) for row in location[:1]).place

    lines = [*read_error(error).lines, *stack.lines]
    for key, value in fields.items():
        lines += _field_lines(key, value)
    return replace(stack, lines=digest(lines), place=stack.place or place)


def _as_frame(row: str, description: str) -> str:
    """Node leaves the `at` out of its frames, and tape starts a stack by repeating the description."""
    if row == f"Error: {description}":
        return ""
    if row.lstrip().startswith("at ") or not re.search(r"(?::\d+:\d+|<anonymous>|index \d+)\)?$", row):
        return row
    return f"at {row}"


def _field_lines(key: str, value: list[str]) -> list[str]:
    if _UNINFORMATIVE.match(f"{key}: {''.join(value[:1])}"):
        return []
    if len(value) == 1:
        return [f"{key}: {value[0]}"]
    return [f"{key}:", *(f" {row}" for row in value)]


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`":
        return text[1:-1]
    return text
