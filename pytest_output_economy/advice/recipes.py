"""How to make each fix in a server. Much waste comes from the SDK, and not from code that anyone wrote."""

from typing import NamedTuple


class Recipe(NamedTuple):
    """For the Python SDK 2, FastMCP 4, and the TypeScript SDK with zod 4."""

    python: str
    fastmcp: str
    typescript: str


def _alike(python: str, typescript: str) -> Recipe:
    return Recipe(python, python, typescript)


_ONLY_TEXT = Recipe(
    "Use @server.tool(structured_output=False).",
    "Use @server.tool(output_schema=None), and return a string.",
    "Leave out outputSchema and structuredContent.",
)
_FOR_RESULTS = {
    "wrapped-text": _ONLY_TEXT,
    "copy": _ONLY_TEXT,
    "colour": _alike("Give the command that you run NO_COLOR=1.", "Use stripVTControlCharacters from node:util."),
    "repr": _alike(
        'Return json.dumps(value, separators=(",", ":")), and not str(value).', "Return JSON.stringify(value)."
    ),
    "spacing": _alike(
        'Return json.dumps(value, separators=(",", ":")).', "Return JSON.stringify(value), with no third argument."
    ),
    "escapes": _alike("Give json.dumps ensure_ascii=False.", "Use JSON.stringify, which keeps such characters."),
    "strings": _alike("Call json.loads on the text before you nest it.", "Call JSON.parse on it before you nest it."),
    "nulls": _alike(
        "Return model.model_dump(exclude_none=True).", "Use JSON.stringify(value, (key, item) => item ?? undefined)."
    ),
    "table": _alike(
        "Return shrink(json.dumps(rows)), from pytest_output_economy.levers, and annotate the result as Any.",
        "Return {columns, rows: rows.map(row => columns.map(name => row[name]))}.",
    ),
    "padding": _alike("Join columns with two spaces, and not with ljust.", "Join columns, and do not padEnd them."),
    "prefixes": _alike(
        "Return shrink(json.dumps(value), prefixes=True).",
        'Send {prefixes: {$a: base}}, and url.replace(base, "$a") for each.',
    ),
}
_FOR_LISTS = {
    "unused-defs": Recipe(
        "They come from a converter, not the SDK. Pass its tools through shrink before you list them.",
        "Build the tools with FastMCP.from_openapi, which gives each only what it uses.",
        "They come from a converter. Give registerTool zod schemas, from which only what is used is written.",
    ),
    "single-defs": Recipe(
        "Annotate the parameter with WithJsonSchema(Model.model_json_schema()).",
        "Leave dereference_schemas on.",
        "Take .meta({id}) off the schema.",
    ),
    "wrappers": _ONLY_TEXT,
    "titles": Recipe(
        'Give each model ConfigDict(json_schema_extra=lambda schema: schema.pop("title")). SDK 2 drops the others.',
        "Upgrade: version 4 drops them.",
        "Take title out of .meta().",
    ),
    "$schema": _alike(
        "The SDK writes none. Take it out of the schema that you supply.",
        "Use inputSchema: z.object({...}).meta({$schema: undefined}).",
    ),
    "nulls": _alike(
        "Write = Field(default_factory=lambda: None) for = None.", "Write .nullish() for .nullable().default(null)."
    ),
    "keywords": _alike(
        'Write Annotated[dict, WithJsonSchema({"type": "object"})] for dict.',
        "Write z.int().meta({minimum: undefined, maximum: undefined}) for z.int().",
    ),
    "args": Recipe(
        "Describe each parameter in Field(description=...), and delete the docstring's Args: section.",
        "Leave the description to the docstring, whose Args: section is then moved into the schema.",
        "Describe each parameter in .describe() alone.",
    ),
    "annotations": _alike(
        "Give ToolAnnotations only the hints that differ from MCP's defaults.",
        "Give only the hints that differ from MCP's defaults, and write registerTool(...).execution = undefined.",
    ),
    "doubled-titles": _alike(
        "Give title to @server.tool, and not to ToolAnnotations.", "Give title to registerTool, not to annotations."
    ),
    "padding": Recipe(
        "Use server.tool(description=inspect.getdoc(function)).",
        "Leave the description to the docstring, which is dedented.",
        "Do not indent the lines of a template literal.",
    ),
}


def recipe_for(kind: str, in_list: bool) -> Recipe | None:
    """Return the recipe for a kind of waste, in a tool list if `in_list` and else in a result, if it has one."""
    recipes = _FOR_LISTS if in_list else _FOR_RESULTS
    return recipes.get(kind)
