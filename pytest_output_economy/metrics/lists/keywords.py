"""Read the types, enums, bounds and patterns of one case of a flattened schema."""

import json
import math
from typing import Any

from ..json_schema import SAFE_INTEGER
from .model import BOUNDS, Variant, applies, is_lower, takes, within
from .unions import UNKNOWN, Case, member

TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_ORDER = (*TYPES, "any", "unknown")
_TYPE_OF = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
_WHOLE_TYPE = {"null": frozenset(["null"]), "boolean": frozenset(["true", "false"])}


def variants_of(case: Case) -> list[Variant]:
    """Return a variant, as yet without members, for each type that a case accepts."""
    if any(part is UNKNOWN for part in case):
        return [Variant("unknown")]
    types = _types(case)
    values = _enum(case)
    if values is not None:
        return _enum_variants(case, types, values)
    variants = []
    for name in types:
        rules = _rules(case, name)
        if name in ("number", "integer") and ("multipleOf", "1") in rules:
            name, rules = "integer", rules - {("multipleOf", "1")}
        variants.append(Variant(name, None, _bounds(case, name), rules))
    return variants


def _types(case: Case) -> list[str]:
    allowed = None
    for part in case:
        stated = member(part, "type", list) or [part.get("type")]
        names = {name for name in TYPES if name in stated}
        if "number" in names:
            names.add("integer")
        if names:
            allowed = names if allowed is None else allowed & names
    if allowed is None:
        return ["any"]
    if "number" in allowed:
        allowed.remove("integer")
    return [name for name in TYPES if name in allowed]


def _enum(case: Case) -> dict[tuple[str, str], Any] | None:
    """Return the values that every `enum` and `const` allows, by their type and text."""
    enums = []
    for part in case:
        if "const" in part:
            enums.append([part["const"]])
        if isinstance(part.get("enum"), list):
            enums.append(part["enum"])
    allowed = None
    for enum in enums:
        values = {}
        for value in map(_whole, enum):
            text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, separators=(",", ":"))
            key = (_TYPE_OF.get(type(value), "null"), text)
            if allowed is None or key in allowed:
                values[key] = value
        allowed = values
    return allowed


def _enum_variants(case: Case, types: list[str], values: dict[tuple[str, str], Any]) -> list[Variant]:
    variants = []
    for name in TYPES:
        of_type = {text: value for (kind, text), value in values.items() if kind == name}
        if not of_type or not any(takes(each, name) for each in types):
            continue
        # Bounds only take values out of an enum, so they need not be kept.
        for keyword, bound in _bounds(case, name).items():
            of_type = {text: value for text, value in of_type.items() if within(_size(value), keyword, bound)}
        if of_type:
            variants.append(Variant(name, frozenset(of_type), rules=_rules(case, name)))
    return variants


def merge_variants(variants: list[Variant]) -> list[Variant]:
    """Return a union in the order of its types, with the enums of one type joined and repeats dropped."""
    merged: dict[object, Variant] = {}
    for variant in variants:
        members = id(variant.members) if variant.members else None
        key = (variant.type, variant.values is None, *variant.bounds.items(), variant.rules, variant.closed, members)
        first = merged.setdefault(key, variant)
        if first.values and variant.values:
            first.values |= variant.values
    for variant in merged.values():
        if variant.type in _WHOLE_TYPE and variant.values == _WHOLE_TYPE[variant.type]:
            variant.values = None
    return sorted(merged.values(), key=lambda variant: _ORDER.index(variant.type))


def _size(value: Any) -> Any:
    return len(value) if isinstance(value, str | list | dict) else value


def _whole(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _bounds(case: Case, type_name: str) -> dict[str, int | float]:
    bounds: dict[str, int | float] = {}
    for part in case:
        for keyword in BOUNDS.keys() & part.keys():
            if not applies(BOUNDS[keyword], type_name) or not _is_number(part[keyword]):
                continue
            bound = _whole(part[keyword])
            if abs(bound) == SAFE_INTEGER or (bound == 0 and is_lower(keyword) and BOUNDS[keyword] != "number"):
                continue
            exclusive = f"exclusive{keyword.title()}"
            if part.get(exclusive) is True:  # Draft 4's way to say it.
                keyword = exclusive
            if type_name == "integer":
                keyword, bound = _for_integers(keyword, bound)
            tighten(bounds, keyword, bound)
    return dict(sorted(bounds.items()))


def tighten(bounds: dict[str, int | float], keyword: str, bound: float) -> None:
    """Add a bound to `bounds`, unless a tighter one is there."""
    if keyword not in bounds or within(bound, keyword, bounds[keyword]):
        bounds[keyword] = bound


def _for_integers(keyword: str, bound: float) -> tuple[str, int]:
    if keyword == "exclusiveMinimum":
        return "minimum", math.floor(bound) + 1
    if keyword == "exclusiveMaximum":
        return "maximum", math.ceil(bound) - 1
    if keyword == "minimum":
        return keyword, math.ceil(bound)
    return keyword, math.floor(bound)


def _rules(case: Case, type_name: str) -> frozenset[tuple[str, str]]:
    rules = set()
    for part in case:
        if applies("string", type_name) and member(part, "pattern", str) not in ("", ".*"):
            rules.add(("pattern", part["pattern"]))
        if applies("number", type_name) and _is_number(part.get("multipleOf")) and part["multipleOf"] > 0:
            rules.add(("multipleOf", str(_whole(part["multipleOf"]))))
        if applies("array", type_name) and part.get("uniqueItems") is True:
            rules.add(("uniqueItems", "true"))
        if applies("object", type_name):
            rules.update(_dependencies(part))
    return frozenset(rules)


def _dependencies(part: dict[str, Any]) -> list[tuple[str, str]]:
    rules: list[tuple[str, str]] = []
    for keyword in ("dependentRequired", "dependencies"):
        for name in member(part, keyword, dict):
            for other in member(part[keyword], name, list):
                if isinstance(other, str):
                    rules.append(("dependentRequired", f"{name} needs {other}"))
    return rules
