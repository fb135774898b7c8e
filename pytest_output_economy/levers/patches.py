"""Patch economy: find a whole-file write that an edit would have done."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..diffs import changed_runs
from .digests import utf8

SMALL_WRITE = 2_048
SMALL_CHANGE = 0.3

Lines = Sequence[str]


class Rewrite(NamedTuple):
    """In bytes. `wasted` is what was written beyond the old and new lines, which an edit would have had to quote."""

    written: int
    changed: int
    wasted: int


def wasteful_rewrite(before: str, after: str) -> Rewrite | None:
    """Judge the writing of `after` over a file that held `before`. Line endings are no change."""
    if _size([after]) <= SMALL_WRITE:
        return None
    return _judge(after, _differences(_lines(before), _lines(after)))


def wasteful_patch(after: str, patch: Iterable[str]) -> Rewrite | None:
    """Judge the writing of `after` where the old file is not known. `patch` is its unified diff, without headers."""
    differences = []
    for is_change, run in groupby(patch, key=lambda line: line.startswith(("-", "+"))):
        if is_change:
            lines = list(run)
            differences.append((_marked(lines, "-"), _marked(lines, "+")))
    return _judge(after, differences)


def _judge(after: str, differences: Iterable[tuple[Lines, Lines]]) -> Rewrite | None:
    written = _size([after])
    changed = quoted = 0
    for old, new in differences:
        # Each line also had a line end.
        removed = _size(old) + len(old)
        added = _size(new) + len(new)
        changed += max(removed, added)
        quoted += removed + added
        if changed >= written * SMALL_CHANGE:
            return None
    if written <= SMALL_WRITE:
        return None
    return Rewrite(written, changed, written - quoted)


def _differences(old: Lines, new: Lines) -> Iterator[tuple[Lines, Lines]]:
    for gone, come in changed_runs(old, new):
        yield old[gone.start : gone.stop], new[come.start : come.stop]


def _lines(text: str) -> list[str]:
    return text.removeprefix("\ufeff").splitlines()


def _marked(lines: Lines, mark: str) -> list[str]:
    return [line[1:] for line in lines if line[0] == mark]


def _size(lines: Lines) -> int:
    return len(utf8("".join(lines)))
