"""What the floors, the hosts' rules and the advice all need to know of a tool's JSON Schemas."""

from collections.abc import Iterator
from typing import Any

INPUT_KEYS = ("inputSchema", "input_schema")
OUTPUT_KEYS = ("outputSchema", "output_schema")
DEFINITION_KEYS = ("$defs", "definitions")
_BY_NAME = frozenset({"properties", "patternProperties", "dependentSchemas", *DEFINITION_KEYS})
_NESTED = frozenset(
    {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"}
    | {"additionalProperties", "unevaluatedProperties", "propertyNames"}
    | {"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
)
#: zod gives every integer this bound, which says nothing.
SAFE_INTEGER = 2**53 - 1


def walk(root: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield a schema and each one inside it, with the name of the property or definition that it is, or "".

    A default, an example or a parameter's name is no schema.
    """
    pending: list[tuple[str, Any]] = [("", root)]
    while pending:
        name, schema = pending.pop()
        if isinstance(schema, list):
            pending += [("", each) for each in schema]
        elif isinstance(schema, dict):
            yield name, schema
            for keyword, value in schema.items():
                if keyword in _NESTED:
                    pending.append(("", value))
                elif keyword in _BY_NAME and isinstance(value, dict):
                    pending += value.items()


def pointer_steps(pointer: str) -> tuple[str, ...]:
    """Return the keys and indexes of a JSON pointer, such as `#/$defs/Page`."""
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:])


def follow_pointer(value: Any, pointer: str) -> Any:
    """Return what a JSON pointer, such as `#/$defs/Page`, names within `value`, or None."""
    for step in pointer_steps(pointer):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        if not isinstance(value, dict):
            return None
        value = value.get(step)
    return value
