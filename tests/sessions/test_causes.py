"""Where the money went. Sonnet costs $3 a million tokens of input, $3.75 to cache, $0.30 cached and $15 of output."""

import random

import pytest

from pytest_output_economy.sessions import prices
from pytest_output_economy.sessions.shell import program_of
from tests.transcripts import (
    SONNET,
    bash,
    cached_conversation,
    claude_row,
    function,
    opening,
    reply,
    said,
    summaries,
    token_counts,
    tool,
    usage,
)

BOUNDARY = claude_row("system", subtype="compact_boundary")


def tokens(report):
    return {name: cause["tokens"] for name, cause in report["causes"].items() if cause["tokens"]}


def microdollars(report):
    return {name: round(cause["cost_usd"] * 1e6) for name, cause in report["causes"].items() if cause["cost_usd"]}


def test_each_piece_is_written_to_the_cache_once_and_read_by_every_later_call(report):
    read = tool("Read", {"file_path": "a.py"}, "x" * 4_000, figures=usage(0, 100, write=10_000))
    found = report(a=[read, reply(figures=usage(0, 0, 10_000, 2_100)), reply(figures=usage(0, 0, 12_100))])
    assert tokens(found) == {"prefix": 30_000, "assistant": 200, "output": 100, "reads": 4_000}
    assert microdollars(found) == {"prefix": 43_500, "assistant": 405, "output": 1_500, "reads": 8_100}
    assert found["exact_causes"] == ["prefix", "output"]
    assert found["files"] == [
        {"name": "a.py", "uses": 1, "bytes": 4_000, "tokens": 4_000, "cost_usd": 0.0081, "server": ""}
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Read", "reads"),
        ("Grep", "search"),
        ("WebFetch", "search"),
        ("Bash", "shell"),
        ("mcp__tracker__list", "mcp"),
        ("Agent", "subagents"),
        ("TodoWrite", "other"),
    ],
)
def test_a_result_is_charged_to_the_kind_of_its_tool(report, name, cause):
    found = report(a=[tool(name, {}, "x" * 400, figures=usage(1_000, 50)), reply(figures=usage(1_550, 0))])
    assert tokens(found) == {"prefix": 2_000, "assistant": 50, "output": 50, cause: 500}


def test_the_text_of_an_edit_is_charged_to_edits_and_hidden_thinking_to_the_assistant(report):
    write = tool("Write", {"content": "x" * 2_486}, figures=usage(1_000, 5_000))
    found = tokens(report(a=[write, reply(figures=usage(6_010, 0))]))
    assert (found["edits"], found["assistant"]) == (1_010, 4_000)


def test_growth_is_split_by_bytes_between_what_the_user_and_the_host_added(report):
    added = [said("x" * 298), said("x" * 98, isMeta=True)]
    found = tokens(report(a=[reply(figures=usage(1_000, 10)), added, reply(figures=usage(1_410, 0))]))
    assert (found["prompts"], found["other"]) == (300, 100)


def test_a_compaction_leaves_the_prefix_and_a_summary(report):
    before = [*bash("make", "x" * 400, figures=usage(1_000, 50)), reply(figures=usage(9_050, 0))]
    found = tokens(report(a=[before, BOUNDARY, reply(figures=usage(1_300, 0))]))
    assert (found["prefix"], found["shell"], found["other"]) == (3_000, 8_000, 300)


def test_a_subagents_first_prompt_is_not_the_sessions_prefix(report):
    found = report(a=[reply(figures=usage(1_000, 0)), reply(figures=usage(70, 0), isSidechain=True, agentId="a")])
    assert (tokens(found), found["prefix_tokens"]) == ({"prefix": 1_000, "subagents": 70}, 1_000)


def test_the_history_that_a_resumed_session_starts_with_is_not_its_prefix(report):
    rows = cached_conversation(1_000, 5_000, 9_000)
    found = report(a=rows[:2], b=[row | {"sessionId": "resumed"} for row in rows])
    assert (tokens(found)["prefix"], found["prefix_tokens"]) == (3_000, 1_000)


def random_session(rng, name):
    rows, prompt = [], 0
    for turn in range(rng.randrange(1, 25)):
        prompt = max(prompt + rng.randrange(-20_000, 60_000), 0)
        read = rng.choice([0, prompt, rng.randint(0, prompt)])
        write = rng.randint(0, prompt - read)
        figures = usage(prompt - read - write, rng.randrange(900), read, write, inference_geo=rng.choice(["us", ""]))
        fields = {"session": name, "second": turn * 9_000, "isSidechain": rng.random() < 0.2, "agentId": "a"}
        fields["model"] = rng.choice([SONNET, "claude-sonnet-4-20250514", "home-made"])
        used = rng.choice(["Read", "Edit", "Bash", "mcp__a__b", "Agent", "Skill"])
        rows += tool(used, {"file_path": "a"}, "x" * rng.randrange(900), figures=figures, **fields)
        rows += rng.choice([[], [], [BOUNDARY], [said("Go on", session=name)]])
    return rows


@pytest.mark.parametrize("period", [[], ["--since", "2026-03-03", "--until", "2026-03-03"]])
@pytest.mark.parametrize("seed", range(4))
def test_the_causes_add_up_to_the_totals_of_money(report, money, seed, period):
    rng = random.Random(seed)
    files = {name: random_session(rng, name) for name in "abcdef"}
    codex = [opening(), function("shell", {}, "x"), token_counts((900, 9), (2_000, 9, 800))]
    totals = money(*period, own=summaries(500, cost_usd=2, started="2026-03-03"), codex=codex, **files)["totals"]
    found = report(*period)
    causes = found["causes"].values()
    assert sum(cause["tokens"] for cause in causes) == totals["total"]
    assert sum(cause["cost_usd"] for cause in causes) == pytest.approx(totals["cost_usd"])
    assert min(min(cause.values()) for cause in causes) >= 0
    daily = [cause["cost_usd"] for day in found["by_day"].values() for cause in day.values()]
    assert sum(daily) == pytest.approx(totals["cost_usd"])


def test_without_prices_the_causes_have_tokens_and_no_dollars(run, report, monkeypatch):
    monkeypatch.setattr(prices, "library", lambda: None)
    assert report(a=cached_conversation(1_000, 2_000))["causes"]["prefix"] == {"tokens": 2_000, "cost_usd": None}
    assert "$" not in run("usage").passes("an estimated 400 tokens", "lack a price for 3,000 tokens").text


@pytest.mark.parametrize(("second", "after_idle"), [(300, 0), (301, 1)])
def test_a_rebuild_is_context_that_was_cached_and_is_paid_for_again(run, report, second, after_idle):
    rows = [reply(figures=usage(0, 0, write=50_000)), reply(figures=usage(0, 0, 10_000, 45_000), second=second)]
    rebuilds = report(a=rows)["cache_rebuilds"]
    assert (rebuilds["count"], rebuilds["tokens"], rebuilds["after_idle"]) == (1, 40_000, after_idle)
    assert rebuilds["cost_usd"] == pytest.approx(0.15)
    run("usage").passes("cache rebuilds: 1, cost $0.15", f"{after_idle} followed an idle gap")


@pytest.mark.parametrize(
    "later",
    [
        [reply(figures=usage(0, 0, 50_000, 90_000), second=3_000)],
        [reply(figures=usage(0, 0, 49_000, 1_500))],
        [BOUNDARY, reply(figures=usage(0, 0, write=20_000))],
        [reply(figures=usage(0, 0, write=50_000), isSidechain=True, agentId="a")],
    ],
    ids=["growth", "a small miss", "a compaction", "a subagent"],
)
def test_other_writes_to_the_cache_are_no_rebuilds(report, later):
    assert report(a=[reply(figures=usage(0, 0, write=50_000)), later])["cache_rebuilds"]["count"] == 0


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("cd app && TOKEN=private uv run pytest -q | tail", "pytest"),
        ("bash -lc '/usr/bin/git log'", "git"),
        ("# private words\nmake", "make"),
        ("echo 'private; words'", ""),
        ("cat <<EOF\nprivate\nEOF", "cat"),
    ],
)
def test_a_command_is_named_by_its_program_and_never_by_an_argument(command, program):
    assert program_of(command) == program


def test_an_mcp_tool_of_codex_is_named_with_its_server(report):
    use, result = function("list", {}, "x" * 400)
    use["payload"]["namespace"] = "mcp__tracker"
    first, second = token_counts((1_000, 50), (1_550, 0))
    [found] = report(a=[opening(), use, first, result, second])["mcp_tools"]
    assert (found["name"], found["server"], found["tokens"]) == ("mcp__tracker__list", "tracker", 500)


@pytest.mark.parametrize(("days", "heading", "bars"), [(3, "Causes by day", 3), (35, "Causes by week", 5)])
def test_the_page_shows_the_causes_over_time_and_escapes_paths(run, days, heading, bars):
    read = tool("Read", {"file_path": "<b>.py"}, "x" * 9_000)
    page = run("usage", "--format", "html", a=[read, cached_conversation(*[5_000] * days, gap=86_400)]).passes(heading)
    assert page.text.count('title="reads: $') == bars
    assert "&lt;b&gt;.py" in page.text
    assert "<b>" not in page.text
