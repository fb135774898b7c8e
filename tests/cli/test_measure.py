import json

import pytest

from pytest_output_economy import measure
from pytest_output_economy.cli import measure as module

ROWS = {"rows": [{"id": "ISS-1", "owner": None}, {"id": "ISS-2", "owner": None}], "nextCursor": "abc"}
TOOLS = [
    {"name": "get", "inputSchema": {"title": "Get"}, "outputSchema": {"type": "object"}},
    {"name": "search", "description": "Find issues by their words, newest first.", "inputSchema": {"type": "object"}},
]


def test_json_is_measured_as_it_is_written_with_its_largest_paths_and_waste(project):
    text = json.dumps(ROWS, indent=2)
    project.write("page.json", text)
    project.cli("measure", "page.json").passes(
        f"page.json: {len(text)} bytes, 13 lines, 2 refs, 0 hints", "keeps: nextCursor", "All of these together"
    )
    data = project.cli("measure", "page.json", "--json").json
    assert {"where": "$.rows[*].owner (null)", "bytes": 26} in data["largest"]
    assert [each["kind"] for each in data["waste"]] == ["spacing", "nulls"]
    assert data["bytes"] - data["saving"] == len('{"rows":[{"id":"ISS-1"},{"id":"ISS-2"}],"nextCursor":"abc"}')
    assert data["tokens"] is None


def test_a_tool_list_has_the_figure_of_check_and_that_which_every_host_shows(project):
    response = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": TOOLS}}, indent=2)
    whole = measure(TOOLS).bytes
    shown = whole - len(',"outputSchema":{"type":"object"}')
    project.cli("measure", "-", stdin=response).passes(f"tool list): {whole} bytes", f"every host shows: {shown} bytes")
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
        (["-", "--keep=total"], b"", "NAME=SELECTOR"),
        (["-", "--refs=("], b"", "not a valid regular expression"),
    ],
)
def test_bad_input_exits_2(project, monkeypatch, arguments, stdin, message):
    monkeypatch.setattr(module, "MAX_BYTES", 100)
    project.cli("measure", *arguments, stdin=stdin).exits(2, message)
