"""Shrink the `$defs` of a tool's JSON Schemas."""

import re
from collections import Counter
from typing import Any
from urllib.parse import unquote

from ..metrics.json_schema import DEFINITION_KEYS, INPUT_KEYS, OUTPUT_KEYS, pointer_steps, walk
from .pieces import as_json

Json = dict[str, Any]

#: The keywords that refuse no value.
ANNOTATIONS = frozenset({"description", "title", "default", "examples", "deprecated"})
_REF = re.compile(r'"\$ref":"([^"]*)"')
# With any of these, a `$ref` cannot be followed by reading it as a path from the root.
_OTHER_ADDRESSING = re.compile(r'"\$(?:id|anchor|dynamic\w+|recursive\w+)":|"\$ref":"(?!#"|#/[^"\\]*")')


def roots_of(tool: Json, keys: tuple[str, ...] = INPUT_KEYS + OUTPUT_KEYS) -> list[Json]:
    """Return the schemas that a tool has under these keys."""
    return [tool[key] for key in keys if isinstance(tool.get(key), dict)]


def paths_referred_to(schema: object) -> list[tuple[str, ...]]:
    """Return the steps of each `$ref`. It searches the text, so that one under an unknown keyword counts too."""
    return [pointer_steps(unquote(pointer)) for pointer in _REF.findall(as_json(schema))]


def drop_unused_definitions(root: Json) -> None:
    """Drop the definitions that no chain of `$ref` reaches from the rest of the schema."""
    definitions = _definitions(root)
    if not definitions:
        return
    pending = paths_referred_to(_without_definitions(root))
    while pending:
        place = pending.pop()[:2]
        if place in definitions:
            pending += paths_referred_to(definitions.pop(place))
    for place in definitions:
        _drop_definition(root, place)


def inline_single_definitions(root: Json) -> None:
    """Write a definition that has one `$ref` in the place of that `$ref`."""
    definitions = _definitions(root)
    if not definitions:
        return
    uses = Counter(path[:2] for path in paths_referred_to(root))
    # A walk goes on into what has just been written in, so it need not start from a definition that is used once.
    body = _without_definitions(root)
    shared = [definition for place, definition in definitions.items() if uses[place] > 1]
    for _, schema in walk([body, *shared]):
        if schema is body or not isinstance(schema.get("$ref"), str):
            continue
        [place] = paths_referred_to({"$ref": schema["$ref"]})
        if uses[place] == 1 and _can_merge(schema, definitions.get(place)):
            del schema["$ref"]
            schema.update(definitions[place])
            _drop_definition(root, place)


def _without_definitions(root: Json) -> Json:
    return {key: value for key, value in root.items() if key not in DEFINITION_KEYS}


def _definitions(root: Json) -> dict[tuple[str, ...], Any]:
    """Return the root's definitions by their paths, or none if it is not certain which of them are used."""
    definitions: dict[tuple[str, ...], Any] = {}
    for key in DEFINITION_KEYS:
        if isinstance(root.get(key), dict):
            for name, definition in root[key].items():
                definitions[key, name] = definition
    if definitions and _OTHER_ADDRESSING.search(as_json(root)):
        return {}
    return definitions


def _can_merge(referrer: Json, definition: object) -> bool:
    if not isinstance(definition, dict):
        return False
    for keyword in referrer.keys() - {"$ref"}:
        if keyword not in ANNOTATIONS or definition.get(keyword, referrer[keyword]) != referrer[keyword]:
            return False
    return True


def _drop_definition(root: Json, place: tuple[str, ...]) -> None:
    key, name = place
    del root[key][name]
    if not root[key]:
        del root[key]
