"""A call as it was heard or read. Its result stays in memory, and is never written."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...metrics.sample import Sample


@dataclass(frozen=True)
class RecordedCall:
    """A call could draw on the result of another only if that one `finished` before it `started`."""

    #: The tool's name; empty for a command.
    tool: str
    #: A tool's arguments, or the words of a command.
    arguments: Any
    result: Sample
    started: int
    finished: int
    #: The folder that a command ran in, if the transcript says.
    cwd: str = ""


@dataclass
class Recording:
    """The calls of one session."""

    calls: list[RecordedCall] = field(default_factory=list)
    #: The server's tools as it listed them, by name.
    tools: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    #: How many calls cannot be replayed, by the reason.
    left_out: dict[str, int] = field(default_factory=dict)

    def is_read_only(self, call: RecordedCall) -> bool:
        annotations = self.tools.get(call.tool, {}).get("annotations")
        return isinstance(annotations, dict) and annotations.get("readOnlyHint") is True

    def leave_out(self, reason: str) -> None:
        self.left_out[reason] = self.left_out.get(reason, 0) + 1


#: The keys and indices that lead to a value in JSON.
Place = tuple[str | int, ...]


def scalars(value: Any, place: Place = ()) -> Iterator[tuple[Place, str | int | float]]:
    """Yield each string and number in a JSON value, after its place."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from scalars(item, (*place, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from scalars(item, (*place, index))
    elif value is not None and not isinstance(value, bool):
        yield place, value


def key_of(place: Place) -> str:
    """Return the name of the member that holds a value, or holds the list that it is in."""
    for step in reversed(place):
        if isinstance(step, str):
            return step
    return ""


def flag_before(words: Sequence[str], index: int) -> str:
    """Return the flag whose value is the word at `index` of a command, or nothing."""
    before = words[index - 1] if index else ""
    return before if before.startswith("-") and "=" not in before else ""


def snake_case(name: str) -> str:
    """Return `issue_id` for `issueId`, `--issue-id` or `Issue ID:`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return "_".join(words).lower()
