"""Tell that a document fits its schema without jsonschema, which takes longer to load than a small suite to run.

The answer is "yes" or "not sure". jsonschema still decides, and explains, every document that this does not pass.
"""

import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

SCHEMAS = Path(__file__).parent.parent / "schemas"

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
_NO_RULE = ("$schema", "$defs", "$comment", "title", "description", "default", "x-fix")
#: For each keyword that needs no subschema: the types that it applies to, and the test of a value against its rule.
_TESTS: dict[str, tuple[tuple[type, ...], Callable[[Any, Any], object]]] = {
    "enum": (tuple(_TYPES), lambda value, rule: type(value) is str and value in rule),
    "minimum": ((int, float), lambda value, rule: value >= rule),
    "maximum": ((int, float), lambda value, rule: value <= rule),
    "exclusiveMinimum": ((int, float), lambda value, rule: value > rule),
    "minLength": ((str,), lambda value, rule: len(value) >= rule),
    "maxLength": ((str,), lambda value, rule: len(value) <= rule),
    "pattern": ((str,), lambda value, rule: re.search(rule, value)),
    "minItems": ((list,), lambda value, rule: len(value) >= rule),
    "minProperties": ((dict,), lambda value, rule: len(value) >= rule),
    "required": ((dict,), lambda value, rule: value.keys() >= set(rule)),
}


def surely_fits(document: Any, file: str) -> bool:
    """Whether `document` is certain to fit the schema in `schemas/<file>`."""
    return _fits(document, _schema(file), file)


def _fits(value: Any, schema: Any, file: str) -> bool:
    if isinstance(schema, bool):
        return schema
    return type(value) in _TYPES and all(_meets(value, keyword, schema, file) for keyword in schema)


def _meets(value: Any, keyword: str, schema: dict[str, Any], file: str) -> bool:
    rule = schema[keyword]
    if keyword in _TESTS:
        types, test = _TESTS[keyword]
        return type(value) not in types or bool(test(value, rule))
    if keyword == "type":
        allowed = [rule] if isinstance(rule, str) else rule
        return _TYPES[type(value)] in allowed or (type(value) is int and "number" in allowed)
    if keyword == "$ref":
        return _fits(value, *_resolve(rule, file))
    if keyword == "anyOf":
        return any(_fits(value, each, file) for each in rule)
    if keyword == "items":
        return type(value) is not list or all(_fits(item, rule, file) for item in value)
    if keyword == "properties":
        return type(value) is not dict or all(_fits(value[key], rule[key], file) for key in value if key in rule)
    if keyword == "additionalProperties":
        named = schema.get("properties", ())
        return type(value) is not dict or all(_fits(value[key], rule, file) for key in value if key not in named)
    return keyword in _NO_RULE


def _resolve(reference: str, file: str) -> tuple[Any, str]:
    """Return the subschema that a `$ref` in `file` points to, and the file that holds it."""
    other_file, _, pointer = reference.partition("#")
    file = other_file or file
    schema = _schema(file)
    for key in pointer.split("/")[1:]:
        schema = schema[int(key) if isinstance(schema, list) else key]
    return schema, file


@cache
def _schema(file: str) -> Any:
    return json.loads((SCHEMAS / file).read_bytes())
