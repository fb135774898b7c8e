"""Keep secrets out of the baseline. Only names are masked, and never a figure, so every machine measures alike."""

from typing import Any, cast

from ..secrets import MASK, has_secret, mask_name
from .entry import Entry


def masked_entry(entry: Entry) -> Entry:
    """Return the entry with each secret masked, such as a token that an output uses as a JSON key."""
    if not has_secret("\n".join(_strings(entry))):  # One search is far quicker than one for each name.
        return entry
    return cast(Entry, _masked(entry))


def _strings(entry: Entry) -> list[str]:
    strings = []
    pending: list[object] = [entry]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            strings.append(value)
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += [*value, *value.values()]
    return strings


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return mask_name(value)
    if isinstance(value, list):
        return list(map(_masked, value))
    if not isinstance(value, dict):
        return value
    masked: dict[str, Any] = {}
    for key, item in value.items():
        key, item = mask_name(key), _masked(item)
        if key == "fields" and isinstance(item, list):
            item = [name for name in item if MASK not in name]  # A secret is data, and no field.
        # Two paths of a shape can differ in nothing but their secrets.
        masked[key] = masked[key] + item if isinstance(masked.get(key), int) else item
    return masked
