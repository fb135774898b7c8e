"""What the baseline stores for one tool, prompt, resource or resource template."""

from typing import Any

from ..server_values import ListKind
from ..words import words_in
from .descriptions import count_own_words
from .lines import write_lines
from .model import Slot, fields_of
from .reading import SchemaReader
from .unions import Flattener, member

#: Each annotation, as MCP spells it and as its Python models do.
_ANNOTATIONS = {
    "destructive": ("destructiveHint", "destructive_hint"),
    "idempotent": ("idempotentHint", "idempotent_hint"),
    "open-world": ("openWorldHint", "open_world_hint"),
    "read-only": ("readOnlyHint", "read_only_hint"),
}


def item_name(kind: ListKind, item: dict[str, Any]) -> str:
    """Return the name of an item in a list of that kind. A resource that has none goes by its URI."""
    name: str = member(item, "name", str)
    if kind in ("resources", "resource_templates"):
        return name or _uri(item)
    return name


def item_facts(kind: ListKind, item: dict[str, Any]) -> dict[str, Any]:
    """Return what the floors hold of an item in a list of that kind, as JSON. A member of the wrong type is ignored."""
    facts: dict[str, Any] = {}
    problems: list[str] = []
    parameters = Slot()
    said: set[str] = set()
    if kind == "tools":
        parameters, said = _read("input", _either(item, "inputSchema", "input_schema"), problems)
        facts["parameters"] = write_lines(parameters)
        output = _either(item, "outputSchema", "output_schema")
        if output is not None:
            facts["output"] = write_lines(_read("output", output, problems)[0])
        facts["annotations"] = _annotations(member(item, "annotations", dict))
    elif kind == "prompts":
        parameters, said = _read("input", _arguments_schema(member(item, "arguments", list)), problems)
        facts["parameters"] = write_lines(parameters)
    else:
        facts["address"] = _uri(item)
    description = member(item, "description", str)
    if description.strip():
        described = {name for name, slots in fields_of([parameters]).items() if slots[0].words}
        facts["description_words"] = max(len(words_in(description)), 1)
        facts["description_own_words"] = count_own_words(description, said, described)
    facts["problems"] = problems
    return {key: value for key, value in facts.items() if value}


def _either(item: dict[str, Any], camel: str, snake: str) -> Any:
    return item.get(camel, item.get(snake))


def _uri(item: dict[str, Any]) -> str:
    return str(member(item, "uri", str) or member(item, "uriTemplate", str) or member(item, "uri_template", str))


def _read(role: str, schema: Any, problems: list[str]) -> tuple[Slot, set[str]]:
    """Return a schema's meaning and what its fields say, and add to `problems` what makes it invalid."""
    flattener = Flattener(schema)
    reader = SchemaReader(flattener)
    root = reader.read(schema)
    if not root.variants or any(variant.type not in ("object", "unknown") for variant in root.variants):
        problems.append(f"its {role} schema is not an object")
    for variant in root.variants:
        # Arguments are an object whatever the schema says, so the problem above is not also a change of type.
        if variant.type != "unknown":
            variant.type = "object"
    problems.extend(f"its {role} schema has a dangling $ref, {each}" for each in sorted(flattener.dangling))
    return root, reader.said


def _arguments_schema(arguments: list[Any]) -> dict[str, Any]:
    properties = {}
    required = []
    for argument in arguments:
        if isinstance(argument, dict) and isinstance(argument.get("name"), str):
            properties[argument["name"]] = {"type": "string", "description": argument.get("description")}
            if argument.get("required") is True:
                required.append(argument["name"])
    return {"type": "object", "properties": properties, "required": required}


def _annotations(annotations: dict[str, Any]) -> str:
    stated = []
    for name, spellings in _ANNOTATIONS.items():
        value = _either(annotations, *spellings)
        if isinstance(value, bool):
            stated.append(name if value else f"not {name}")
    return "; ".join(stated)
