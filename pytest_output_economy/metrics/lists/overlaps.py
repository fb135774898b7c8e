"""Tell a `oneOf` that means the same as `anyOf` from one that refuses the values which two of its branches share."""

from itertools import combinations
from typing import NamedTuple

from .keywords import variants_of
from .model import BOUNDS, Variant, applies, is_lower, takes, within
from .unions import Case, FlatSchema, Flattener, member

_MAX_VARIANTS = 100  # Each is compared with each. A longer union is nearly always a list of constants or tags.


class _Branch(NamedTuple):
    number: int
    variant: Variant
    fields: dict[str, list[Variant]]
    required: set[str]
    closed: bool


def overlapping_types(flattener: Flattener, branches: list[FlatSchema]) -> set[str]:
    """Return the types in which two of a `oneOf`'s `branches` may accept the same value."""
    summaries: list[_Branch] = []
    for number, branch in enumerate(branches):
        for case in branch.cases:
            summaries.extend(_summarise(flattener, number, variant, case) for variant in variants_of(case))
        if len(summaries) > _MAX_VARIANTS:
            return set()
    types = set()
    for one, other in combinations(summaries, 2):
        if one.number == other.number or _are_apart(one.variant, other.variant):
            continue
        if not _fields_exclude(one, other) and not _fields_exclude(other, one):
            types |= {one.variant.type, other.variant.type}
    return types


def _summarise(flattener: Flattener, number: int, variant: Variant, case: Case) -> _Branch:
    fields = {}
    required: set[str] = set()
    closed = False
    if applies("object", variant.type):
        for part in case:
            required.update(name for name in member(part, "required", list) if isinstance(name, str))
            closed = closed or part.get("additionalProperties") is False
            for name, schema in member(part, "properties", dict).items():
                fields[name] = [each for inner in flattener.flatten([schema]).cases for each in variants_of(inner)]
    return _Branch(number, variant, fields, required, closed)


def _fields_exclude(one: _Branch, other: _Branch) -> bool:
    if one.closed and not other.required <= one.fields.keys():
        return True
    for name in one.fields.keys() & other.fields.keys():
        is_tag = all(variant.values for variant in one.fields[name])
        if (is_tag or name in one.required) and all(
            _are_apart(mine, theirs) for mine in one.fields[name] for theirs in other.fields[name]
        ):
            return True
    return False


def _are_apart(one: Variant, other: Variant) -> bool:
    if not takes(one.type, other.type) and not takes(other.type, one.type):
        return True
    if one.values is not None and other.values is not None:
        return one.values.isdisjoint(other.values)
    return _is_above(one, other) or _is_above(other, one)


def _is_above(one: Variant, other: Variant) -> bool:
    for lower, least in one.bounds.items():
        for upper, most in other.bounds.items():
            is_range = BOUNDS[lower] == BOUNDS[upper] and is_lower(lower) and not is_lower(upper)
            if is_range and not (within(most, lower, least) and within(least, upper, most)):
                return True
    return False
