"""Resolve `$ref`, `allOf`, `anyOf` and `oneOf`, so that every schema reads as one flat union."""

from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote

from ..json_schema import follow_pointer

#: One way to satisfy a schema: a value must meet the plain keywords of each of these parts.
Case = tuple[dict[str, Any], ...]

#: The part that stands for a schema which cannot be read, such as the target of a dangling `$ref`.
UNKNOWN: dict[str, Any] = {"$unknown": True}

_COMBINING = frozenset(["$ref", "allOf", "anyOf", "oneOf"])
_NO_CONSTRAINT = _COMBINING | {"description", "default", "title", "$defs", "definitions", "$schema", "examples"}
_MAX_CASES = 64


class FlatSchema(NamedTuple):
    cases: list[Case]
    descriptions: tuple[str, ...] = ()
    #: "default", "default null", or empty. The value is left out, since servers build some defaults from sets.
    default: str = ""


class OneOf(dict[str, Any]):
    """The part, with no keywords, that says that a case must not match another of these branches."""

    def __init__(self, branches: list[FlatSchema]) -> None:
        self.branches = branches


_ANYTHING = FlatSchema([()])


def member(schema: dict[str, Any], key: str, kind: type) -> Any:
    """Return `schema[key]` if it is a `kind`, such as `list`, and otherwise an empty one."""
    value = schema.get(key)
    return value if isinstance(value, kind) else kind()


class Flattener:
    """Flattens the schemas within one `root`, each at most once. `dangling` gathers the `$ref`s that lead nowhere."""

    def __init__(self, root: Any) -> None:
        self.dangling: set[str] = set()
        self._root = root
        self._done: dict[int, FlatSchema] = {}

    def flatten(self, schemas: list[Any]) -> FlatSchema:
        """Return what satisfies all of `schemas`, which are parts of the root."""
        if len(schemas) == 1 and isinstance(schemas[0], dict) and _COMBINING.isdisjoint(schemas[0]):
            return _own_keywords(schemas[0])
        for schema in schemas:
            self._visit(schema)
        return _all_of([self._result(schema) for schema in schemas])

    def _visit(self, start: Any) -> None:
        # A loop, since a chain of references can be longer than Python's stack.
        pending = [(start, False)]
        while pending:
            schema, is_ready = pending.pop()
            if is_ready:
                self._done[id(schema)] = self._combine(schema)
            elif isinstance(schema, dict) and id(schema) not in self._done:
                if _COMBINING.isdisjoint(schema):
                    self._done[id(schema)] = _own_keywords(schema)
                    continue
                self._done[id(schema)] = _ANYTHING  # What it adds to itself, should it refer to itself.
                pending.append((schema, True))
                inner = self._conjuncts(schema) + member(schema, "anyOf", list) + member(schema, "oneOf", list)
                pending.extend((each, False) for each in inner)

    def _result(self, schema: Any) -> FlatSchema:
        if schema is False:
            return FlatSchema([])
        return self._done.get(id(schema), _ANYTHING)

    def _combine(self, schema: dict[str, Any]) -> FlatSchema:
        factors = [_own_keywords(schema)]
        factors.extend(self._result(each) for each in self._conjuncts(schema))
        for keyword in ("anyOf", "oneOf"):
            branches = [self._result(each) for each in member(schema, keyword, list)]
            if branches:
                factors.append(_any_of(branches))
            if keyword == "oneOf" and len(branches) > 1:
                factors.append(FlatSchema([(OneOf(branches),)]))
        return _all_of(factors)

    def _conjuncts(self, schema: dict[str, Any]) -> list[Any]:
        conjuncts = list(member(schema, "allOf", list))
        if isinstance(schema.get("$ref"), str):
            conjuncts.append(self._target(schema["$ref"]))
        return conjuncts

    def _target(self, reference: str) -> Any:
        address, _, fragment = unquote(reference).partition("#")
        target = self._root
        if address:
            target = self._named.get(address)
        if fragment.startswith("/"):
            target = follow_pointer(target, fragment)
        elif fragment:
            target = self._named.get(f"#{fragment}")
        if isinstance(target, dict | bool):
            return target
        self.dangling.add(reference)
        return UNKNOWN

    @cached_property
    def _named(self) -> dict[str, Any]:
        """The schemas that have an `$id` or an `$anchor`."""
        named = {}
        pending = [self._root]
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending.extend(value)
            elif isinstance(value, dict):
                pending.extend(value.values())
                named[member(value, "$id", str)] = value
                named["#" + member(value, "$anchor", str)] = value
        return named


def _own_keywords(schema: dict[str, Any]) -> FlatSchema:
    cases: list[Case] = [(schema,)]
    if schema.get("not") in ({}, True):
        cases = []
    elif _NO_CONSTRAINT.issuperset(schema):
        cases = [()]
    default = ""
    if "default" in schema:
        default = "default null" if schema["default"] is None else "default"
    description = member(schema, "description", str).strip()
    return FlatSchema(cases, (description,) if description else (), default)


def _all_of(factors: list[FlatSchema]) -> FlatSchema:
    if len(factors) == 1:
        return factors[0]
    cases: list[Case] = [()]
    for factor in factors:
        cases = _distinct(_product(cases, factor.cases))
    return _with_notes(cases, factors)


def _any_of(branches: list[FlatSchema]) -> FlatSchema:
    return _with_notes(_distinct([case for branch in branches for case in branch.cases]), branches)


def _product(left: list[Case], right: list[Case]) -> list[Case]:
    if len(left) * len(right) > _MAX_CASES**2:
        return [case + right[0] for case in left] + [left[0] + case for case in right]
    return [one + other for one in left for other in right]


def _distinct(cases: list[Case]) -> list[Case]:
    """Drop repeats. Unions can multiply without end, so of too many cases keep just enough to show each part."""
    by_parts: dict[frozenset[int], Case] = {}
    for case in cases:
        parts = {id(part): part for part in case}
        by_parts.setdefault(frozenset(parts), tuple(parts.values()))
    if len(by_parts) <= _MAX_CASES:
        return list(by_parts.values())
    kept = []
    shown: set[int] = set()
    for ids, case in by_parts.items():
        if not ids or not ids <= shown:
            kept.append(case)
            shown |= ids
    return kept


def _with_notes(cases: list[Case], sources: list[FlatSchema]) -> FlatSchema:
    descriptions: dict[str, None] = {}
    default = ""
    for source in sources:
        descriptions.update(dict.fromkeys(source.descriptions))
        if source.default and default != "default":
            default = source.default
    return FlatSchema(cases, tuple(descriptions), default)
