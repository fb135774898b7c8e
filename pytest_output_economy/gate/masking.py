"""Keep secrets out of the baseline. Only names are masked, and never a figure, so every machine measures alike."""

from typing import Any, cast

from ..secrets import MASK, mask_name
from .entry import Entry


def masked_entry(entry: Entry) -> Entry:
    """Return the entry with each secret masked, such as a token that an output uses as a JSON key."""
    return cast(Entry, _masked(entry))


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
