"""Where one output's bytes are, and which of them could go."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass

from ..hosts.tool_lists import tool_list_sizes
from ..metrics.columns import encode
from ..metrics.json_schema import DEFINITION_KEYS, INPUT_KEYS, OUTPUT_KEYS, walk
from ..metrics.measurement import Measurement
from ..metrics.tokens import Tokenizer
from ..wording import around
from .fixes import LOSSLESS, PREFIXES
from .pieces import decode_exactly
from .schemas import Json, roots_of
from .tradeoffs import find_tradeoffs
from .waste import Cutter, Waste, find_waste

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
    #: The fixes that lose nothing.
    waste: list[Waste]
    #: What all of those save together.
    together: Waste
    #: What shared prefixes save on top of that.
    prefixes: Waste | None
    #: The savings that give something up.
    tradeoffs: list[Waste]
    #: Of a tool list, its bytes up front, once loaded and as sent.
    list_sizes: Mapping[str, int] | None
    #: Of a tool list, its bytes by kind of content.
    kinds: list[Share]


def break_down(measurement: Measurement, tokenizer: Tokenizer | None) -> Breakdown:
    """Return the parts and the waste of a measured output. With a tokenizer, a fix must also save tokens."""
    cutter = Cutter.of(measurement, tokenizer)
    fixed = cutter.cut(LOSSLESS)
    with_prefixes = cutter.cut([PREFIXES], fixed)
    prefixes = None
    if with_prefixes is not fixed:
        prefixes = cutter.saving(PREFIXES.kind, PREFIXES.phrase, fixed, with_prefixes)
    is_list = measurement.kind == "tools"
    return Breakdown(
        measurement,
        largest=_largest(measurement),
        waste=find_waste(cutter),
        together=cutter.saving("all", "All of these together", cutter.original, fixed),
        prefixes=prefixes,
        tradeoffs=find_tradeoffs(measurement, cutter),
        list_sizes=tool_list_sizes(measurement.text) if is_list else None,
        kinds=_kinds(measurement) if is_list else [],
    )


def _largest(measurement: Measurement) -> list[Share]:
    if len(measurement.shape) > 1 or measurement.kind == "tools":
        rows = heapq.nlargest(_MOST_PARTS, measurement.shape.items(), key=lambda row: row[1])
        return [Share(where, size) for where, size in rows]
    lines = "\n".join(part.content for part in measurement.parts).encode().split(b"\n")
    shares = []
    for number, line in heapq.nlargest(_MOST_PARTS, enumerate(lines, start=1), key=lambda row: len(row[1])):
        if line:
            shares.append(Share(f"line {number:,}: {around(line.decode().strip(), 0, 0, _EXCERPT)}", len(line)))
    return shares


def _kinds(measurement: Measurement) -> list[Share]:
    """Take each kind out of a tool list in turn, so that no byte counts twice and they add up to the whole."""
    tools = decode_exactly(measurement.text)
    inputs: list[Json] = []
    for tool in tools:
        inputs += roots_of(tool, INPUT_KEYS)
    sizes = {
        "output schemas": _take(tools, *OUTPUT_KEYS),
        "$defs": _take(inputs, *DEFINITION_KEYS),
        "tool descriptions": _take(tools, "description"),
        "annotations": _take(tools, "annotations"),
    }
    parameters = [schema for _, schema in walk(inputs)]
    sizes["parameter descriptions"] = _take(parameters, "description")
    sizes["enums"] = _take(parameters, "enum")
    sizes["names, types and the rest"] = measurement.bytes - sum(sizes.values())
    ranked = sorted(sizes.items(), key=lambda row: -row[1])
    return [Share(where, size) for where, size in ranked if size]


def _take(objects: list[Json], *keys: str) -> int:
    """Remove these keys from each object, and return their bytes, each with its comma."""
    size = 0
    for members in objects:
        for key in keys:
            if key in members:
                size += len(encode({key: members.pop(key)})) - 1
    return size
