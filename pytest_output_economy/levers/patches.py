"""Patch economy: find a whole-file write that an edit would have done."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from .digests import utf8

SMALL_WRITE = 2_048
SMALL_CHANGE = 0.3
# difflib is quadratic, so a larger stretch with no line to anchor on is halved first.
_LARGEST_GAP = 10_000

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
    """Judge a write by the lines of its unified diff, without headers, where the old file is not known."""
    runs = (list(run) for differs, run in groupby(patch, key=lambda line: line[:1] in ("-", "+")) if differs)
    return _judge(after, ((_marked(run, "-"), _marked(run, "+")) for run in runs))


def _judge(after: str, differences: Iterable[tuple[Lines, Lines]]) -> Rewrite | None:
    written = _size([after])
    changed = quoted = 0
    for old, new in differences:
        removed, added = _size(old) + len(old), _size(new) + len(new)
        changed += max(removed, added)
        quoted += removed + added
        if changed >= written * SMALL_CHANGE:
            return None
    return Rewrite(written, changed, written - quoted) if written > SMALL_WRITE else None


def _differences(old: Lines, new: Lines) -> Iterator[tuple[Lines, Lines]]:
    """Yield each run of old lines with the new lines that replace it: a patience diff, in n log n time."""
    anchors = [(-1, -1), *_anchors(old, new), (len(old), len(new))]
    for (old_start, new_start), (old_end, new_end) in pairwise(anchors):
        if old_end - old_start > 1 or new_end - new_start > 1:
            yield from _within_gap(old[old_start + 1 : old_end], new[new_start + 1 : new_end])


def _anchors(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """Return the longest run, in the order of both files, of the lines that each has exactly once."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(old) if in_old[line] == 1 and in_new.get(line) == 1}
    tops: list[int] = []
    previous: dict[int, int] = {}
    partner: dict[int, int] = {}
    for index, line in enumerate(new):
        if (place := places.get(line)) is not None:
            pile = bisect_left(tops, place)
            previous[place], partner[place] = tops[pile - 1] if pile else -1, index
            tops[pile : pile + 1] = [place]
    run = []
    place = tops[-1] if tops else -1
    while place >= 0:
        run.append((place, partner[place]))
        place = previous[place]
    return run[::-1]


def _within_gap(old: Lines, new: Lines) -> Iterator[tuple[Lines, Lines]]:
    if old == new:
        return
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if set(old).isdisjoint(new):
        yield old, new
    elif len(old) * len(new) > _LARGEST_GAP:
        yield from _within_gap(old[: len(old) // 2], new[: len(new) // 2])
        yield from _within_gap(old[len(old) // 2 :], new[len(new) // 2 :])
    else:
        yield from _matched(old, new)


def _matched(old: Lines, new: Lines) -> Iterator[tuple[Lines, Lines]]:
    from difflib import SequenceMatcher

    for action, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if action != "equal":
            yield old[old_start:old_end], new[new_start:new_end]


def _shared_start(old: Lines, new: Lines) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(old), len(new)))


def _lines(text: str) -> list[str]:
    return text.removeprefix("\ufeff").splitlines()


def _marked(lines: Lines, mark: str) -> list[str]:
    return [line[1:] for line in lines if line[0] == mark]


def _size(lines: Lines) -> int:
    return len(utf8("".join(lines)))
