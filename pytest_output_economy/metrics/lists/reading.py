"""Read a JSON Schema as the graph of model.py. Each definition is read once, however many paths lead to it."""

import zlib
from collections import deque
from typing import Any

from ..words import words_in
from .keywords import merge_variants, tighten, variants_of
from .lines import write_lines
from .model import ITEMS, MAP_KEYS, MAP_VALUES, Slot, Variant, applies
from .unions import UNKNOWN, Case, Flattener, member

_OBJECT_KEYWORDS = frozenset(["properties", "required", "patternProperties", "propertyNames", "additionalProperties"])
_ARRAY_KEYWORDS = frozenset(["items", "prefixItems"])
# Whether a change to one of these narrows a schema is too hard to tell, so each is held by a checksum.
_CONDITIONS = {
    "not": ("not",),
    "if": ("if", "then", "else"),
    "contains": ("contains", "minContains", "maxContains"),
    "dependentSchemas": ("dependentSchemas",),
}
_MAX_CONDITION_DEPTH = 3
# Definitions that `allOf` joins can combine in exponentially many ways.
_MAX_COMBINATIONS = 2_000


class SchemaReader:
    """Reads the schemas within one root. `said` gathers the names and descriptions of their fields."""

    def __init__(self, flattener: Flattener, checksums: dict[tuple[int, int], str] | None = None, depth: int = 0) -> None:
        self.said: set[str] = set()
        self._flattener = flattener
        self._checksums = {} if checksums is None else checksums
        self._depth = depth
        self._members: dict[tuple[frozenset[int], ...], dict[str, Slot]] = {}
        self._pending: deque[tuple[dict[str, Slot], Case, Case]] = deque()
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
        variants = []
        for case in flat.cases:
            of_case = variants_of(case)
            self._attach_members(of_case, case)
            for variant in of_case:
                variant.rules |= self._conditions(case)
            variants.extend(of_case)
        slot = Slot(merge_variants(variants))
        if is_described and not self._depth:
            slot.default = flat.default
            if flat.descriptions:
                words = words_in(" ".join(flat.descriptions))
                self.said.update(words)
                slot.words = max(len(words), 1)
        return slot

    def _attach_members(self, variants: list[Variant], case: Case) -> None:
        object_parts = tuple(part for part in case if not _OBJECT_KEYWORDS.isdisjoint(part))
        array_parts = tuple(part for part in case if not _ARRAY_KEYWORDS.isdisjoint(part))
        if not object_parts and not array_parts:
            return
        for variant in variants:
            # An agent still reads the `properties` of a schema whose one type is not "object", so they are held.
            objects = object_parts if applies("object", variant.type) or len(case) == len(variants) == 1 else ()
            arrays = array_parts if applies("array", variant.type) or len(case) == len(variants) == 1 else ()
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

    def _conditions(self, case: Case) -> set[tuple[str, str]]:
        rules = set()
        for part in case:
            for keyword in _CONDITIONS.keys() & part.keys():
                texts = [self._condition_text(each, part.get(each)) for each in _CONDITIONS[keyword]]
                rules.add((keyword, _checksum(texts)))
        return rules

    def _condition_text(self, keyword: str, value: Any) -> str:
        if not isinstance(value, dict):
            return repr(value)
        if keyword == "dependentSchemas":
            return repr([(name, self._condition_text("", value[name])) for name in sorted(value)])
        if self._depth == _MAX_CONDITION_DEPTH:
            return ""
        key = (id(value), self._depth)
        if key not in self._checksums:
            slot = SchemaReader(self._flattener, self._checksums, self._depth + 1).read(value)
            self._checksums[key] = _checksum([write_lines(slot), [variant.closed for variant in slot.variants]])
        return self._checksums[key]


_STRING = {"type": "string"}


def _checksum(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


def _tuple_and_rest(part: dict[str, Any]) -> tuple[list[Any], Any]:
    """Return the schemas of an array's first items, and that of the others."""
    if isinstance(part.get("items"), list):  # Before draft 2020-12.
        return part["items"], part.get("additionalItems")
    return member(part, "prefixItems", list), part.get("items")
