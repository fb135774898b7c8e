"""Loop breaker: find calls that repeat with nothing gained."""

import json
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from .digests import digest

REPEATS = 3
LONGEST_CYCLE = 4

# What differs between two runs of one command that end the same way.
_STAMPS = (
    re.compile(r"(?: in |[Tt]ook | after |\(|\t|\\t)\d[\d.]*+(?:m[\d.]++)? ?(?:ms|s|secs?|seconds)\b(?: \([\d:]+\))?"),
    re.compile(r'(?:uration|lapsed|Time:|time[:=]|Start at)\w{0,12}[\\":= ]*+\d[\d.:]*+ ?(?:m?s\b)?'),
    re.compile(r" at 0x[0-9a-fA-F]+|\.\.\.[\w ]{0,6}[0-9a-f]{6}>|pytest-\d+[/\\]|Chunk ID: \w+"),
    # The last line of `output-economy run`, and the same in its JSON.
    re.compile(r"\[[\w ;,]{1,50} bytes cut: "),
    re.compile(r"runs[/\\]+\d+\.log(?:[\\\",\sn]+log_bytes[\\\": ]+\d+)?"),
)


class Loop(NamedTuple):
    """`period` calls, from the index `start`, that ran `repeats` times in a row."""

    start: int
    period: int
    repeats: int

    @property
    def end(self) -> int:
        return self.start + self.period * self.repeats


def call_signature(tool: str, arguments: object) -> str:
    """Return a digest that is equal for the same call."""
    if isinstance(arguments, Mapping) and "command" in arguments:
        # A command's description is a caption for the user, which the model rewords freely.
        arguments = {key: value for key, value in arguments.items() if key != "description"}
    return digest(_canonical([tool, arguments]))


def result_signature(result: object) -> str:
    """Return a digest that is equal for the same result, apart from durations, addresses in memory and log numbers."""
    text = result if isinstance(result, str) else _canonical(result)
    for stamp in _STAMPS:
        text = stamp.sub("", text)
    return digest(text)


def signature(tool: str, arguments: object, result: object) -> tuple[str, str]:
    """Return a value that is equal for the same call with the same result."""
    return call_signature(tool, arguments), result_signature(result)


def find_loops(signatures: Sequence[Hashable]) -> list[Loop]:
    """Return the loops among one thread's calls, in order. No call is in two."""
    loops = []
    position = 0
    while position < len(signatures):
        loop = _loop_from(signatures, position)
        if loop:
            loops.append(loop)
            position = loop.end
        else:
            position += 1
    return loops


def current_loop(signatures: Sequence[Hashable]) -> Loop | None:
    """Return the loop that the latest call is part of, if there is one."""
    loop = _loop_from(signatures[::-1], 0)
    if loop is None:
        return None
    return loop._replace(start=len(signatures) - loop.end)


def _loop_from(signatures: Sequence[Hashable], start: int) -> Loop | None:
    for period in range(1, LONGEST_CYCLE + 1):
        end = start + period
        while end < len(signatures) and signatures[end] == signatures[end - period]:
            end += 1
        if end - start >= period * REPEATS:
            return Loop(start, period, (end - start) // period)
    return None


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=repr)
