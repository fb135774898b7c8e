"""Rule 1: whether a stored entry still stands for what was measured.

Some of an entry may differ without making it stale: rough counts, the platform, the checksum, and which part a part
follows. Those keep their stored values, so that an update changes no more lines than it must, and branches merge.
"""

from collections.abc import Mapping
from typing import Any, cast

from ..metrics.words import FEWEST_WORDS, is_halved
from .entry import Entry, usual_version_1

_ROUGH_COUNTS = ("words", "text_words")
_NEVER_COMPARED = ("recorded_on", "checksum", "follows", "parts")


def settled(stored: Entry | None, measured: Entry) -> Entry:
    """Return `stored` if it still stands. Otherwise return `measured`, with each stored part that still stands."""
    if stored is None or stored == measured:
        return measured
    if "parts" in stored and "parts" in measured and stored.get("ordered") == measured.get("ordered"):
        return _with_settled_parts(stored, measured)
    return stored if "parts" not in stored and _is_alike(stored, measured) else measured


def is_same_output(one: Entry | None, other: Entry | None) -> bool:
    """Whether two entries, perhaps of different versions, stand for the same output."""
    if one is None or other is None or one == other:
        return one == other
    if "version" in one and "version" not in other:
        return as_version_1(one, like=other) == other
    if "version" in other and "version" not in one:
        return as_version_1(other, like=one) == one
    return "parts" not in one and "parts" not in other and _is_alike(one, other)


def as_version_1(entry: Entry, like: Entry) -> Entry:
    """Return a version 2 entry as version 1 would have measured it, to compare with the version 1 entry `like`."""
    old = usual_version_1(entry) | entry.get("in_version_1", {})
    old["bytes"] += old.pop("extra_bytes", 0)
    if not old.get("stand_ins"):
        old.pop("stand_ins", None)
    if "other_bytes" in entry:
        tools = {name: part for name, part in entry["parts"].items() if part["type"] == "tool"}
        if tools:
            offered = [keep for keep in like.get("keeps", ()) if _is_offered(keep, tools)]
            old["keeps"] = sorted({*old["keeps"], *offered})
        elif "shape" in like:
            old["shape"] = like["shape"]  # It was by JSON path, which the parts cannot give.
    return cast(Entry, old)


def _is_offered(keep: str, tools: Mapping[str, dict[str, Any]]) -> bool:
    """Whether a keep of version 1, such as `search(query)`, names something that the tools still have."""
    from ..metrics.lists.losses import has_parameter

    # The name of a tool may have a bracket in it too.
    for bracket in (index for index, character in enumerate(keep) if character == "("):
        tool, inside = tools.get(keep[:bracket]), keep[bracket:]
        if tool is None:
            continue
        if inside == "() description":
            return "description_words" in tool
        if inside == "()" or (inside.endswith(")") and has_parameter(tool, inside[1:-1])):
            return True
    return False


def _with_settled_parts(stored: Entry, measured: Entry) -> Entry:
    positions = {name: position for position, name in enumerate(measured["parts"])}
    parts = {}
    for name, part in measured["parts"].items():
        old = stored["parts"].get(name)
        is_in_order = old is not None and positions.get(old.get("follows", name), 0) <= positions[name]
        # A lazy file is held by its count alone, so that is kept exact whenever the entry is written.
        is_lazy_edit = old is not None and "bytes" not in part and old["text_words"] != part["text_words"]
        parts[name] = old if old and is_in_order and not is_lazy_edit and _is_alike(old, part) else part
    entry = measured.copy()
    entry["parts"] = parts
    if _eager(parts) == _eager(stored["parts"]) and _is_alike(stored, entry):
        return stored  # Editing a lazy file costs nothing, so it asks for no update.
    return entry


def _eager(parts: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {name: part for name, part in parts.items() if "bytes" in part}


def _is_alike(stored: Mapping[str, Any], measured: Mapping[str, Any]) -> bool:
    for key in stored.keys() | measured.keys():
        old, new = stored.get(key), measured.get(key)
        if old == new or key in _NEVER_COMPARED:
            continue
        if old is None or new is None:
            return False
        if key == "views":
            if not all(_is_alike(old.get(view, old["text"]), new.get(view, new["text"])) for view in old | new):
                return False
        elif key not in _ROUGH_COUNTS or _is_far(old, new):
            return False
    return True


def _is_far(stored: int, measured: int) -> bool:
    return max(stored, measured) >= FEWEST_WORDS and (is_halved(stored, measured) or is_halved(measured, stored))
