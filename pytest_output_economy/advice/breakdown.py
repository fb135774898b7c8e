"""Where one output's bytes are, and which of them could go."""

import heapq
from dataclasses import dataclass

from ..hosts.tool_lists import tool_list_sizes
from ..metrics.measurement import Measurement
from .waste import Waste, find_waste, joint_saving

_MOST_PARTS = 8
_EXCERPT = 60


@dataclass(frozen=True, slots=True)
class Share:
    where: str
    bytes: int


@dataclass(frozen=True, slots=True)
class Breakdown:
    measurement: Measurement
    #: The largest paths, tools or blocks; for plain text, the longest lines.
    largest: list[Share]
    waste: list[Waste]
    #: What all the fixes save together.
    saving: int
    #: Of a tool list, the bytes that every host shows.
    shown_bytes: int | None


def break_down(measurement: Measurement) -> Breakdown:
    waste = find_waste(measurement)
    return Breakdown(
        measurement,
        _largest(measurement),
        waste,
        joint_saving(measurement) if len(waste) > 1 else sum(each.bytes for each in waste),
        tool_list_sizes(measurement.text)["loaded"] if measurement.kind == "tools" else None,
    )


def _largest(measurement: Measurement) -> list[Share]:
    if len(measurement.shape) > 1 or measurement.kind == "tools":
        rows = heapq.nlargest(_MOST_PARTS, measurement.shape.items(), key=lambda row: row[1])
        return [Share(where, size) for where, size in rows]
    lines = "\n".join(part.content for part in measurement.parts).encode().split(b"\n")
    longest = heapq.nlargest(_MOST_PARTS, enumerate(lines, start=1), key=lambda row: len(row[1]))
    return [
        Share(f"line {number:,}: {line.decode().strip()[:_EXCERPT]}", len(line)) for number, line in longest if line
    ]
