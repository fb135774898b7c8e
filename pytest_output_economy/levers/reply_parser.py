"""Read a worker's reply, in Markdown or as JSON, as findings and the prose between them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..markdown import lines_of, unbreakable_runs, with_lf
from ..metrics.facts import COLOUR
from .findings import SEVERITIES, finding_line, read_findings
from .sections import Section, split_sections

# Other scales' names for the findings that are never cut.
_URGENT_NAMES = {
    "p0": "critical",
    "sev0": "critical",
    "blocker": "critical",
    "p1": "high",
    "sev1": "high",
    "major": "high",
}
_SEVERITY = f"({'|'.join([*SEVERITIES, *_URGENT_NAMES])})"
_MENTION = re.compile(_SEVERITY, re.IGNORECASE)
_BULLET = re.compile(r"(?:[-+*]|\d+[.)]) ")
_LEAD = r"^[\W\d_]*?(?:[A-Z]+-?\d+\W+?)?"
_LABELS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_LEAD}(?:\[|\(|\*\*){_SEVERITY}[\]):*,]",  # [low], (low), **Low**
        rf"{_LEAD}{_SEVERITY}(?: severity)?(?::|\s[-\u2013\u2014]\s)",  # low: ..., Low - ...
        rf"\bseverity\W{{1,6}}{_SEVERITY}\b",
        rf"\[{_SEVERITY}\]\s*$",
        rf"^\|(?:[^|]*\|)*?[\s*]*{_SEVERITY}[\s*]*\|",  # a table's cell
    )
]
_TALLY = re.compile(rf"(?:\W*+{_SEVERITY}\W++(?:\d++|none))+\W*", re.IGNORECASE)
_HEADING = re.compile(rf"\W*{_SEVERITY}(?:[- ](?:severity|priority|risk|findings?|issues?))*[\W\d]*", re.IGNORECASE)
_LABEL_WIDTH = 200


@dataclass
class Passage:
    """Lines that stay or go together. Prose under a heading such as `High` has a severity, but is no finding."""

    severity: str | None = None
    is_finding: bool = False
    lines: list[str] = field(default_factory=list)
    #: The title of the section that holds it.
    title: str = ""

    @property
    def text(self) -> str:
        return "".join(self.lines)


def report_in(reply: str) -> Any:
    """Return the reply as JSON if it is a report of findings, and otherwise None."""
    with suppress(ValueError, RecursionError):
        document = json.loads(reply)
        if isinstance(document, dict) and "findings" in document:
            return document
        if isinstance(document, list) and any(isinstance(item, dict) and "severity" in item for item in document):
            return {"findings": document}
    return None


def split_reply(reply: str) -> list[Passage]:
    """Return the passages of a reply, in order. Raise InputError for JSON findings that are not valid."""
    report = report_in(reply)
    if report is not None:
        return _report_passages(report)
    passages: list[Passage] = []
    for section in split_sections(with_lf(reply)):
        for passage in _section_passages(section):
            passage.title = section.title
            passages.append(passage)
    return passages


def _report_passages(report: Any) -> list[Passage]:
    findings = read_findings(report, "the reply")
    passages = [Passage(lines=[line]) for line in lines_of(report.get("summary", ""))]
    for finding in findings:
        passages.append(Passage(finding["severity"], True, [finding_line(finding)]))
    return passages


def _fenced_report(fenced: list[str]) -> list[Passage]:
    """Return the passages of a report in a code block. Any other block, which may quote a tool's JSON, has none."""
    if len(fenced) > 2:
        with suppress(InputError):
            report = report_in("".join(fenced[1:-1]))
            if report:
                return _report_passages(report)
    return []


def _section_passages(section: Section) -> Iterator[Passage]:
    group = _heading_severity(section.title)
    label = _label_severity(section.title)
    inherited = None
    for parent in section.parents:
        inherited = _heading_severity(parent.title) or _label_severity(parent.title) or inherited
    if not group and label:
        yield Passage(label, True, section.lines)
    elif not group and inherited:
        # Just under a heading such as `High`, it is a finding. Any deeper, it is a part of one.
        is_finding = _heading_severity(section.parents[-1].title) is not None
        yield Passage(inherited, is_finding, section.lines)
    else:
        if section.heading:
            yield Passage(group, lines=section.heading)
        yield from _body_passages(section.body, group)


def _body_passages(lines: list[str], group: str | None) -> list[Passage]:
    """`group` is the severity that the section's heading names. A caption such as `Low:` changes it."""
    passages: list[Passage] = []
    for block in unbreakable_runs(lines):
        reported = _fenced_report(lines[block.start : block.stop])
        if reported:
            passages += reported
            continue
        line = lines[block.start]
        caption = None
        if not _BULLET.match(line) and line.rstrip().endswith((":", "**")):
            caption = _heading_severity(line)
        label = _label_severity(line)
        if caption:
            group = caption
            passages.append(Passage(group))
        elif label or (group and _BULLET.match(line)):
            passages.append(Passage(label or group, True))
        elif not (passages and passages[-1].is_finding and _continues(passages[-1], line, is_fenced=len(block) > 1)):
            passages.append(Passage(group))
        passages[-1].lines += lines[block.start : block.stop]
    return passages


def _continues(finding: Passage, line: str, is_fenced: bool) -> bool:
    """A finding runs to the end of its paragraph, and takes in the code and the indented lines below it."""
    in_paragraph = bool(finding.lines[-1].strip()) and not _BULLET.match(line) and not line.startswith("|")
    return is_fenced or line[0].isspace() or in_paragraph


def _label_severity(line: str) -> str | None:
    """Return the severity that a line is labelled with, as in `[low] ...`."""
    line = COLOUR.sub("", line[:_LABEL_WIDTH])
    if not _MENTION.search(line) or _TALLY.fullmatch(line):
        return None
    for pattern in _LABELS:
        match = pattern.search(line)
        if match:
            return _severity(match[1])
    return None


def _heading_severity(title: str) -> str | None:
    """Return the severity of a title that only names one, such as `High findings`."""
    match = _HEADING.fullmatch(title[:_LABEL_WIDTH])
    if not match:
        return None
    return _severity(match[1])


def _severity(name: str) -> str:
    return _URGENT_NAMES.get(name.lower(), name.lower())
