"""`--since`, `--until` and `--against`."""

import random

import pytest

from pytest_output_economy.sessions.comparison import _interval
from tests.transcripts import cached_conversation, jsonl, reply, summaries, tool, usage

DAY = 86_400
#: At 09:00 on 2, 3 and 4 March.
THREE_DAYS = [reply(figures=usage(10**day, 0), second=day * DAY) for day in range(3)]


def costing(*dollars, **fields):
    return [summaries(round(each * 1_000), cost_usd=each, **fields) for each in dollars]


@pytest.mark.parametrize(
    ("period", "total"),
    [
        (["--since", "2026-03-03"], 110),
        (["--until", "2026-03-03"], 11),
        (["--since", "2026-03-03", "--until", "2026-03-03"], 10),
        (["--since", "2026-03-03T09:01"], 100),
        (["--since", "2026-03-03T09:01+01:00"], 110),
    ],
)
def test_a_period_holds_the_calls_from_its_first_day_to_its_last(money, period, total):
    assert money(*period, a=THREE_DAYS, undated=summaries(5_000))["totals"]["total"] == total


def test_what_a_period_leaves_out_is_counted(run):
    outcome = run("money", "--since", "2027-01-01", a=THREE_DAYS, undated=summaries(5))
    outcome.passes("No session was found", "4 records undated or outside the period")


@pytest.mark.parametrize("command", ["money", "usage", "budget"])
def test_a_period_that_makes_no_sense_is_refused(run, command):
    run(command, "--since", "last week").exits(2, "--since takes a date such as")
    run(command, "--since", "2026-03-05", "--until", "2026-03-01").exits(2, "Swap them")


def test_a_result_from_before_the_period_is_still_the_cause_of_what_carrying_it_costs(report):
    rows = [tool("Read", {}, "x" * 400, figures=usage(1_000, 50)), reply(figures=usage(1_550, 0), second=DAY)]
    causes = report("--since", "2026-03-03", a=rows)["causes"]
    assert (causes["prefix"]["tokens"], causes["reads"]["tokens"], causes["output"]["tokens"]) == (1_000, 500, 0)


def test_a_budget_takes_whole_the_sessions_that_started_in_the_period(budget):
    later = reply(figures=usage(700), session="later", second=DAY)
    found = budget("--since", "2026-03-03", a=cached_conversation(100, 200, gap=DAY), b=[later])
    assert (found["sessions"], found["prefix_tokens"]) == (1, 700)


def test_a_folder_against_itself_compares_with_the_time_before_the_period(money):
    rows = [*costing(4, started="2026-03-01"), *costing(1, started="2026-03-09")]
    assert money("--since", "2026-03-05", "--against", "logs", a=rows)["comparison"]["cost_change"] == -0.75


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_saved_report_compares_as_its_transcripts_did(run, money, encoding):
    before = costing(8, 9, 10, 11, 12)
    run.project.write("before.jsonl", jsonl(*before))
    run.project.write("saved.json", run("money", "--json", a=before).stdout.encode(encoding))
    saved = money("--against", "saved.json", a=costing(4, 5, 5, 5, 6))["comparison"]
    read = money("--against", "before.jsonl")["comparison"]
    assert saved["cost_change"] == -0.5
    assert saved | {"against": None} == read | {"against": None}
    run("money", "--against", "saved.json", "--against", "before.jsonl").exits(2, "Give one --against")


def test_a_damaged_saved_report_is_refused(run):
    run.project.write("saved.json", '{"totals": {}, "per_unit": {}}')
    run("money", "--against", "saved.json", a=summaries(5)).exits(2, "this saved report is not whole")


@pytest.mark.parametrize(
    ("now", "verdict"),
    [
        ((4, 5, 5, 5, 6), "cost: a saving (95% interval -"),
        ((18, 19, 20, 21, 22), "cost: a rise (95% interval +"),
        ((1, 2, 4, 14, 19), "cost: within noise"),
        ((1, 1, 1, 1), "inconclusive: too few sessions"),
    ],
)
def test_a_change_is_a_saving_only_where_its_whole_interval_is(run, now, verdict):
    run.project.write("before.jsonl", jsonl(*costing(8, 9, 10, 11, 12)))
    run("money", "--against", "before.jsonl", a=costing(*now)).passes(verdict)


@pytest.mark.parametrize("sessions", [8, 40])
def test_two_halves_of_one_history_seldom_differ_by_more_than_noise(sessions):
    rng = random.Random(0)
    alarms = 0
    for _ in range(300):
        one, other = ([(rng.lognormvariate(0, 1), rng.randint(1, 3)) for _ in range(sessions)] for _ in range(2))
        now, before = (sum(spent for spent, _ in side) / sum(closed for _, closed in side) for side in (one, other))
        low, high = _interval(now / before - 1, one, other)
        alarms += not low <= 0 <= high
    assert 3 <= alarms <= 24
