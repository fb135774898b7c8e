"""Lay out where the bytes are: a box for each surface, divided by JSON path or by tool."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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
    """Return a tile for each of the largest `entries`, divided by its shape, and one tile for the rest."""
    sizes = {name: own_bytes(entry) for name, entry in entries.items()}
    tiles = []
    for tile in _tiles(sizes, sum(sizes.values()), _MOST_SURFACES, _ASPECT):
        parts = []
        if not tile.is_rest and entries[tile.label].get("shape"):
            aspect = _ASPECT * tile.box.width / tile.box.height
            parts = _tiles(entries[tile.label]["shape"], tile.bytes, _MOST_PARTS, aspect)
        tiles.append(replace(tile, parts=parts))
    return tiles


def _tiles(sizes: Mapping[str, int], total: int, most: int, aspect: float) -> list[Tile]:
    labels = []
    tile_sizes = []
    for name, size in nlargest(most, sizes.items(), key=lambda item: item[1]):
        if size > 0:
            labels.append(name)
            tile_sizes.append(size)
    rest_index = len(labels)
    rest = total - sum(tile_sizes)
    if rest > 0:
        labels.append(f"{len(sizes) - most:,} more" if len(sizes) > most else "the rest")
        tile_sizes.append(rest)
    tiles = []
    for index, box in enumerate(_divide(tile_sizes, Box(0, 0, 100, 100), aspect)):
        tiles.append(Tile(labels[index], tile_sizes[index], box, is_rest=index == rest_index))
    return tiles


def _divide(sizes: Sequence[int], box: Box, aspect: float) -> Iterator[Box]:
    """Cut the box across its longer side, where that best halves the bytes, and so on for each half."""
    if not sizes:
        return
    if len(sizes) == 1:
        yield box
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
