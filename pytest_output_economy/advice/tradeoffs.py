"""Savings that give something up. They are shown apart, and never made."""

import re
from collections import Counter
from functools import partial
from typing import Any

from ..metrics.document import RECOVERY_KEYS, REF_KEYS
from ..metrics.json_schema import INPUT_KEYS, walk
from ..metrics.measurement import Measurement
from ..wording import clip, count
from .fixes import WasteFix
from .pieces import Cost, decode_exactly, for_text, for_values
from .result_waste import without_copy
from .schemas import Json, roots_of
from .text_waste import without_base64
from .tool_waste import for_tools
from .waste import Cutter, Waste

_MOST_FIELDS = 3
# The last name of a row of a shape, such as `$.rows[*].title (string)`.
_FIELD = re.compile(r"\.([A-Za-z_]\w*)(?:\[\*\])* \((?:string|number|boolean)\)$")
_SENTENCE_END = re.compile(r"(?<=[.!?]\s)|(?<=\n)")
_SHORTEST_SENTENCE = 40
_FEWEST_TOOLS = 3

_BASE64 = for_text(text=without_base64, json=without_base64, tools=without_base64)


def find_tradeoffs(measurement: Measurement, cutter: Cutter) -> list[Waste]:
    """Return what else could go from a measured output, the largest saving first. `cutter` is that output's."""
    fixes = [
        WasteFix("copy", "Drop the structuredContent that repeats the text, and its outputSchema", without_copy),
        WasteFix("base64", "Move base64 to a file or a media block", _BASE64),
    ]
    if measurement.kind == "tools":
        fixes += _sentence_fixes(decode_exactly(measurement.text))
    for name in _costly_fields(measurement):
        fixes.append(WasteFix("field", f"Drop the field {name}", for_values(partial(_without_field, name)), True))
    found = []
    for fix in fixes:
        before = cutter.start_for(fix)
        after = cutter.attempt(fix, before)
        if after is not before:
            found.append(cutter.saving(fix.kind, fix.phrase, before, after))
    return sorted(found, key=lambda waste: -waste.bytes)


def _costly_fields(measurement: Measurement) -> list[str]:
    sizes: Counter[str] = Counter()
    has_text = any(part.label == "text" for part in measurement.parts)
    for row, size in measurement.shape.items():
        field = _FIELD.search(row)
        # Beside text, structured content is mostly a copy, whose wrapper is no field.
        if field and not (has_text and row.startswith("structured ")):
            sizes[field[1]] += size
    if len(sizes) < 2:
        return []  # The only field is the answer itself.
    for needed in (*REF_KEYS, *RECOVERY_KEYS, "error", "columns", "rows"):
        del sizes[needed]
    return [name for name, _ in sizes.most_common(_MOST_FIELDS)]


def _without_field(name: str, value: Any, cost: Cost) -> Any:
    if isinstance(value, list):
        return [_without_field(name, item, cost) for item in value]
    if isinstance(value, dict):
        return {key: _without_field(name, item, cost) for key, item in value.items() if key != name}
    return value


def _sentence_fixes(tools: list[Json]) -> list[WasteFix]:
    """Return the fix that leaves one copy of each sentence that several tools have, if there is such a sentence."""
    tools_with: Counter[str] = Counter()
    for tool in tools:
        sentences = []
        for described in _described(tool):
            sentences += [each.strip() for each in _SENTENCE_END.split(described["description"])]
        tools_with.update(dict.fromkeys(sentences, 1))
    repeated = {}
    for sentence, number in tools_with.items():
        if number >= _FEWEST_TOOLS and len(sentence) >= _SHORTEST_SENTENCE:
            repeated[sentence] = number
    if not repeated:
        return []
    said: set[str] = set()

    def drop_repeats(tool: Json) -> None:
        for described in _described(tool):
            sentences = _SENTENCE_END.split(described["description"])
            described["description"] = "".join(each for each in sentences if each.strip() not in said)
            said.update(repeated.keys() & map(str.strip, sentences))

    worst = max(repeated, key=lambda sentence: len(sentence) * repeated[sentence])
    phrase = (
        f"Move {count(len(repeated), 'repeated sentence')} to the instructions "
        f'({repeated[worst]:,} tools say "{clip(worst, 50)}")'
    )
    return [WasteFix("sentences", phrase, for_text(tools=for_tools(drop_repeats)))]


def _described(tool: Json) -> list[Json]:
    candidates = [tool]
    for root in roots_of(tool, INPUT_KEYS):
        candidates += [schema for _, schema in walk(root)]
    return [each for each in candidates if isinstance(each.get("description"), str)]
