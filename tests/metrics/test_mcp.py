import asyncio
import json

import fastmcp
import mcp
import pytest
from fastmcp.exceptions import ToolError
from mcp import types
from mcp.server.mcpserver import MCPServer

from pytest_output_economy import measure

ROW = '{"id":"ISS-1"}'


def text(words):
    return {"type": "text", "text": words}


def response(result):
    return {"jsonrpc": "2.0", "id": 1, "result": result}


def parameters(schema):
    keeps = measure([{"name": "t", "inputSchema": schema}]).keeps
    return {keep[2:-1] for keep in keeps} - {""}


@pytest.fixture(
    scope="module", params=[(MCPServer, mcp.Client), (fastmcp.FastMCP, fastmcp.Client)], ids=["sdk", "fastmcp"]
)
def served(request):
    """What a real client and server return, raised or not."""
    make_server, connect = request.param
    server = make_server("issues")

    @server.tool()
    def search(query: str) -> dict[str, str]:
        """Find issues."""
        return {"id": "ISS-1"}

    async def talk():
        async with connect(server) as client:
            calls = {
                "tools": client.list_tools(),
                "own tools": server.list_tools(),
                "result": client.call_tool("search", {"query": "a"}),
                "own result": server.call_tool("search", {"query": "a"}),
                "bad call": client.call_tool("search", {}),
                "protocol error": client.read_resource("absent://file"),
            }
            return dict(zip(calls, await asyncio.gather(*calls.values(), return_exceptions=True), strict=True))

    return asyncio.run(talk())


@pytest.mark.parametrize("which", ["result", "own result"])
def test_a_real_result_is_its_text_and_its_structured_content(served, which):
    page = measure(served[which])
    assert (page.kind, page.failed, page.handles) == ("result", False, ("ISS-1",))
    assert [(part.channel, json.loads(part.content)) for part in page.parts] == [
        ("text", {"id": "ISS-1"}),
        ("structured", {"id": "ISS-1"}),
    ]


def test_a_real_tool_list_measures_the_same_from_the_client_and_the_server(served):
    listed, own = measure(served["tools"]), measure(served["own tools"])
    assert listed.keeps == own.keeps == ("search()", "search() description", "search(query)")
    assert json.loads(listed.text) == json.loads(own.text)
    assert "inputSchema" in json.loads(listed.text)[0]


@pytest.mark.parametrize(("which", "word"), [("bad call", "query"), ("protocol error", "absent://file")])
def test_a_real_failure_is_an_error_whether_returned_or_raised(served, which, word):
    page = measure(served[which])
    assert page.failed
    assert word in page.text


RESULT = {"content": [text("one row")], "structuredContent": {"id": "ISS-1"}, "_meta": {"version": "1.2"}}
BLOCK = types.TextContent(text="one row")


@pytest.mark.parametrize(
    "value",
    [
        RESULT,
        response(RESULT | {"fromANewerProtocol": 1}),
        types.CallToolResult.model_validate(RESULT),
        types.CallToolResult.model_validate(RESULT).model_dump(),
        types.JSONRPCResponse.model_validate(response(RESULT)),
        ([BLOCK], {"id": "ISS-1"}),
    ],
)
def test_every_form_of_a_result_measures_alike_without_its_envelope(value):
    page = measure(value)
    assert (page.text, page.lines, page.failed) == ("one row" + ROW, 2, False)


@pytest.mark.parametrize(
    "value",
    [
        {"content": [text("no")], "isError": True},
        {"content": [text("no")], "is_error": True},
        {"content": None, "isError": True},
        {"content": [{"type": "hologram"}], "isError": True},
        response({"content": None, "isError": True, "extra": 1}),
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "no"}},
        types.CallToolResult(content=[BLOCK], is_error=True),
        ToolError("no"),
    ],
)
def test_no_form_of_a_failure_passes_for_a_success(value):
    assert measure(value).failed


@pytest.mark.parametrize(
    "value", [{"content": "an article"}, {"content": [text("a")], "author": "Bob"}, {"tools": ["saw"]}, [text("a")]]
)
def test_json_that_only_resembles_mcp_is_measured_whole(value):
    assert json.loads(measure(value).text) == value


def test_base64_is_counted_apart_in_every_place():
    image = {"type": "image", "mimeType": "image/png", "data": "A" * 100}
    blob = {"type": "resource", "resource": {"uri": "file://a", "blob": "B" * 20, "_meta": {"version": 1}}}
    page = measure({"content": [image, blob], "structuredContent": {"content": [image]}})
    assert page.media == 220
    assert page.text == (
        '{"content":[{"type":"image","mimeType":"image/png"}]}{"type":"resource","resource":{"uri":"file://a"}}'
    )
    assert sum(page.shape.values()) == page.bytes


def test_a_keep_is_recorded_for_each_channel_that_has_it():
    def keeps(words):
        value = {"content": [text(words)], "structuredContent": {"cursor": "c-1"}}
        return measure(value, keep={"cursor": r"c-\d"}).keeps

    assert keeps("next: c-1") == ("structured:cursor", "text:cursor")
    assert keeps("no more") == ("structured:cursor",)


def test_a_tool_list_keeps_its_tools_and_has_no_other_defaults():
    tools = [
        {"name": "get", "description": " ", "inputSchema": {"properties": {"id": {"default": "@e1"}, "hint": {}}}},
        {"name": "list", "description": "All.", "inputSchema": {}},
    ]
    page = measure(response({"tools": tools, "nextCursor": "2"}))
    assert json.loads(page.text) == tools
    assert page.keeps == ("get()", "get(hint)", "get(id)", "list()", "list() description")
    assert (page.refs, page.hints, list(page.shape)) == (0, 0, ["get", "list"])
    assert sum(page.shape.values()) == page.bytes - len("[")


FILTER = {"properties": {"state": {}}}


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"filter": FILTER}},
        {"properties": {"filter": {"anyOf": [{"items": FILTER}, {"type": "null"}]}}},
        {"properties": {"filter": {"$ref": "#/$defs/Filter"}}, "$defs": {"Filter": FILTER}},
        {"properties": {"filter": {"$ref": "#/$defs/a~1b%20c/anyOf/1"}}, "$defs": {"a/b c": {"anyOf": [{}, FILTER]}}},
    ],
)
def test_a_nested_parameter_has_one_name_however_the_schema_is_laid_out(schema):
    assert parameters(schema) == {"filter", "filter.state"}


def test_a_schema_that_refers_to_itself_ends():
    assert parameters({"properties": {"child": {"$ref": "#"}}}) == {"child", "child.child"}
