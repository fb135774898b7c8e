from datetime import datetime

import pytest

from pytest_output_economy.sessions import prices
from tests.transcripts import SONNET, codex_row, commit, jsonl, opening, reply, summaries, token_counts, usage


def test_every_breakdown_adds_up_to_the_totals(money):
    report = money(
        a=[reply(figures=usage(1_000, 200, 30_000, 4_000)), commit(second=86_400)],
        b=[reply(model="claude-opus-4-6", session="t"), commit(session="t")],
    )
    totals = report["totals"]
    assert [totals[name] for name in ("calls", "input", "cache_write", "cache_read", "output")] == [
        4,
        1_030,
        4_000,
        30_000,
        215,
    ]
    assert list(report["by_day"]) == ["2026-03-02", "2026-03-03"]
    for name in ("by_model", "by_day", "by_session", "by_category"):
        parts = report[name].values()
        assert sum(each.get("total") or each["tokens"] for each in parts) == totals["total"]
        assert sum(each["cost_usd"] or 0 for each in parts) == pytest.approx(totals["cost_usd"])
    assert report["per_unit"]["cost_usd"] == pytest.approx(totals["cost_usd"] / 2)


@pytest.mark.parametrize("model", [SONNET, "claude-opus-4-6", "gpt-5.1-codex-max", "gemini-2.5-pro", "deepseek-chat"])
def test_the_cost_is_what_the_library_gives_request_by_request(money, model):
    from genai_prices import Usage, calc_price

    rows, expected = [], 0
    for number in range(24):
        read = number * 13_000
        rows.append(reply(figures=usage(700, 90, read, 50), model=model, second=number * 61_000))
        figures = Usage(input_tokens=750 + read, cache_read_tokens=read, cache_write_tokens=50, output_tokens=90)
        time = datetime.fromisoformat(rows[-1]["timestamp"])
        expected += calc_price(figures, model, genai_request_timestamp=time).total_price
    assert money(a=rows)["totals"]["cost_usd"] == pytest.approx(float(expected))


def test_a_price_changes_at_the_midnight_that_the_library_gives(money):
    rows = [reply(figures=usage(250_000, 0), model="claude-opus-4-6") for _ in range(2)]
    rows[0]["timestamp"], rows[1]["timestamp"] = "2026-03-12T23:59:59.999Z", "2026-03-13T00:00:00Z"
    assert [day["cost_usd"] for day in money(a=rows)["by_day"].values()] == [2.5, 1.25]


def test_a_model_with_no_price_is_counted_and_not_priced_at_zero(run, money):
    report = money(a=[commit(), reply(model="home-made")])
    assert report["unpriced_models"] == {"home-made": 15}
    assert report["by_model"]["home-made"]["cost_usd"] is None
    assert not report["per_unit"]["complete"]
    run("money").passes("cost at least $", "15 tokens of 1 model have no price: home-made", "API-equivalent")


def test_without_the_extra_cost_is_unavailable(run, money, monkeypatch):
    monkeypatch.setattr(prices, "library", lambda: None)
    totals = money(a=[commit()])["totals"]
    assert (totals["total"], totals["cost_usd"]) == (15, None)
    assert "$" not in run("money").passes("cost unavailable", "pytest-output-economy[prices]").text


def test_sessions_that_closed_nothing_weigh_on_the_cost_per_unit(money):
    report = money(a=[summaries(100, closed=2, cost_usd=1), summaries(300, closed=0, cost_usd=3)])
    assert report["per_unit"] == {"closed": 2, "tokens": 200, "cost_usd": 2, "complete": True}
    assert report["credits"]["used"] is None


def test_credits_meter_active_minutes_output_and_uncached_input(run, money):
    rows = [reply(figures=usage(10_000, 1_000, read=90_000), second=second) for second in (0, 120, 180, 7_200)]
    credits = money(a=rows)["credits"]
    assert (credits["active_minutes"], credits["used"], credits["left"]) == (3, 3 * 2 + 4 + 4, 986)
    run.project.settings("""
        [tool.output-economy.sessions.credits]
        per-minute = 1
        per-1k-output = 10
        per-1k-input = 0
        runway = 100
        idle-minutes = 500
    """)
    run("money").passes("credits: 160.0 of a runway of 100 (60.0 over)")


def test_two_periods_compare_per_unit_of_work(run, money):
    run.project.write("before.jsonl", jsonl(summaries(1_000, closed=4, cost_usd=8)))
    comparison = money("--against", "before.jsonl", a=summaries(500, cost_usd=1))["comparison"]
    assert (comparison["tokens_change"], comparison["cost_change"]) == (1, -0.5)
    run("money", "--against", "before.jsonl").passes("tokens +100.0%, cost -50.0%")


@pytest.mark.parametrize(
    ("now", "before", "reason"),
    [
        (summaries(5, closed=0), summaries(5), "this period closed no work"),
        (summaries(5), summaries(5, closed=0), "the --against period closed no work"),
        (summaries(5), [], "the --against period has no sessions"),
    ],
)
def test_a_comparison_says_which_side_is_missing(run, now, before, reason):
    run.project.write("before.jsonl", jsonl(before))
    run("money", "--against", "before.jsonl", a=now).passes("tokens unavailable, cost unavailable", reason)


def test_credits_are_in_the_text_only_where_the_settings_name_them(run):
    assert "credits" not in run("money", a=[reply()]).passes().text


@pytest.mark.parametrize(("tier", "cost"), [("default", 0.53), ("priority", 1.06)])
def test_codex_pays_the_price_of_its_service_tier(money, tier, cost):
    settings = codex_row("event_msg", type="thread_settings_applied", thread_settings={"service_tier": tier})
    rows = [opening(model="gpt-5.6-sol"), settings, token_counts((100_000, 1_000), second=290 * 86_400)]
    assert money(a=rows)["totals"]["cost_usd"] == pytest.approx(cost)


def test_a_prompt_beyond_the_sizes_that_the_price_list_knows_costs_at_least_its_rate(run):
    model = "claude-sonnet-4-20250514"
    run("money", a=[reply(figures=usage(200_000, 0), model=model)]).passes("cost $0.60")
    run("money", a=[reply(figures=usage(400_000, 0), model=model)]).passes("cost at least $1.20", "may cost more")


@pytest.mark.parametrize(
    ("model", "region", "cost"),
    [
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", "", 0.3),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "", 0.33),
        (SONNET, "us", 0.33),
    ],
)
def test_bedrock_and_inference_within_the_united_states_have_their_prices(money, model, region, cost):
    rows = [reply(figures=usage(100_000, 0, inference_geo=region), model=model)]
    assert money(a=rows)["totals"]["cost_usd"] == pytest.approx(cost)
