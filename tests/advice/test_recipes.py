"""Each Python recipe, tried on the real SDK: the server has the waste without it, and not with it."""

import inspect
import json
from typing import Annotated, Any

import pytest
from fastmcp import FastMCP
from mcp.server import MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from pytest_output_economy import measure
from pytest_output_economy.advice.breakdown import break_down
from pytest_output_economy.advice.fixes import LOSSLESS, PREFIXES
from pytest_output_economy.advice.recipes import recipe_for
from pytest_output_economy.capture.mcp import connect
from pytest_output_economy.levers import shrink

ROWS = [{"id": n, "title": "Café", "url": f"https://tracker.example/api/v2/shop/issues/{n}"} for n in range(9)]
BOTH = (MCPServer, FastMCP)


class Filter(BaseModel):
    state: str
    owner: str | None = None


class Untitled(BaseModel):
    model_config = ConfigDict(json_schema_extra=lambda schema: schema.pop("title"))
    state: str


def taking(annotation, default=inspect.Parameter.empty, doc=None):
    def tool(query):
        return "found"

    tool.__annotations__ = {"query": annotation}
    tool.__defaults__ = None if default is inspect.Parameter.empty else (default,)
    tool.__doc__ = doc
    return tool


def giving(value, annotation=Any):
    def tool():
        return value

    tool.__annotations__ = {"return": annotation}
    return tool


def output_of(sdk, function, options, in_list):
    server = sdk("test")
    server.tool(**options)(function)
    with connect(server) as client:
        return measure(client.tools() if in_list else client.call("tool"))


def kinds_in(output):
    found = break_down(output, None)
    return {each.kind for each in [*found.waste, *found.tradeoffs, found.prefixes] if each}


def assert_cured(kind, before, after):
    assert kind in kinds_in(before) - kinds_in(after)
    assert after.bytes < before.bytes


DESCRIBED = Annotated[str, Field(description="The words to find")]
ARGS = "Find issues.\n\nArgs:\n    query: The words to find\n"
INDENTED = taking(str, doc="Find.\n\n        Then read.\n        ")
PLAIN = taking(str)
LISTS = [
    (MCPServer, "wrappers", giving("a", str), {}, giving("a", str), {"structured_output": False}),
    (FastMCP, "wrappers", giving("a", str), {}, giving("a", str), {"output_schema": None}),
    (MCPServer, "titles", taking(Filter), {}, taking(Untitled), {}),
    (
        MCPServer,
        "single-defs",
        taking(Filter),
        {},
        taking(Annotated[Filter, WithJsonSchema(Filter.model_json_schema())]),
        {},
    ),
    (MCPServer, "args", taking(DESCRIBED, doc=ARGS), {}, taking(DESCRIBED, doc="Find issues."), {}),
    (FastMCP, "args", taking(DESCRIBED), {"description": ARGS}, taking(str, doc=ARGS), {}),
    (
        MCPServer,
        "padding",
        INDENTED,
        {"description": INDENTED.__doc__},
        INDENTED,
        {"description": inspect.getdoc(INDENTED)},
    ),
    (FastMCP, "padding", INDENTED, {"description": INDENTED.__doc__}, INDENTED, {}),
]
for sdk in BOTH:
    LISTS += [
        (sdk, "nulls", taking(int | None, None), {}, taking(int | None, Field(default_factory=lambda: None)), {}),
        (sdk, "keywords", taking(dict), {}, taking(Annotated[dict, WithJsonSchema({"type": "object"})]), {}),
        (sdk, "annotations", PLAIN, {"annotations": ToolAnnotations(open_world_hint=True)}, PLAIN, {}),
        (
            sdk,
            "doubled-titles",
            PLAIN,
            {"title": "T", "annotations": ToolAnnotations(title="T")},
            PLAIN,
            {"title": "T"},
        ),
    ]


@pytest.mark.parametrize(("sdk", "kind", "before", "options", "after", "new_options"), LISTS)
def test_a_recipe_for_a_tool_list_works(sdk, kind, before, options, after, new_options):
    assert_cured(kind, output_of(sdk, before, options, in_list=True), output_of(sdk, after, new_options, in_list=True))


@pytest.mark.parametrize("sdk", BOTH)
@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("repr", str(ROWS), json.dumps(ROWS, separators=(",", ":"), ensure_ascii=False)),
        ("spacing", json.dumps(ROWS, indent=2), json.dumps(ROWS, separators=(",", ":"))),
        ("escapes", json.dumps(ROWS), json.dumps(ROWS, ensure_ascii=False)),
        ("strings", {"body": json.dumps(ROWS)}, {"body": ROWS}),
        ("nulls", Filter(state="open"), Filter(state="open").model_dump(exclude_none=True)),
        ("table", ROWS, lambda: shrink(json.dumps(ROWS))),
        ("prefixes", ROWS, lambda: shrink(json.dumps(ROWS), prefixes=True)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
def test_a_recipe_for_a_result_works(sdk, kind, before, after):
    after = after() if callable(after) else after
    assert_cured(kind, *(output_of(sdk, giving(value), {}, in_list=False) for value in (before, after)))


@pytest.mark.parametrize(
    ("sdk", "options"), [(MCPServer, {"structured_output": False}), (FastMCP, {"output_schema": None})]
)
def test_the_recipe_for_a_second_copy_works(sdk, options):
    once = output_of(sdk, giving("found", str), options, in_list=False)
    assert_cured("wrapped-text", output_of(sdk, giving("found", str), {}, in_list=False), once)
    assert_cured("copy", output_of(sdk, giving(Filter(state="open"), Filter), {}, in_list=False), once)


@pytest.mark.parametrize("fix", [*LOSSLESS, PREFIXES], ids=lambda fix: fix.kind)
def test_each_fix_has_a_recipe(fix):
    assert recipe_for(fix.kind, in_list=True) or recipe_for(fix.kind, in_list=False)
