"""Lay out where the bytes are: a box for each surface, divided by JSON path or by tool."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

from ...gate.baseline import Entries
from ...gate.entry import own_bytes

_MOST_SURFACES = 60
_MOST_PARTS = 24
#: Width over height, on a wide screen. Labels are wide, so boxes are cut as if the map were narrower than it is.
_ASPECT = 1.3


class Box(NamedTuple):
    """Percentages of the parent's width and height."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Tile:
    """`is_rest` marks the one tile that stands for all the smaller ones."""

    label: str
    bytes: int
    box: Box
    is_rest: bool
    parts: Sequence["Tile"] = ()


def treemap(entries: Entries) -> list[Tile]:
    sizes = {name: own_bytes(entry) for name, entry in entries.items()}
    tiles = []
    for tile in _tiles(sizes, sum(sizes.values()), _MOST_SURFACES, _ASPECT):
        shape = {} if tile.is_rest else entries[tile.label].get("shape", {})
        aspect = _ASPECT * tile.box.width / tile.box.height
        parts = _tiles(shape, tile.bytes, _MOST_PARTS, aspect) if shape else []
        tiles.append(Tile(tile.label, tile.bytes, tile.box, tile.is_rest, parts))
    return tiles


def _tiles(sizes: Mapping[str, int], total: int, most: int, aspect: float) -> list[Tile]:
    largest = [(name, size) for name, size in nlargest(most, sizes.items(), key=lambda item: item[1]) if size > 0]
    rest = total - sum(size for _, size in largest)
    label = f"{len(sizes) - most:,} more" if len(sizes) > most else "the rest"
    items = [*largest, (label, rest)] if rest > 0 else largest
    boxes = _divide([size for _, size in items], Box(0, 0, 100, 100), aspect)
    return [Tile(*items[index], box, is_rest=index == len(largest)) for index, box in enumerate(boxes)]


def _divide(sizes: Sequence[int], box: Box, aspect: float) -> Iterator[Box]:
    """Cut the box across its longer side, where that best halves the bytes, and so on for each half."""
    if len(sizes) <= 1:
        yield from [box] * len(sizes)
        return
    *sums, total = accumulate(sizes)
    cut = min(range(len(sums)), key=lambda index: abs(2 * sums[index] - total))
    share = sums[cut] / total
    if box.width * aspect >= box.height:
        first = box._replace(width=box.width * share)
        second = box._replace(left=box.left + first.width, width=box.width - first.width)
    else:
        first = box._replace(height=box.height * share)
        second = box._replace(top=box.top + first.height, height=box.height - first.height)
    yield from _divide(sizes[: cut + 1], first, aspect)
    yield from _divide(sizes[cut + 1 :], second, aspect)
