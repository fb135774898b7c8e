import json
import sys

import pytest

from pytest_output_economy import measure
from pytest_output_economy.cli import measure as module
from pytest_output_economy.gate.samples import render_sample, sample_of

ROWS = {"rows": [{"id": "ISS-1", "owner": None}, {"id": "ISS-2", "owner": None}], "nextCursor": "abc"}
TOOLS = [
    {"name": "get", "inputSchema": {"title": "Get"}, "outputSchema": {"type": "object"}},
    {"name": "search", "description": "Find issues by their words, newest first.", "inputSchema": {"type": "object"}},
]
RESULT = {"content": [{"type": "text", "text": json.dumps(ROWS, indent=2)}], "structuredContent": ROWS}
SERVER = f"""
import json, sys

HELLO = dict(protocolVersion="2025-06-18", serverInfo=dict(name="tracker"), instructions="Ask first.")
ANSWERS = {{"initialize": HELLO | dict(capabilities=dict(tools={{}})), "tools/list": dict(tools={TOOLS})}}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = ANSWERS.get(request["method"])
        answer = dict(result=result) if result else dict(error=dict(code=-32601, message="Unknown method"))
        print(json.dumps(dict(jsonrpc="2.0", id=request["id"], **answer)), flush=True)
"""


def test_json_is_measured_as_it_is_written_with_its_largest_paths_and_waste(project):
    text = json.dumps(ROWS, indent=2)
    project.write("page.json", text)
    project.cli("measure", "page.json").passes(
        f"page.json: {len(text)} bytes, 13 lines, 55 o200k_base tokens, 2 refs, 0 hints",
        "keeps: nextCursor",
        "All of these together",
    )
    data = project.cli("measure", "page.json", "--json").json
    assert {"where": "$.rows[*].owner (null)", "bytes": 26} in data["largest"]
    assert [each["kind"] for each in data["waste"]] == ["spacing", "nulls"]
    assert data["bytes"] - data["saving"] == len('{"rows":[{"id":"ISS-1"},{"id":"ISS-2"}],"nextCursor":"abc"}')


def test_without_the_extra_tokens_are_absent_and_savings_are_in_bytes(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "toktok", None)
    data = project.cli("measure", "-", "--json", stdin=json.dumps(ROWS)).json
    assert (data["tokens"], data["saving_tokens"], data["saving"]) == (None, None, 36)


def test_apply_prints_the_output_with_the_saving_that_was_promised(project):
    text = json.dumps(ROWS, indent=2) + "\n"
    fixed = project.cli("measure", "-", "--apply", stdin=text).passes().text
    assert fixed == '{"rows":[{"id":"ISS-1"},{"id":"ISS-2"}],"nextCursor":"abc"}\n'
    assert project.cli("measure", "-", "--json", stdin=text).json["saving"] == len(text) - len(fixed)


@pytest.mark.parametrize("value", [RESULT, TOOLS, ROWS], ids=["result", "tools", "json"])
def test_a_saved_sample_gets_the_advice_and_the_fixes_of_its_output(project, value):
    project.write("output.json", json.dumps(value, separators=(",", ":")))
    project.write("sample.txt", render_sample(sample_of(measure(value))))
    output, sample = (project.cli("measure", name, "--json").json for name in ("output.json", "sample.txt"))
    assert sample["waste"]
    for key in ("kind", "bytes", "waste", "tradeoffs"):
        assert sample[key] == output[key]
    output, sample = (project.cli("measure", name, "--apply").json for name in ("output.json", "sample.txt"))
    assert sample == output


def test_a_second_copy_is_shown_apart_with_the_hosts_where_it_costs_no_tokens(project):
    project.cli("measure", "-", "--sdk=python", stdin=json.dumps(RESULT)).passes(
        "may take a waiver", "claude-code, codex, gemini-cli each show the model one copy", "structured_output=False"
    )


def test_a_live_server_has_its_tool_list_measured(project):
    project.write("server.py", SERVER)
    outcome = project.cli("measure", "--mcp", "--", sys.executable, "server.py")
    outcome.passes("tracker (an MCP tool list)", "instructions add 10 bytes", "Drop the generated title")


def test_a_tool_list_has_the_figure_of_check_and_that_which_a_model_reads(project):
    response = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": TOOLS}}, indent=2)
    whole = measure(TOOLS).bytes
    shown = whole - len(',"outputSchema":{"type":"object"}')
    project.cli("measure", "-", stdin=response).passes(f"tool list): {whole} bytes", f"a model reads: {shown} bytes")
    assert project.cli("measure", "-", "--json", stdin=response).json["largest"][0]["where"] == "search"


def test_plain_text_shows_its_longest_lines_as_inert_text(project):
    outcome = project.cli("measure", "-", stdin="short\n##[error]\x1b]0;title a longer line\n")
    outcome.passes("line 2: #\\#[error]\\x1b]0;title", "waste: none found")
    assert outcome.text.index("line 2") < outcome.text.index("line 1")


def test_empty_input_is_zero(project):
    project.cli("measure", "-", stdin="").passes("0 bytes, 0 lines")


def test_a_file_saved_on_windows_gives_the_same_figures(project):
    text = json.dumps(ROWS, indent=2).encode()
    clean = project.cli("measure", "-", "--json", stdin=text).json
    assert project.cli("measure", "-", "--json", stdin=b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")).json == clean


def test_selectors_can_be_tried_out(project):
    options = ("--refs", r"ISS-\d", "--scrub", r"\d\d:\d\d", "--keep", r"next=next=(\w+)")
    project.cli("measure", "-", *options, stdin="ISS-1 at 12:30 next=a").passes("24 bytes", "1 ref,", "keeps: next")
    project.cli("measure", "-", *options, stdin="ISS-1").fails("the keep 'next' is gone")


def test_a_cut_exits_1(project):
    text = "x" * 35_000
    project.settings('hosts = ["claude-code"]')
    project.cli("measure", "-", stdin=text).passes("not checked: claude-code's limit of 25,000 tokens")
    project.cli("measure", "-", "--channel=shell", stdin=text).fails("limit of 30,000", "column 30,001")
    data = project.cli("measure", "-", "--host=opencode", "--json", stdin="\n" * 2_001).fails().json
    assert "opencode would cut it: 2,001 lines" in data["problems"][0]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["absent.txt"], b"", "absent.txt"),
        (["-"], b"caf\xe9", "byte 3 is not UTF-8"),
        (["-"], b"x" * 101, "over the limit"),
        (["-", "--host=claude"], b"", "Did you mean 'claude-code'"),
        (["a.json", "b.json"], b"", "takes one FILE"),
        (["-", "--prefixes"], b"", "goes with --apply"),
        (["-", "--apply", "--json"], b"", "prints only the output"),
        (["-"], render_sample(sample_of(measure(""))).partition("\n")[0].encode() + b"\nmore", "sample was edited"),
        (["-", "--keep=total"], b"", "NAME=SELECTOR"),
        (["-", "--refs=("], b"", "not a valid regular expression"),
    ],
)
def test_bad_input_exits_2(project, monkeypatch, arguments, stdin, message):
    monkeypatch.setattr(module, "MAX_BYTES", 100)
    project.cli("measure", *arguments, stdin=stdin).exits(2, message)
