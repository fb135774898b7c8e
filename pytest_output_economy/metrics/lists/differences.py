"""What one variant of a parameter loses against another, not counting what its members lose."""

import json
from fractions import Fraction
from typing import NamedTuple

from ...wording import clip, listing
from .model import BOUNDS, ITEMS, MAP_KEYS, MAP_VALUES, Slot, Variant, applies, is_lower, takes, within


class SchemaDifference(NamedTuple):
    #: What follows `tool(path)` in the loss's key.
    aspect: str
    #: What follows it in the message.
    text: str
    #: The step to the field that it is about, if it is not about the slot itself.
    step: str = ""


GONE = ""
NOW_REQUIRED = "required"
NOW_OPTIONAL = "optional"
_ANY = Slot([Variant("any")])
_ANY_KEY = Slot([Variant("string")])
_RULE_TYPES = {"pattern": "string", "multipleOf": "number", "uniqueItems": "array", "dependentRequired": "object"}


def candidates(old: Variant, new: Slot) -> list[Variant]:
    """Return the variants of `new` whose type takes the values of `old`."""
    return [each for each in new.variants if takes(each.type, old.type)]


def type_difference(new: Slot) -> SchemaDifference:
    """Say that a type is no longer accepted, by the types that `new` has."""
    types = " or ".join(dict.fromkeys(variant.type for variant in new.variants)) or "nothing"
    return SchemaDifference(f"type: {types}", f"now accepts only {types}")


def variant_differences(old: Variant, new: Variant, union: list[Variant]) -> list[SchemaDifference]:
    """Return what `new` refuses or no longer says. `union` is all the candidates, over which an enum may be spread."""
    found = []
    if new.type == "any" and old.type != "any":
        found.append(SchemaDifference("type: any", "no longer has a type"))
        if not new.members and not new.bounds and not new.rules:
            return found
    else:
        found += _enum_differences(old, new, union)
    for keyword, bound in new.bounds.items():
        if applies(BOUNDS[keyword], old.type) and not _implies_bound(old, keyword, bound):
            found.append(SchemaDifference(f"{keyword}: {bound}", f"now has a tighter bound, {keyword} {bound}"))
    for keyword, text in sorted(new.rules - old.rules):
        if not _implies_rule(old, keyword, text):
            found.append(_rule_difference(keyword, text))
    return found + _field_differences(old, new)


def _enum_differences(old: Variant, new: Variant, union: list[Variant]) -> list[SchemaDifference]:
    if old.values is None:
        if new.values is None or _is_listed_range(old, new.values):
            return []
        values = sorted(new.values)
        shown = [_shown(new, value) for value in values]
        return [SchemaDifference(f"enum: {', '.join(values)}", f"now accepts only {listing(shown)}")]
    if new.values is None:
        is_still_listed = any(each.values for each in union) and not new.bounds
        if is_still_listed or old.type == "boolean":
            return []
        return [SchemaDifference("enum", "no longer lists its values")]
    gone = old.values.difference(*(each.values or () for each in union))
    return [SchemaDifference(f"value: {value}", f"no longer accepts {_shown(old, value)}") for value in sorted(gone)]


def _is_listed_range(old: Variant, values: frozenset[str]) -> bool:
    if old.type != "integer" or not {"minimum", "maximum"} <= old.bounds.keys():
        return False
    return all(str(number) in values for number in range(int(old.bounds["minimum"]), int(old.bounds["maximum"]) + 1))


def _shown(variant: Variant, value: str) -> str:
    return clip(json.dumps(value, ensure_ascii=False) if variant.type == "string" else value)


def _implies_bound(old: Variant, keyword: str, bound: float) -> bool:
    if old.values is not None:
        return True  # The loss of the enum is reported instead.
    for own_keyword, own in old.bounds.items():
        same_side = BOUNDS[own_keyword] == BOUNDS[keyword] and is_lower(own_keyword) == is_lower(keyword)
        if same_side and (within(own, keyword, bound) or (own, own_keyword) == (bound, keyword)):
            return True
    return False


def _implies_rule(old: Variant, keyword: str, text: str) -> bool:
    if keyword in _RULE_TYPES and not applies(_RULE_TYPES[keyword], old.type):
        return True
    if keyword != "multipleOf":
        return False
    steps = [own for own_keyword, own in old.rules if own_keyword == keyword]
    if old.type == "integer":
        steps.append("1")
    if old.values:
        return all(Fraction(value) % Fraction(text) == 0 for value in old.values)
    return any(Fraction(step) % Fraction(text) == 0 for step in steps)


def _rule_difference(keyword: str, text: str) -> SchemaDifference:
    if keyword == "oneOf":
        return SchemaDifference("oneOf", "now refuses a value that matches two branches of its oneOf")
    if keyword in _RULE_TYPES:
        return SchemaDifference(f"{keyword}: {text}", f"has a new constraint, {keyword} {clip(text)}")
    return SchemaDifference(f"{keyword}: {text}", f"has a new or changed `{keyword}` condition")


def _field_differences(old: Variant, new: Variant) -> list[SchemaDifference]:
    found = []
    for step in sorted(old.members.keys() | new.members.keys()):
        if not step.startswith("."):
            continue
        before = old.members.get(step) or Slot(declared=False)
        after = new.members.get(step) or Slot(declared=False)
        if before.declared and not after.declared:
            found.append(SchemaDifference(GONE, "is gone", step))
            continue
        if after.required and not before.required:
            found.append(SchemaDifference(NOW_REQUIRED, "is now required", step))
        elif before.required and not after.required and not after.default:
            found.append(SchemaDifference(NOW_OPTIONAL, "is no longer required, and has no default", step))
        elif before.default == "default" and after.default != "default":
            found.append(SchemaDifference("default", "no longer has a default", step))
        if _lost_description(before, after):
            found.append(SchemaDifference("description", "lost its description", step))
    if new.closed and _is_typed_map(old) and not new.members:
        found.append(SchemaDifference("closed", "no longer accepts any keys"))
    return found


def _lost_description(before: Slot, after: Slot) -> bool:
    if after.words:
        return False
    # An array may be described by its items alone.
    return before.words > 0 or (_has_described_items(before) and not _has_described_items(after))


def _has_described_items(slot: Slot) -> bool:
    return any(variant.members.get(ITEMS, _ANY).words for variant in slot.variants)


def _is_typed_map(variant: Variant) -> bool:
    values = variant.members.get(MAP_VALUES, _ANY)
    is_typed = any(each.type != "any" for each in values.variants)
    return is_typed and not variant.closed and not _has_fields(variant)


def _has_fields(variant: Variant) -> bool:
    return any(step.startswith(".") for step in variant.members)


def member_pairs(old: Variant, new: Variant) -> list[tuple[str, Slot, Slot]]:
    """Return the step, the old slot and the new slot of each member that is to be compared."""
    if new.type == "any" and old.type != "any" and not new.members:
        return []  # Its members went with its type.
    pairs = []
    for step in sorted(old.members.keys() | new.members.keys()):
        before, after = _member(old, step), _member(new, step)
        # Limiting the undeclared fields is milder than refusing them, which is free.
        if step.startswith("{") and before in (_ANY, _ANY_KEY) and _has_fields(old):
            continue
        if before and after and (after.declared or not before.declared):
            pairs.append((step, before, after))
    return pairs


def _member(variant: Variant, step: str) -> Slot | None:
    """Return the slot that a variant applies at a step, or None if no value can be there."""
    members = variant.members
    if step.startswith("."):
        return members.get(step)
    if step.startswith("["):
        index = int(step[1:-1] or sum(1 for each in members if each.startswith("[") and each != ITEMS))
        if index >= variant.bounds.get("maxItems", index + 1):
            return None
        return members.get(step) or members.get(ITEMS) or _if_it_holds("array", variant, _ANY)
    if step in members:
        return members[step]
    if variant.closed:
        return None
    if step == MAP_KEYS:
        return _if_it_holds("object", variant, _ANY_KEY)
    return members.get(MAP_VALUES) or _if_it_holds("object", variant, _ANY)


def _if_it_holds(container: str, variant: Variant, slot: Slot) -> Slot | None:
    return slot if applies(container, variant.type) else None
