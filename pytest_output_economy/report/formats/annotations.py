"""The review as GitHub's workflow commands, which mark the line of each recording test."""

from collections.abc import Iterable, Iterator
from itertools import islice
from posixpath import normpath

from ...wording import clip, count, escape_controls
from ..review import Group, Review, Tone
from .text import row_lines

# GitHub shows ten annotations of each level for a step, and cuts each at 4,096 characters.
_MOST = 10
_MOST_CHARACTERS = 2_000  # Half of that, since it counts a character such as an emoji twice.
_LEVELS: dict[Tone, str] = {"bad": "error", "warn": "notice"}


def render(review: Review, prefix: str) -> list[str]:
    """Return a command for each failure and each waiver. `prefix` is the project's folder within its repository."""
    commands = []
    for tone, level in _LEVELS.items():
        groups = [group for group in review.groups if group.tone == tone]
        problems = review.verdict.problems if tone == "bad" else ()
        total = len(problems) + sum(len(group.findings) for group in groups)
        shown = total
        if total > _MOST:
            shown = _MOST - 1  # The last one counts the rest.
        for message, properties in islice(_annotations(review, problems, groups, prefix), shown):
            commands.append(_command(level, message, properties))
        if total > shown:
            commands.append(_command(level, f"And {count(total - shown, 'more surface')}. See the summary.", {}))
    return commands


def _annotations(
    review: Review, problems: Iterable[str], groups: list[Group], prefix: str
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the message and the properties of each annotation."""
    for problem in problems:
        yield problem, {}
    for group in groups:
        for finding in group.findings:
            file = review.verdict.baseline
            line = 1
            if finding.record:
                file = finding.record.file or file
                line = finding.record.line or line
            title = clip(f"{group.title}: {finding.name}")
            message = "\n".join([*row_lines(review.row(group, finding)), group.advice]).rstrip()
            yield message, {"file": normpath(prefix + file), "line": str(line), "title": title}


def _command(level: str, message: str, properties: dict[str, str]) -> str:
    pairs = []
    for key, value in {"title": "output-economy", **properties}.items():
        escaped = _escaped(value).replace(":", "%3A").replace(",", "%2C")
        pairs.append(f"{key}={escaped}")
    return f"::{level} {','.join(pairs)}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return escape_controls(text)[:_MOST_CHARACTERS].replace("%", "%25").replace("\n", "%0A")
