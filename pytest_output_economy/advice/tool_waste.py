"""The fixes for a tool list. Each changes one tool in place, and leaves it accepting the same calls."""

import re
from collections.abc import Callable
from inspect import cleandoc
from typing import Any

from ..metrics.json_schema import INPUT_KEYS, OUTPUT_KEYS, SAFE_INTEGER, walk
from ..metrics.words import words_in
from . import schemas
from .pieces import as_json, decode_exactly
from .schemas import Json, roots_of

# Each keyword with the values, as JSON, at which it might as well be absent.
_SAYS_NOTHING = {
    "additionalProperties": ("true", "{}"),
    "propertyNames": ('{"type":"string"}',),
    "required": ("[]",),
    "description": ('""',),
    "minLength": ("0",),
    "minItems": ("0",),
    "uniqueItems": ("false",),
    "deprecated": ("false",),
    "minimum": (str(-SAFE_INTEGER),),
    "maximum": (str(SAFE_INTEGER),),
}
# These mean something else, or nothing, in some drafts before 2020-12, which is what MCP takes a schema to be.
_DIALECT_KEYWORDS = frozenset(
    {"additionalItems", "prefixItems", "dependencies", "dependentRequired", "dependentSchemas", "minContains"}
    | {"maxContains", "unevaluatedItems", "unevaluatedProperties", "$recursiveRef", "$dynamicRef", "$id", "id"}
)
_DEFAULT_HINTS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}
_WRAPPER_NAMES = ("result", "content", "text")
_ARGS_SECTION = re.compile(
    r"^(?P<indent>[ \t]*+)(?:Args|Arguments|Parameters):[ \t]*+\n(?P<entries>(?:(?P=indent)[ \t]++\S.*+\n?)++)",
    re.MULTILINE,
)
_ENTRY_NAME = re.compile(r"\s*(\w+)(?: \([^)\n]*\))?:")
_TERM = re.compile(r"[^\W_]+|[<>=!]+|-(?=\d)")


def for_tools(change: Callable[[Json], None]) -> Callable[[str], str]:
    """Return a function from a list's JSON to its JSON after `change` has been given each tool."""

    def rewrite(text: str) -> str:
        tools = decode_exactly(text)
        for tool in tools:
            change(tool)
        return as_json(tools)

    return rewrite


def drop_unused_definitions(tool: Json) -> None:
    """Drop the definitions that nothing in the tool's schemas refers to."""
    for root in roots_of(tool):
        schemas.drop_unused_definitions(root)


def inline_single_definitions(tool: Json) -> None:
    """Write each definition that is used once in the place where it is used."""
    for root in roots_of(tool):
        schemas.inline_single_definitions(root)


def drop_generated_titles(tool: Json) -> None:
    """A title that someone wrote stays: it may be all that explains a parameter or a choice."""
    for root in roots_of(tool):
        for name, schema in walk(root):
            title = schema.get("title")
            if not isinstance(title, str):
                continue
            is_class = schema is root or "properties" in schema or "enum" in schema
            if _letters(title) == _letters(name) or (is_class and " " not in title):
                del schema["title"]


def drop_dialects(tool: Json) -> None:
    """Drop `$schema` wherever the schema means the same in the dialect that MCP assumes."""
    for root in roots_of(tool):
        if "$schema" not in root:
            continue
        if "2020-12" in str(root["$schema"]) or not any(_needs_dialect(schema) for _, schema in walk(root)):
            del root["$schema"]


def drop_nulls(tool: Json) -> None:
    """Within a schema only a null `default` goes: `"const": null` is a rule."""
    for members in (tool, tool.get("annotations")):
        if isinstance(members, dict):
            for key, value in list(members.items()):
                if value is None and key not in INPUT_KEYS:
                    del members[key]
    for root in roots_of(tool):
        for _, schema in walk(root):
            if "default" in schema and schema["default"] is None:
                del schema["default"]


def drop_empty_keywords(tool: Json) -> None:
    """Empty `properties` and `items` stay, since some model APIs refuse an object or an array without them."""
    for root in roots_of(tool):
        keywords = set(_SAYS_NOTHING)
        for path in schemas.paths_referred_to(root):
            keywords -= set(path)
        if '"unevaluatedProperties"' in as_json(root):
            keywords.discard("additionalProperties")
        for _, schema in walk(root):
            for keyword in keywords.intersection(schema):
                if as_json(schema[keyword]) in _SAYS_NOTHING[keyword]:
                    del schema[keyword]


def drop_default_hints(tool: Json) -> None:
    """Drop the annotations that state what MCP assumes where they are absent."""
    if tool.get("execution") == {"taskSupport": "forbidden"}:
        del tool["execution"]
    annotations = tool.get("annotations")
    if not isinstance(annotations, dict):
        return
    for name, default in _DEFAULT_HINTS.items():
        if annotations.get(name) is default:
            del annotations[name]
    if not annotations:
        del tool["annotations"]


def drop_padding(tool: Json) -> None:
    """A description that was a docstring still has the function's indentation."""
    described = [tool]
    for root in roots_of(tool):
        described += [schema for _, schema in walk(root)]
    for each in described:
        description = each.get("description")
        if isinstance(description, str):
            each["description"] = min(cleandoc(description).strip(), description, key=len)


def drop_repeated_arguments(tool: Json) -> None:
    """Drop each entry of an `Args:` section that its parameter's own description already says."""
    description = tool.get("description")
    if not isinstance(description, str):
        return
    section = _ARGS_SECTION.search(description)
    if section is None:
        return
    parameters = {}
    for root in roots_of(tool, INPUT_KEYS):
        if isinstance(root.get("properties"), dict):
            parameters.update(root["properties"])
    kept = [entry for entry in _entries(section["entries"]) if not _repeats_parameter(entry, parameters)]
    before = description[: section.start()]
    after = description[section.end() :]
    if kept:
        tool["description"] = description[: section.start("entries")] + "".join(kept) + after
    elif words_in(before + after):
        tool["description"] = (before + after.lstrip("\n")).rstrip()


def drop_wrapper_schema(tool: Json) -> None:
    """Drop an output schema that only says that the tool returns text."""
    for key in OUTPUT_KEYS:
        match tool.get(key):
            case {"properties": dict(properties), **others} if len(properties) == 1 and "description" not in others:
                [(name, schema)] = properties.items()
                if name in _WRAPPER_NAMES and schema in _plain_strings(name):
                    del tool[key]


def drop_doubled_title(tool: Json) -> None:
    """Drop a title in the annotations that repeats the tool's own."""
    annotations = tool.get("annotations")
    if isinstance(annotations, dict) and tool.get("title") and annotations.get("title") == tool["title"]:
        del annotations["title"]
        if not annotations:
            del tool["annotations"]


def _plain_strings(name: str) -> list[Json]:
    return [{"type": "string"}, {"type": "string", "title": name.title()}]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


def _needs_dialect(schema: Json) -> bool:
    if not _DIALECT_KEYWORDS.isdisjoint(schema) or isinstance(schema.get("items"), list):
        return True
    if isinstance(schema.get("exclusiveMinimum"), bool) or isinstance(schema.get("exclusiveMaximum"), bool):
        return True
    # Older drafts ignore whatever stands beside a `$ref`.
    return "$ref" in schema and not schema.keys() <= {"$ref", *schemas.ANNOTATIONS}


def _entries(section: str) -> list[str]:
    """Split the lines of an `Args:` section. A line that is indented further goes on with the entry above it."""
    indent = section[: len(section) - len(section.lstrip())]
    return re.split(rf"(?<=\n)(?={indent}\S)", section)


def _repeats_parameter(entry: str, parameters: dict[str, Any]) -> bool:
    named = _ENTRY_NAME.match(entry)
    if named is None:
        return False
    parameter = parameters.get(named[1])
    if not isinstance(parameter, dict) or not isinstance(parameter.get("description"), str):
        return False
    # Each term must come in the same order, since "a before b" does not say "b before a". Searching an iterator uses
    # it up as far as the match, which keeps that order.
    said = iter(_TERM.findall(parameter["description"].casefold()))
    return all(term in said for term in _TERM.findall(entry[named.end() :].casefold()))
