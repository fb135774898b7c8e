"""The review as GitHub's workflow commands, which mark the line of each recording test."""

from collections.abc import Iterator
from itertools import islice
from posixpath import normpath

from ...wording import clip, count, escape_controls
from ..review import Review, Tone
from .text import row_lines

# GitHub shows ten annotations of each level for a step, and cuts each at 4,096 characters.
_MOST = 10
_MOST_CHARACTERS = 2_000  # Half of that, since it counts an astral character twice.
_LEVELS: dict[Tone, str] = {"bad": "error", "warn": "notice"}


def render(review: Review, prefix: str) -> list[str]:
    """Return a command for each failure and each waiver. `prefix` is the project's folder within its repository."""
    commands: list[str] = []
    for tone, level in _LEVELS.items():
        total = sum(len(group.findings) for group in review.groups if group.tone == tone)
        if tone == "bad":
            total += len(review.verdict.problems)
        shown = total if total <= _MOST else _MOST - 1
        commands += (_command(level, *each) for each in islice(_annotations(review, tone, prefix), shown))
        if total > shown:
            commands.append(_command(level, f"And {count(total - shown, 'more surface')}. See the summary.", {}))
    return commands


def _annotations(review: Review, tone: Tone, prefix: str) -> Iterator[tuple[str, dict[str, str]]]:
    if tone == "bad":
        yield from ((problem, {}) for problem in review.verdict.problems)
    for group in (group for group in review.groups if group.tone == tone):
        for finding in group.findings:
            record = finding.record
            file = record.file if record and record.file else review.verdict.baseline
            line = record and record.line
            properties = {"file": normpath(prefix + file), "line": str(line or 1)}
            properties["title"] = clip(f"{group.title}: {finding.name}")
            yield "\n".join([*row_lines(review.row(group, finding)), group.advice]).rstrip(), properties


def _command(level: str, message: str, properties: dict[str, str]) -> str:
    pairs = ({"title": "output-economy"} | properties).items()
    listed = ",".join(f"{key}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in pairs)
    return f"::{level} {listed}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return escape_controls(text)[:_MOST_CHARACTERS].replace("%", "%25").replace("\n", "%0A")
