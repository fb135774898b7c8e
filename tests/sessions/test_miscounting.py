"""The ways in which transcripts invite a wrong count."""

import sys
import tracemalloc

import pytest
import zstandard

from tests.transcripts import (
    codex_row,
    codex_usage,
    function,
    jsonl,
    nested,
    opening,
    reply,
    said,
    token_counts,
    usage,
)


def counted(report):
    totals = report["totals"]
    return totals["calls"], totals["input"], totals["output"]


def test_the_rows_of_one_response_count_once(money):
    assert counted(money(a=[reply("m", usage(100, 7))] * 3)) == (1, 100, 7)


@pytest.mark.parametrize("outputs", [(1, 1, 300), (300, 1)])
def test_a_response_has_the_largest_output_of_its_rows(money, outputs):
    assert counted(money(a=[reply("m", usage(100, output)) for output in outputs])) == (1, 100, 300)


def test_output_that_was_never_finally_counted_is_reported_as_a_lower_bound(run, money):
    report = money(a=[reply("m", usage(100, 2), blocks=[{"type": "text", "text": "word " * 5_000}])])
    assert report["totals"]["output"] == 2
    assert report["output_is_lower_bound"]
    run("money").passes("Output is a lower bound")


def test_rows_need_no_request_id(money):
    rows = [reply("m1"), reply("m1"), reply("m2")]
    assert "requestId" not in rows[0]
    assert counted(money(a=rows)) == (2, 20, 10)


def test_a_side_question_that_replays_a_message_adds_only_its_own(money):
    aside = [reply("m1", usage(100), requestId="r2", isSidechain=True), reply("m2", isSidechain=True)]
    report = money(aside=aside, main=[reply("m1", usage(100), requestId="r1"), reply("m3", second=9)])
    assert counted(report) == (3, 120, 15)
    assert report["by_session"]["s"]["peak_context"] == 100


def test_a_call_in_two_files_counts_once_and_belongs_to_the_original(money):
    resumed = [reply("m1", usage(10, 50), session="new"), reply("m2", usage(7, 1), session="new", second=60)]
    report = money(a_resumed=resumed, b_original=[reply("m1", usage(10, 2), session="old")])
    assert {name: each["total"] for name, each in report["by_session"].items()} == {"old": 60, "new": 8}
    assert report["scope"]["repeated_calls"] == 1


def test_usage_nested_in_progress_counts_once_beside_the_subagents_own_file(money):
    main = [reply("m1"), nested(reply("sub1", usage(500))), nested(reply("sub2", usage(600)))]
    report = money(main=main, agent=[reply("sub1", usage(500), isSidechain=True, agentId="a1")])
    assert counted(report) == (3, 1_110, 15)
    assert report["by_session"]["s"]["peak_context"] == 10


def test_a_cache_write_for_an_hour_costs_twice_the_input_price(money):
    figures = usage(0, 0, write=100_000, cache_creation={"ephemeral_1h_input_tokens": 40_000})
    totals = money(a=[reply("m", figures)])["totals"]
    assert totals["cache_write_1h"] == 40_000
    assert totals["cost_usd"] == pytest.approx((60_000 * 3 * 1.25 + 40_000 * 3 * 2) / 1e6)


def test_an_advisor_is_a_call_of_its_own_and_other_iterations_are_not(money):
    advisor = usage(9_000, 400, type="advisor_message", model="claude-opus-4-6")
    iterations = [usage(150_000, 10, type="message"), advisor, usage(160_000, 20, type="message")]
    report = money(a=[reply("m", usage(310_000, 30, iterations=iterations))] * 2)
    assert counted(report) == (2, 319_000, 430)
    assert report["by_model"]["claude-opus-4-6"]["total"] == 9_400
    assert report["by_session"]["s"]["peak_context"] == 160_000
    assert report["totals"]["cost_usd"] == pytest.approx((310_000 * 3 + 30 * 15 + 9_000 * 5 + 400 * 25) / 1e6)


def test_the_long_context_rate_applies_request_by_request(money):
    rows = [reply(figures=usage(prompt, 0)) for prompt in (150_000, 200_000, 250_000)]
    assert money(a=rows)["totals"]["cost_usd"] == pytest.approx((350_000 * 3 + 250_000 * 6) / 1e6)


def test_fast_mode_has_its_own_price_or_none(money):
    rows = [reply(figures=usage(speed=speed), model="claude-opus-4-8") for speed in ("standard", "fast")]
    for row in rows:
        row["timestamp"] = "2026-12-01T00:00:00Z"
    report = money(a=[*rows, reply(figures=usage(speed="fast"), model="claude-opus-4-20250514")])
    assert report["by_model"]["claude-opus-4-8 (fast)"]["cost_usd"] > report["by_model"]["claude-opus-4-8"]["cost_usd"]
    assert report["unpriced_models"] == {"claude-opus-4-20250514 (fast)": 15}


def test_a_repeated_token_count_is_no_call(money):
    first, second = token_counts((100, 10), (100, 10))
    empty = codex_row("event_msg", type="token_count", info=None)
    assert counted(money(a=[opening(), empty, first, first, second, second])) == (2, 200, 20)


def test_the_bare_total_around_a_compaction_is_no_spend(money):
    [event] = token_counts((100, 10))
    info = {**event["payload"]["info"], "last_token_usage": codex_usage(0, 0) | {"total_tokens": 940_499}}
    after = codex_row("event_msg", type="token_count", info=info)
    compacted = codex_row("compacted", replacement_history=[event])
    assert money(a=[opening(), event, compacted, after])["totals"]["total"] == 110


@pytest.mark.parametrize(("link", "sessions"), [("forked_from_id", 2), ("parent_thread_id", 1)])
def test_a_fork_or_subagent_does_not_pay_for_its_replay_of_the_parent(money, link, sessions):
    shared = [(100, 10), (200, 20)]
    child = [opening("child", 500, **{link: "parent"}), opening("parent"), token_counts(*shared, (7, 1), second=500)]
    report = money(child=child, parent=[opening("parent"), token_counts(*shared, (300, 30))])
    assert counted(report) == (4, 607, 61)
    assert report["scope"]["sessions"] == sessions


def test_a_fork_of_a_fork_pays_for_neither_replay(money):
    steps = [(100, 10), (20, 2), (3, 1)]
    files = {
        name: [opening(name, forked_from_id=parent), token_counts(*steps[:length], second=length)]
        for name, parent, length in [("a", None, 1), ("b", "a", 2), ("c", "b", 3)]
    }
    assert {name: each["total"] for name, each in money(**files)["by_session"].items()} == {"a": 110, "b": 22, "c": 4}


def test_calls_that_only_look_alike_all_count(money):
    forks = {name: [opening(name, forked_from_id="p"), token_counts((100, 10), (100, 10))] for name in ("a", "b")}
    unrelated = [opening("other"), token_counts((100, 10))]
    assert counted(money(p=[opening("p"), token_counts((100, 10))], other=unrelated, **forks)) == (4, 400, 40)


def test_forks_of_a_parent_that_was_not_read_pay_for_the_replay_once_and_say_so(run, money):
    forks = {
        name: [opening(name, forked_from_id="p"), token_counts((100, 10), (own, 1))]
        for name, own in [("a", 5), ("b", 6)]
    }
    assert counted(money(**forks)) == (3, 111, 12)
    run("money").passes("1 fork read without the parent")


@pytest.mark.parametrize("order", [1, -1], ids=["record first", "total first"])
def test_usage_records_add_the_compaction_request_and_nothing_else(money, order):
    def record(id, *figures):
        return codex_row("token_usage_record", response_id=id, usage=codex_usage(*figures))

    first, second = token_counts((100, 10), (50, 5))
    compaction = record("r2", 900, 90)
    rows = [[record("r1", 100, 10), first][::order], compaction, compaction, [record("r3", 50, 5), second][::order]]
    assert counted(money(a=[opening(), *rows])) == (3, 1_050, 105)


def test_cached_tokens_are_inside_codexs_input_and_reasoning_inside_its_output(money):
    totals = money(a=[opening(), token_counts((1_000, 100, 900, 60))])["totals"]
    figures = [totals[name] for name in ("input", "cache_read", "output", "reasoning", "total")]
    assert figures == [100, 900, 100, 60, 1_100]


def test_archived_and_compressed_rollouts_count_and_a_torn_last_line_does_not(run, money):
    archived = jsonl(opening("old"), token_counts((100, 10)))
    run.project.write("logs/archived_sessions/rollout-old.jsonl", archived)
    run.project.write("logs/2026/03/02/rollout-old.jsonl.zst", zstandard.compress(archived))
    run.project.write("logs/rollout-idle.jsonl.zst", zstandard.compress(jsonl(opening("idle"), token_counts((20, 2)))))
    report = money(live=jsonl(opening("live"), token_counts((3, 1), (999, 9)))[:-30])
    assert counted(report) == (3, 123, 13)
    assert report["scope"]["torn_rows"] == 1


def test_an_output_stored_four_times_counts_once_and_is_streamed(run):
    output = "x" * 50_000
    copies = [
        codex_row("event_msg", type="exec_command_end", stdout=output, aggregated_output=output, formatted=output)
    ]
    rows = [row for number in range(50) for row in (function("shell", {"command": str(number)}, output), copies)]
    run("usage", a=[said("Warm the imports up")]).passes()
    transcript = run.project.write("logs/a.jsonl", jsonl(opening(), *rows))
    tracemalloc.start()
    try:
        [shell] = run("usage", "--json").json["tools"]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (shell["uses"], shell["bytes"]) == (50, 50 * len(output))
    assert peak < transcript.stat().st_size / 5


def test_a_compressed_rollout_without_the_extra_names_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "zstandard", None)
    run.project.write("logs/a.jsonl.zst", b"\x28\xb5\x2f\xfd")
    run("money").exits(2, "a.jsonl.zst: reading a compressed transcript needs", "pytest-output-economy[zstd]")


def test_responses_to_which_a_relay_gave_one_id_each_count_once(money):
    def relayed(session, *prompts):
        rows = []
        for prompt in prompts:
            rows += [said("Go on"), *[reply("relay", usage(prompt, 0), session=session, second=prompt)] * 2]
        return rows

    totals = money(a=relayed("a", 1, 10), b=relayed("b", 100, 1_000), copy=relayed("a", 1, 10))["totals"]
    assert (totals["calls"], totals["total"]) == (4, 1_111)
