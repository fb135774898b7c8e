"""Read a JSON Schema as the graph of model.py. Each definition is read once, however many paths lead to it."""

import json
import zlib
from collections import deque
from typing import Any

from .keywords import TYPES, merge_variants, tighten, variants_of
from .lines import write_lines
from .model import ITEMS, MAP_KEYS, MAP_VALUES, Slot, Variant, applies, takes
from .overlaps import overlapping_types
from .unions import UNKNOWN, Case, Flattener, OneOf, member

_MEMBER_KEYWORDS = {
    "object": {"properties", "required", "patternProperties", "propertyNames", "additionalProperties"},
    "array": {"items", "prefixItems"},
}
_PLAIN = frozenset(["type", "description", "default", "title", "format"])
_STRING = {"type": "string"}
# Whether a change to one of these narrows a schema is too hard to tell, so each is held by a checksum.
_CONDITIONS = {
    "not": ("not",),
    "if": ("if", "then", "else"),
    "contains": ("contains", "minContains", "maxContains"),
    "dependentSchemas": ("dependentSchemas",),
}
_MAX_CONDITION_DEPTH = 3  # A condition within this many others is held as it is written.
# Definitions that `allOf` joins can combine in exponentially many ways.
_MAX_COMBINATIONS = 2_000


class SchemaReader:
    """Reads the schemas within one root. `said` gathers the names and the descriptions of their fields."""

    def __init__(
        self, flattener: Flattener, checksums: dict[tuple[int, int], str] | None = None, depth: int = 0
    ) -> None:
        self.said: set[str] = set()
        self._flattener = flattener
        self._checksums = {} if checksums is None else checksums
        self._depth = depth
        self._members: dict[tuple[frozenset[int], ...], dict[str, Slot]] = {}
        self._pending: deque[tuple[dict[str, Slot], Case, Case]] = deque()
        self._overlaps: dict[int, set[str]] = {}
        self._combinations = 0

    def read(self, schema: Any) -> Slot:
        """Return the meaning of the root, or of a schema within it."""
        root = self._slot([schema], is_described=False)
        while self._pending:
            members, object_parts, array_parts = self._pending.popleft()
            members.clear()
            self._add_fields(members, object_parts)
            self._add_maps(members, object_parts)
            self._add_items(members, array_parts)
        return root

    def _slot(self, schemas: list[Any], is_described: bool = True) -> Slot:
        flat = self._flattener.flatten(schemas)
        slot = Slot(self._variants(flat.cases))
        if is_described and not self._depth:
            slot.default = flat.default
            for description in flat.descriptions:
                self.said.add(description)
                slot.words += len(description.split())
        return slot

    def _variants(self, cases: list[Case]) -> list[Variant]:
        if len(cases) == 1 and len(cases[0]) == 1:
            part = cases[0][0]
            # Most parameters state only a type, and this saves half of the time for a list.
            if _PLAIN.issuperset(part) and part.get("type") in TYPES:
                return [Variant(part["type"])]
        found = [(variant, case) for case in cases for variant in variants_of(case)]
        types = {variant.type for variant, _ in found}
        for variant, case in found:
            self._attach_members(variant, _parts("object", variant, case, types), _parts("array", variant, case, types))
            variant.rules |= self._conditions(variant, case)
        return merge_variants([variant for variant, _ in found])

    def _attach_members(self, variant: Variant, objects: Case, arrays: Case) -> None:
        variant.closed = any(part.get("additionalProperties") is False for part in objects)
        for part in arrays:
            first, rest = _tuple_and_rest(part)
            if rest is False:
                tighten(variant.bounds, "maxItems", len(first))
        if objects or arrays:
            variant.members = self._shared_members(objects, arrays)

    def _shared_members(self, objects: Case, arrays: Case) -> dict[str, Slot]:
        key = (frozenset(map(id, objects)), frozenset(map(id, arrays)))
        if key not in self._members:
            if len(objects) > 1 or len(arrays) > 1:
                self._combinations += 1
                if self._combinations > _MAX_COMBINATIONS:
                    return {MAP_VALUES: self._slot([UNKNOWN])}
            # It is filled later, and must not look empty until then.
            self._members[key] = {ITEMS: Slot()}
            self._pending.append((self._members[key], objects, arrays))
        return self._members[key]

    def _add_fields(self, members: dict[str, Slot], parts: Case) -> None:
        declared: set[str] = set()
        required: set[str] = set()
        for part in parts:
            declared.update(member(part, "properties", dict))
            required.update(name for name in member(part, "required", list) if isinstance(name, str))
        for name in sorted(declared | required):
            schemas = []
            for part in parts:
                if name in member(part, "properties", dict):
                    schemas.append(part["properties"][name])
                elif member(part, "additionalProperties", dict):
                    schemas.append(part["additionalProperties"])
            slot = members[f".{name}"] = self._slot(schemas)
            slot.required = name in required
            slot.declared = name in declared
        self.said.update(declared)

    def _add_maps(self, members: dict[str, Slot], parts: Case) -> None:
        schemas: dict[str, list[Any]] = {}
        for part in parts:
            for step, keyword in ((MAP_VALUES, "additionalProperties"), (MAP_KEYS, "propertyNames")):
                if member(part, keyword, dict):
                    schemas.setdefault(step, []).append(part[keyword])
            for pattern, schema in member(part, "patternProperties", dict).items():
                schemas.setdefault(f"{{/{pattern}/}}", []).append(schema)
        if MAP_KEYS in schemas:
            schemas[MAP_KEYS].append(_STRING)
        for step in sorted(schemas):
            members[step] = self._slot(schemas[step])

    def _add_items(self, members: dict[str, Slot], parts: Case) -> None:
        arrays = [_tuple_and_rest(part) for part in parts]
        length = max((len(first) for first, _ in arrays), default=0)
        for index in range(length):
            schemas = [first[index] if index < len(first) else rest for first, rest in arrays]
            members[f"[{index}]"] = self._slot(schemas)
        rests = [rest for _, rest in arrays if isinstance(rest, dict) and rest]
        if rests:
            members[ITEMS] = self._slot(rests)

    def _conditions(self, variant: Variant, case: Case) -> set[tuple[str, str]]:
        rules = set()
        for part in case:
            if isinstance(part, OneOf):
                if id(part) not in self._overlaps:
                    self._overlaps[id(part)] = overlapping_types(self._flattener, part.branches)
                if any(takes(each, variant.type) for each in self._overlaps[id(part)]):
                    rules.add(("oneOf", "overlaps"))
            for keyword in _CONDITIONS.keys() & part.keys():
                texts = [self._condition_text(each, part.get(each)) for each in _CONDITIONS[keyword]]
                rules.add((keyword, _checksum(texts)))
        return rules

    def _condition_text(self, keyword: str, value: Any) -> str:
        if not isinstance(value, dict):
            return repr(value) if isinstance(value, int) else ""
        if keyword == "dependentSchemas":
            return repr([(name, self._condition_text("", value[name])) for name in sorted(value)])
        if self._depth == _MAX_CONDITION_DEPTH:
            return json.dumps(value, sort_keys=True)
        key = (id(value), self._depth)
        if key not in self._checksums:
            slot = SchemaReader(self._flattener, self._checksums, self._depth + 1).read(value)
            self._checksums[key] = _checksum(write_lines(slot))
        return self._checksums[key]


def _parts(container: str, variant: Variant, case: Case, types: set[str]) -> Case:
    """Return the parts of a case that describe a variant's members as an "object" or as an "array"."""
    # An agent still reads the `properties` of a schema none of whose `types` is an object, so they are held.
    if not applies(container, variant.type) and container in types:
        return ()
    return tuple(part for part in case if not _MEMBER_KEYWORDS[container].isdisjoint(part))


def _checksum(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


def _tuple_and_rest(part: dict[str, Any]) -> tuple[list[Any], Any]:
    """Return the schemas of an array's first items, and that of the others."""
    if isinstance(part.get("items"), list):  # Before draft 2020-12.
        return part["items"], part.get("additionalItems")
    return member(part, "prefixItems", list), part.get("items")
