"""Decide whether a stored entry still matches what was measured (rule 1 of docs/how-it-works.md).

Some of an entry may differ without making it stale: rough counts, the platform, the checksum, and which part a part
follows. Those keep their stored values, so that an update changes no more lines than it must, and branches merge.
"""

from collections.abc import Mapping
from typing import Any, cast

from ..metrics.words import FEWEST_WORDS, is_halved
from .entry import Entry, is_item_list, usual_version_1

_ROUGH_COUNTS = ("words", "text_words")
_NEVER_COMPARED = ("recorded_on", "checksum", "follows", "parts")


def settled(stored: Entry | None, measured: Entry) -> Entry:
    """Return the entry that the baseline should hold, given the `stored` one and the one just `measured`.

    That is `stored` if it still matches. Otherwise it is `measured`, with each stored part that still matches.
    """
    if stored is None or stored == measured:
        return measured
    if "parts" not in stored:
        return stored if _is_alike(stored, measured) else measured
    if "parts" in measured and stored.get("ordered") == measured.get("ordered"):
        return _with_settled_parts(stored, measured)
    return measured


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
    if is_item_list(entry):
        tools = {name: part for name, part in entry["parts"].items() if part["type"] == "tool"}
        if tools:
            offered = [keep for keep in like.get("keeps", ()) if _is_offered(keep, tools)]
            old["keeps"] = sorted({*old["keeps"], *offered})
        elif "shape" in like:
            old["shape"] = like["shape"]  # Version 1 gave the shape by JSON path, which the parts cannot give.
    return cast(Entry, old)


def _is_offered(keep: str, tools: Mapping[str, dict[str, Any]]) -> bool:
    """Whether a keep of version 1, such as `search(query)`, names something that the tools still have."""
    from ..metrics.lists.losses import has_parameter

    # The name of a tool may have a bracket in it too.
    for index, character in enumerate(keep):
        if character != "(" or keep[:index] not in tools:
            continue
        tool = tools[keep[:index]]
        rest = keep[index:]
        if rest == "() description":
            return "description_words" in tool
        if rest == "()" or (rest.endswith(")") and has_parameter(tool, rest[1:-1])):
            return True
    return False


def _with_settled_parts(stored: Entry, measured: Entry) -> Entry:
    positions = {name: position for position, name in enumerate(measured["parts"])}
    parts = {}
    for name, part in measured["parts"].items():
        parts[name] = part
        old = stored["parts"].get(name)
        if not old:
            continue
        is_in_order = positions.get(old.get("follows", name), 0) <= positions[name]
        # A lazy file has no figure but its count of words, so that count is made exact whenever the entry is written.
        is_lazy_edit = "bytes" not in part and old["text_words"] != part["text_words"]
        if is_in_order and not is_lazy_edit and _is_alike(old, part):
            parts[name] = old
    entry = measured.copy()
    entry["parts"] = parts
    if _without_lazy_files(parts) == _without_lazy_files(stored["parts"]) and _is_alike(stored, entry):
        return stored  # Editing a lazy file costs nothing, so it asks for no update.
    return entry


def _without_lazy_files(parts: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {name: part for name, part in parts.items() if "bytes" in part}


def _is_alike(stored: Mapping[str, Any], measured: Mapping[str, Any]) -> bool:
    """Whether two entries, parts or views differ only in ways that do not make one stale."""
    for key in stored.keys() | measured.keys():
        old, new = stored.get(key), measured.get(key)
        if old == new or key in _NEVER_COMPARED:
            continue
        if old is None or new is None:
            return False
        if key == "views":
            for view in old | new:
                if not _is_alike(old.get(view, old["text"]), new.get(view, new["text"])):
                    return False
        elif key not in _ROUGH_COUNTS or _is_far(old, new):
            return False
    return True


def _is_far(stored: int, measured: int) -> bool:
    """Whether two rough counts differ by more than a factor of two."""
    larger, smaller = max(stored, measured), min(stored, measured)
    return larger >= FEWEST_WORDS and is_halved(larger, smaller)
