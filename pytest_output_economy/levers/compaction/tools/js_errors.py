"""Read an error as JavaScript's test runners print it: the message, a diff, the source, and the stack."""

import re
from collections.abc import Iterable

from ..failures import Failure
from ..lines import CUT, indent_of
from ..messages import Digest, digest, without_unchanged
from .reader import Stack, origin_if_elsewhere

FRAME = re.compile(r"\s*(?:at (?:async )?(?:.*? \()?|❯ (?:\S+ )?)(\S.*?):(\d+):\d+\)?(?: \{)?$")  # noqa: RUF001
_SOURCE = re.compile(r"\s*(?:>? *\d+ ?\||\| *\^?$|at .*(?:<anonymous>|native|index \d+)\)?(?: \{)?$)")
# The runners disagree on which side is +, so a diff keeps its legend.
_LEGEND = re.compile(
    r"\s*([-+] (?:Expected|Received|Snapshot))(?: +[-+] \d+)?:?$|\s*(\+ (?:actual - expected|expected - actual))"
)
_COMMENT = re.compile(r" // (?:Object\.is|deep) equality$")
_ERROR_CODE = " [ERR_ASSERTION]"


def read_error(rows: Iterable[str]) -> Failure:
    """Return the failure that these lines describe. Its stack lists the innermost frame first."""
    text = Digest(first=1_000, last=100)
    stack = Stack()
    is_restating = False
    for row in rows:
        frame = FRAME.match(row)
        if frame:
            stack.add(frame[1], frame[2])
        elif row == "    Details:":  # What came before is jest's general advice on files that cannot be parsed.
            text = Digest(first=1_000, last=100)
        elif row.strip() == "generatedMessage: true,":  # Node goes on to list the values that its message gave.
            is_restating = True
        elif not (is_restating or _SOURCE.match(row)):
            text.add(_COMMENT.sub("", row).replace(_ERROR_CODE, ""))
    return Failure(digest(_shortened(text.lines())), stack.last, origin=origin_if_elsewhere(stack.first, stack.last))


def _shortened(lines: list[str]) -> list[str]:
    message: list[str] = []
    legends: list[str] = []
    diff: list[str] = []
    margin = 0
    for line in lines:
        legend = _LEGEND.match(line)
        if legend and legend[2] and diff:  # After Node's diff, mocha prints the same one with its signs reversed.
            break
        if legend and not diff:
            legends.append(legend[1] or legend[2])
            margin = indent_of(line)
        elif not legends:
            message.append(line)
        elif line == CUT:
            diff.append(CUT)
        elif line == "--":  # mocha's mark between two parts of a diff.
            diff.append("...")
        else:
            diff.append(line[min(margin, indent_of(line)) :])
    # The runners indent a message's first line and its later ones differently.
    return [*digest(message[:1]), *digest(message[1:]), " ".join(legends), *without_unchanged(diff)]
