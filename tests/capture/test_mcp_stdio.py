import json
import os
import sys
from importlib import metadata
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
        (42, {}, "a value of type int"),
        (COMMAND, {"headers": {"a": "b"}}, "headers apply only"),
        ("http://127.0.0.1/mcp", {"env": {"a": "b"}}, "env applies only"),
    ],
)
def test_a_bad_target_is_refused(target, options, message):
    with pytest.raises(InputError, match=message):
        connect(target, **options)


def test_a_missing_or_old_sdk_names_the_remedy(monkeypatch):
    monkeypatch.setattr(metadata, "version", lambda name: "1.30.0")
    with pytest.raises(InputError, match=r"this is 1\.30\.0"):
        connect(COMMAND)
    monkeypatch.setattr(metadata, "version", lambda name: metadata.distribution("no-such-distribution"))
    with pytest.raises(InputError, match="pip install"):
        connect(COMMAND)
