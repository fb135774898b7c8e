import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_output_economy import CheckFailed, InputError, measure
from pytest_output_economy.capture.mcp import connect

COMMAND = [sys.executable, "-S", Path(__file__).with_name("wire_server.py")]
posix = pytest.mark.skipif(os.name == "nt", reason="needs process groups and signals")
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def server():
    with connect(COMMAND) as server:
        yield server


def test_a_list_holds_every_page_as_it_was_on_the_wire(server):
    tools = server.tools()
    assert [tool["name"] for tool in tools] == ["find", "echo", "now"]
    assert tools[2] == {"name": "now", "inputSchema": {"type": "object"}, "x-vendor": 1}
    assert (server.name, server.instructions) == ("notes", "Find first.")


def test_what_a_server_does_not_offer_is_an_empty_list(server):
    assert server.prompts() == server.resources() == server.resource_templates() == []


def test_a_result_is_measured_in_both_channels(server):
    reply = server.call("find")
    assert (reply.text, reply.structured, reply.is_error) == ("n1: Plan", {"id": "n1", "title": "Plan"}, False)
    assert measure(reply).text == 'n1: Plan{"id":"n1","title":"Plan"}'


@pytest.mark.parametrize(("tool", "text"), [("fail", "code: E_STALE"), ("absent", "Unknown tool: absent")])
def test_an_error_is_a_reply_and_the_connection_lives_on(server, tool, text):
    reply = server.call(tool)
    assert (reply.text, reply.is_error, measure(reply).failed) == (text, True, True)
    assert not server.call("find").is_error


def test_arguments_may_be_a_mapping_keywords_and_paths(server):
    reply = server.call("echo", {"tool": None, "é": [1]}, path=Path("a"), arguments=2)
    assert json.loads(reply.text) == {"tool": None, "é": [1], "path": "a", "arguments": 2}
    with pytest.raises(InputError, match="must be JSON values"):
        server.call("echo", value=object())


def test_a_server_starts_in_the_steady_environment(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    with connect(COMMAND, env={"KEY": "k"}) as server:
        seen = json.loads(server.call("environment").text)
    assert (seen["TZ"], seen["KEY"], "GITHUB_ACTIONS" in seen) == ("UTC", "k", False)


def test_a_server_with_only_the_newer_handshake_is_reached():
    with connect([*COMMAND, "modern"]) as server:
        assert (len(server.tools()), server.instructions, server.call("find").text) == (3, "Find first.", "n1: Plan")
        assert server.name == "notes"


def test_a_tool_whose_schema_is_empty_is_measured_so_that_the_loss_shows():
    with connect([*COMMAND, "bare"]) as server:
        assert measure(server.tools()).keeps == ("find()",)


@posix
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("dies-at-start", "During the handshake, .* exited with code 3"),
        ("junk-at-start", "During the handshake, .* not JSON-RPC to stdout: 'Listening on stdio'"),
        ("hangs-at-start", "During the handshake, .* did not answer in 3 s"),
        ("dies", "During tools/list, .* exited with code 3"),
        ("killed", "was killed by signal 9"),
        ("junk", "During tools/list, .* not JSON-RPC to stdout"),
        ("hangs", "During tools/list, .* did not answer in 3 s"),
        ("mute", "closed its stdout"),
        ("floods", "a line over the limit of 50,000 bytes"),
        ("repeats", "repeated the cursor 'again'"),
        ("endless", "more than the limit of 20 pages"),
        ("refuses", "answered with the error 'The index is locked'"),
        ("nameless", "a nameless or schemaless tool"),
        ("shapeless", "not valid MCP: tools: "),
    ],
)
def test_a_fault_is_named_with_the_end_of_stderr_and_leaves_no_process(fault, message, pids, monkeypatch):
    monkeypatch.setattr("pytest_output_economy.capture.mcp.server.MAX_PAGES", 20)
    monkeypatch.setattr("pytest_output_economy.capture.mcp.stdio.MAX_BYTES", 50_000)
    with pytest.raises(CheckFailed, match=message) as failure:
        connect([*COMMAND, fault], env={"PIDS": pids}, timeout=3 if "hangs" in fault else 30).tools()
    assert str(failure.value).endswith("the database is on fire")


def test_a_malformed_result_fails_and_so_does_each_later_request():
    server = connect([*COMMAND, "shapeless"])
    for _ in range(2):
        with pytest.raises(CheckFailed, match=r"During the call of find, .* not valid MCP: .*content"):
            server.call("find")


@posix
@pytest.mark.parametrize("manner", ["willing", "stubborn"])
def test_closing_ends_the_server_and_its_children(manner, pids):
    with connect([*COMMAND, manner], env={"PIDS": pids}) as server:
        assert server.tools()
    with pytest.raises(CheckFailed, match="is closed"):
        server.tools()


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("node server.js", {}, "or a command as"),
        (["no-such-server"], {}, "not on PATH"),
        (COMMAND, {"capabilities": ["root"]}, "names out of elicitation, roots, sampling"),
        (COMMAND, {"capabilities": "roots"}, "Give a list"),
        (COMMAND, {"capabilities": {"roots": True}}, "or a mapping"),
        ("http://127.0.0.1:port/mcp", {}, "URL is malformed"),
        ("http://127.0.0.1/mcp", {"headers": {"a: b": "c"}}, "A header's name"),
        (42, {}, "a value of type int"),
        (COMMAND, {"headers": {"a": "b"}}, "headers apply only"),
        ("http://127.0.0.1/mcp", {"env": {"a": "b"}}, "env applies only"),
    ],
)
def test_a_bad_target_is_refused(target, options, message):
    with pytest.raises(InputError, match=message):
        connect(target, **options)


def test_a_command_needs_no_sdk():
    script = f"""
import sys
sys.modules.update(mcp=None, anyio=None, pydantic=None, asyncio=None)
from pytest_output_economy.capture.mcp import connect
with connect({list(map(str, COMMAND))}) as server:
    print(server.call("find").text)
"""
    assert subprocess.check_output([sys.executable, "-W", "error", "-c", script], text=True) == "n1: Plan\n"


def test_lists_and_instructions_know_what_they_are(server):
    lists = [server.tools(), server.prompts(), server.resources(), server.resource_templates()]
    assert [each.kind for each in lists] == ["tools", "prompts", "resources", "resource_templates"]
    assert not any(each.private for each in [*lists, server.instructions])


def test_a_reply_knows_that_its_tool_promised_a_structured_result():
    with connect([*COMMAND, "promises"]) as server:
        replies = [server.call(tool) for tool in ("echo", "now", "fail")]
    assert [reply.promised_structured for reply in replies] == [True, False, False]
    assert list(replies[0]) == ["jsonrpc", "result"]


@pytest.mark.parametrize("fault", ["refuses", "repeats", "nameless"])
def test_calls_go_on_when_the_tool_list_cannot_be_had(fault):
    with connect([*COMMAND, fault]) as server:
        assert [server.call("echo").promised_structured for _ in range(2)] == [False, False]


def test_the_tool_list_is_not_asked_for_until_a_reply_needs_it():
    with connect([*COMMAND, "dies"]) as server:
        assert server.call("find").structured
        assert server.call("fail").is_error
        assert server.call("echo").text == "{}"
        with pytest.raises(CheckFailed, match="exited with code 3"):
            server.call("echo")


@pytest.mark.parametrize("handshake", ["older", "modern"])
@pytest.mark.parametrize("capabilities", [["roots"], {"roots": {"listChanged": True}}])
def test_capabilities_change_what_a_server_lists(handshake, capabilities):
    with connect([*COMMAND, handshake], capabilities=capabilities) as server:
        assert server.tools()[-1]["name"] == "roots"


@pytest.mark.parametrize(
    ("method", "capabilities", "answer"),
    [
        ("ping", [], {"result": {}}),
        ("roots/list", ["roots"], {"result": {"roots": []}}),
        ("roots/list", [], {"error": {"code": -32600, "message": "List roots not supported"}}),
        ("elicitation/create", ["elicitation"], {"result": {"action": "decline"}}),
        ("sampling/createMessage", ["sampling"], {"error": {"code": -32600, "message": "Sampling not supported"}}),
        ("unheard/of", [], {"error": {"code": -32601, "message": "Method not found"}}),
    ],
)
def test_a_servers_own_request_is_answered(method, capabilities, answer):
    with connect(COMMAND, capabilities=capabilities) as server:
        assert json.loads(server.call("ask", method=method).text) == {"jsonrpc": "2.0", "id": 2, **answer}


@pytest.mark.parametrize(("methods", "responses"), [([], None), (["roots/list"], {"roots/list": {"roots": []}})])
def test_input_required_is_followed_to_the_final_result(methods, responses):
    with connect([*COMMAND, "modern"], capabilities=["roots"]) as server:
        assert json.loads(server.call("resume", rounds=3, methods=methods).text) == responses


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ([], "did not answer in 3 s"),
        (["roots/list"], "still asked for input after 10 rounds"),
        (["elicitation/create"], "needs an answer to 'elicitation/create'.* capabilities"),
    ],
)
def test_input_required_that_cannot_end_is_never_measured(methods, message):
    server = connect([*COMMAND, "modern"], capabilities=["roots"], timeout=3)
    with pytest.raises(CheckFailed, match=message):
        server.call("resume", rounds=10_000, methods=methods)
