"""The few lines of a failed program's output that say why it failed.

Python ends with the cause. Node, Java, Go and Rust start with it, and a long stack follows. Logs may surround either.
"""

import re

from ..secrets import mask

#: How much is read at each end of the output.
SEARCHED_BYTES = 256 * 1024

_FIRST_LINES = 3
_LAST_LINES = 8
_CAUSES_AT_EACH_END = 3
_LINE_LENGTH = 400
_STACK_FRAME = re.compile(r"\s+(at |from \S+:\d|\d+: )")
# A line that is worded as a runtime words a crash. Failing that, any line with an alarming word.
_CRASH = re.compile(
    r"\s*(\[cause\]: )?[\w.$]*(Error|Exception)( \[\w+\])?:|Caused by|Exception in thread|Unhandled exception"
    r"|panic:|fatal( error)?:|FATAL|error(\[\w+\])?:|thread .{1,200} panicked"
)
_ALARM = re.compile(r"err(or|!)|exception|fatal|panic|fail|cannot|could not|not found|denied|missing", re.IGNORECASE)


def tail(stream: str, data: bytes | bytearray) -> str:
    """Return an excerpt of `data` to follow a message, or nothing if it is empty. `stream` names it, as "stderr"."""
    if len(data) > 2 * SEARCHED_BYTES:
        data = data[:SEARCHED_BYTES] + b"\n" + data[-SEARCHED_BYTES:]
    text = mask(data.decode(errors="replace"))  # Before any cut, since part of a secret is not known for one.
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    if not lines:
        return ""
    shown = []
    previous = -1
    for number in sorted(_telling_lines(lines)):
        if number > previous + 1:
            shown.append("...")
        shown.append(_shorten(lines[number]))
        previous = number
    return "\n  ".join([f"\nIts {stream} ends:", *shown])


def _telling_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines to show: both ends, the causes, and what leads into the last stack."""
    numbers = range(len(lines))
    if len(lines) <= 2 * _LAST_LINES:
        return set(numbers)
    prose = [number for number in numbers if not _STACK_FRAME.match(lines[number])]
    chosen = {*numbers[:_FIRST_LINES], *prose[-_LAST_LINES:], numbers[-1]}
    causes = [number for number in prose if _CRASH.match(lines[number])]
    if not causes:
        causes = [number for number in prose if _ALARM.search(lines[number])]
    for number in causes[:_CAUSES_AT_EACH_END] + causes[-_CAUSES_AT_EACH_END:]:
        chosen.update(numbers[number : number + 2])  # The next line has the rest of the message, or the place.
    above_stacks = [number for number in prose if number + 1 < len(lines) and _STACK_FRAME.match(lines[number + 1])]
    return chosen.union(above_stacks[-1:])


def _shorten(line: str) -> str:
    if len(line) <= _LINE_LENGTH:
        return line
    half = _LINE_LENGTH // 2
    return f"{line[:half]}...{line[-half:]}"
