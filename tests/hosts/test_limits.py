import json
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pytest_output_economy
from pytest_output_economy import InputError, measure
from pytest_output_economy.hosts.cuts import describe_cut
from pytest_output_economy.hosts.limits import Fit, fit, host_notice, hosts_for
from pytest_output_economy.hosts.table import CHANNELS, HOSTS
from pytest_output_economy.hosts.tool_lists import tool_list_sizes
from pytest_output_economy.metrics.sample import Part, Sample
from pytest_output_economy.metrics.tokens import Tokenizer
from pytest_output_economy.settings import Settings
from pytest_output_economy.settings.documents import validate

WORDS = Tokenizer("words", str.split)


def held(value, host="claude-code", name="page", limits=None, tokenizer=None):
    settings = Settings(Path(), "pyproject.toml", {"hosts": [host], "host-limits": {host: limits} if limits else {}})
    return fit(hosts_for(settings), name, measure(value), tokenizer)


def result(text, structured=None):
    return {"content": [{"type": "text", "text": text}], "structuredContent": structured}


def command(text, code=0):
    return CompletedProcess([], code, text, "")


def tools(description="", **schema):
    return [{"name": "search", "description": description, "inputSchema": {"type": "object", **schema}}]


@pytest.mark.parametrize(
    ("host", "name", "carry", "limit", "phrase"),
    [
        ("claude-code", "page", result, 50_000, "cut its text: 50,001 characters"),
        ("claude-code", "page", str, 50_000, "for a tool result (as of January 2027)"),
        ("claude-code", "page", command, 30_000, "for a command's output"),
        ("claude-code", "page", lambda text: command(text, 1), 10_000, "for a failed command's output"),
        ("claude-code", "page", tools, 4_096, "the description of search"),
        ("claude-code", "memory.instructions", str, 4_096, "for a server's instructions"),
        ("claude-code", "lint.hook", command, 10_000, "for a hook's output"),
        ("opencode", "page", result, 51_200, "51,201 bytes"),
    ],
)
def test_each_channel_allows_its_limit_and_no_more(host, name, carry, limit, phrase):
    assert held(carry("x" * limit), host, name).cuts == []
    (cut,) = held(carry("x" * limit + "!"), host, name).cuts
    assert phrase in cut
    assert f"line 1, column {limit + 1:,}: '!'" in cut


def test_a_limit_on_lines_falls_at_the_start_of_the_next():
    assert held("row\n" * 2_000, "opencode").cuts == []
    assert "line 2,001, column 1: 'next: abc'" in held("row\n" * 2_000 + "next: abc", "opencode").cuts[0]


def test_characters_are_counted_as_javascript_counts_them():
    assert held("é" * 50_000).cuts == []
    assert "50,002 characters" in held("🙂" * 25_001).cuts[0]


@pytest.mark.parametrize(
    ("host", "name", "carry", "limit", "head"),
    [
        ("codex", "page", result, 48_000, 24_000),
        ("codex", "page", command, 40_000, 20_000),
        ("gemini-cli", "page", lambda text: command(text, 1), 40_000, 8_000),
        ("gemini-cli", "lint.hook", command, 40_000, 8_000),
    ],
)
def test_some_hosts_cut_the_middle(host, name, carry, limit, head):
    assert held(carry("x" * limit), host, name) == Fit([], [])
    (cut,) = held(carry("x" * (limit + 100)), host, name).cuts
    assert f"from line 1, column {head + 1:,}:" in cut
    assert f"up to line 1, column {head + 101:,}:" in cut


def test_a_token_limit_is_counted_with_the_tokenizer():
    assert held("w " * 25_000, tokenizer=WORDS) == Fit([], [])
    (cut,) = held("w " * 25_001, limits={"result": {"characters": False}}, tokenizer=WORDS).cuts
    assert "25,001 words tokens is over its limit of 25,000" in cut


def test_a_token_limit_without_a_tokenizer_is_not_checked():
    assert held("word") == Fit([], ["claude-code's limit of 25,000 tokens, as no tokenizer is set"])


def resource(text):
    block = {"type": "resource", "resource": {"uri": "x://a", "text": text}}
    return {"content": [block], "structuredContent": {"n": 1}}


@pytest.mark.parametrize(
    ("value", "cutting"),
    [
        (result("x" * 60_000), ["claude-code", "codex", "gemini-cli", "opencode"]),
        (result("x" * 60_000, {"n": 1}), ["gemini-cli", "opencode"]),
        (result("ok", {"rows": "x" * 60_000}), ["claude-code", "codex", "opencode"]),
        (result("x" * 30_000, {"rows": "x" * 30_000}), []),
        (resource("x" * 60_000), ["claude-code", "gemini-cli", "opencode"]),
        (resource('"' * 30_000), []),
    ],
)
def test_each_host_is_held_to_the_part_of_a_result_that_it_shows(value, cutting):
    assert [host for host in HOSTS if held(value, host).cuts] == cutting


@pytest.mark.parametrize(
    ("schema", "rejecting"),
    [
        ({"type": None}, ["claude-code"]),
        ({"anyOf": [{"required": ["a"]}]}, ["claude-code"]),
        ({"properties": {"a": {"items": {"$ref": "#/$defs/A"}}}}, ["claude-code", "cursor", "opencode"]),
        ({"properties": {"a": {"anyOf": [{"type": ["string", "null"]}]}}}, ["gemini-cli"]),
        ({"properties": {"a": {"$ref": "#/$defs/a~1b/anyOf/0"}}, "$defs": {"a/b": {"anyOf": [{"$ref": "#"}]}}}, []),
        ({"properties": {"anyOf": {"default": {"type": ["a"], "$ref": "#/b"}}}}, []),
    ],
)
def test_a_schema_fails_for_the_hosts_that_reject_it(schema, rejecting):
    cuts = [cut for host in HOSTS for cut in held(tools(**schema), host).cuts]
    assert [cut.partition(" would reject the tool search: ")[0] for cut in cuts] == rejecting


def test_a_dangling_ref_in_an_output_schema_is_rejected():
    assert "leads nowhere" in held([tools()[0] | {"outputSchema": {"$ref": "#/$defs/Row"}}]).cuts[0]


def test_with_no_hosts_set_a_notice_is_one_line():
    assert host_notice("page", measure("x" * 40_000)) is None
    assert host_notice("page", measure("x" * 49_000)) == (
        "codex would cut it: 49,000 bytes is over its limit of 48,000. "
        "It does not fit gemini-cli either. Set hosts to fail on this."
    )
    assert "opencode would cut it: 2,001 lines" in host_notice("page", measure("\n" * 2_001))
    assert "claude-code would reject the tool search" in host_notice("s.tools", measure(tools(oneOf=[])))


def test_a_tool_list_has_three_sizes():
    loaded = measure(tools("Finds.") * 2)
    sent = measure([tools("Finds.")[0] | {"annotations": {"readOnlyHint": True}}] * 2)
    assert tool_list_sizes(sent.text) == {"up_front": len("search\nsearch"), "loaded": loaded.bytes, "sent": sent.bytes}


def test_a_long_tool_list_and_context_files_are_not_results():
    assert held(tools("x" * 2_000) * 40).cuts == []
    assert held(Sample((Part("x" * 60_000),), "files")).cuts == []


def test_many_cuts_are_counted():
    assert held(tools("x" * 5_000) * 40).cuts[5:] == ["and 35 more like these."]


def test_the_settings_change_one_limit_and_leave_the_rest():
    limits = {"result": {"characters": 4}}
    found = held("12345", limits=limits)
    assert "limit of 4 for a tool result (host-limits in pyproject.toml)" in found.cuts[0]
    assert found.unchecked
    assert held("12345", limits={"result": {"tokens": False}}).unchecked == []


def test_the_settings_can_send_surfaces_down_a_channel():
    limits = {"shell": {"surfaces": ["cli.*"]}}
    assert held("x" * 40_000, name="cli.help", limits=limits).cuts
    assert not held("x" * 40_000, name="api.help", limits=limits).cuts


def test_the_settings_can_add_a_host():
    assert "ours would cut it: 3 lines" in held("a\nb\nc", "ours", limits={"result": {"lines": 2}}).cuts[0]


@pytest.mark.parametrize(
    "table",
    [{"hosts": ["claude_code"]}, {"hosts": ["claude-code"], "host-limits": {"claudecode": {"result": {"lines": 1}}}}],
)
def test_a_misspelt_host_is_an_error(table):
    with pytest.raises(InputError, match=r"pyproject\.toml.*Did you mean 'claude-code'"):
        hosts_for(Settings(Path(), "pyproject.toml", table))


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"results": {}}, "Did you mean 'result'"),
        ({"result": {"chars": 5}}, "Did you mean 'characters'"),
        ({"result": {"tokens": True}}, "or false for no limit"),
        ({"result": {"tokens": 0}}, "or false for no limit"),
    ],
)
def test_a_broken_limit_is_explained(limits, message):
    with pytest.raises(InputError, match=message):
        validate({"host-limits": {"codex": limits}}, "settings", "pyproject.toml")


def test_the_table_and_the_setting_have_one_form():
    validate(
        {"host-limits": {name: host.limits for name, host in HOSTS.items() if host.limits}}, "settings", "the table"
    )
    schema = json.loads((Path(pytest_output_economy.__file__).parent / "schemas/settings-hosts.json").read_bytes())
    assert list(schema["$defs"]["limits"]["additionalProperties"]["properties"]) == list(CHANNELS)


@given(st.text("ab", min_size=2, max_size=200), st.data())
def test_a_cut_falls_just_past_the_limit(text, data):
    most = data.draw(st.integers(1, len(text) - 1))
    assert f"column {most + 1}: {text[most : most + 40]!r}" in describe_cut(text, len, most, head_share=1)


def test_a_host_whose_limits_are_unknown_is_not_checked_and_says_so():
    assert held("x" * 100_000, "cursor").unchecked == ["cursor, as none of its limits is known"]
