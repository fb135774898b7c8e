"""The budget check, as a test and as a command."""

import pytest

from tests.transcripts import bash, commit, jsonl, reply, summaries, tool, usage

FILE = "".join(f"line {number:04}\n" for number in range(500))
REWRITE = tool("Write", {}, record={"type": "update", "content": FILE + "x\n", "originalFile": FILE})
NUDGED = [
    *summaries(*[900] * 4, nudged_at=800, cost_usd=2),
    *summaries(900, nudged_at=800, cost_usd=2, ended="crashed"),
]
PREFIXES = [reply(figures=usage(size), session=str(size)) for size in (100, 200, 9_000)]
# The second call pays again for all that the first left in the cache, which is half of the cost.
REBUILT = [reply(figures=usage(0, 0, write=8_000)) for _ in range(2)]


@pytest.mark.parametrize(
    ("rows", "option", "met", "broken", "code"),
    [
        (NUDGED, "--ceiling", 900, 899, "ceiling-below-typical-closer"),
        (NUDGED, "--wrap-up", 900, 899, "notice-too-early"),
        (NUDGED, "--min-conversion", 0.8, 0.81, "conversion-too-low"),
        (NUDGED, "--max-cost-per-unit", 2, 1.99, "cost-per-unit-exceeded"),
        ([reply(figures=usage(0, 5_000))], "--runway", 5, 4.9, "runway-exceeded"),
        ([bash("make") for _ in range(3)], "--max-loops", 1, 0, "too-many-loops"),
        (REWRITE, "--max-wasted-bytes", 5_000, 4_999, "too-many-wasted-bytes"),
        (PREFIXES, "--max-prefix-tokens", 200, 199, "prefix-too-large"),
        (REBUILT, "--max-rebuild-share", 0.5, 0.49, "rebuild-share-exceeded"),
    ],
)
def test_each_limit_passes_at_its_figure_and_fails_past_it(run, rows, option, met, broken, code):
    run("budget", option, met, a=rows).passes()
    run("budget", option, broken).fails(f"error {code}:")


@pytest.mark.parametrize(
    ("rows", "option", "reason"),
    [
        ([], "--ceiling", "needs 5 sessions that closed work"),
        (NUDGED[:2], "--min-conversion", "needs 3 nudged sessions"),
        (NUDGED[:4], "--max-cost-per-unit", "needs 5 sessions that closed work"),
        ([commit(session=name, model="home-made") for name in "abcde"], "--max-cost-per-unit", "a price for 75 more"),
        (NUDGED, "--runway", "0 of 5 sessions record"),
        (NUDGED, "--max-loops", "need tool results"),
        ([], "--max-wasted-bytes", "need tool results"),
        (tool("Write", {"file_path": "a", "content": FILE}), "--max-wasted-bytes", "needs the old file for 1 more"),
        (NUDGED, "--max-prefix-tokens", "needs the first prompt of a session"),
        ([reply(), reply()], "--max-rebuild-share", "needs calls that use the prompt cache"),
        ([REBUILT, reply(model="home-made")], "--max-rebuild-share", "needs a price for 15 more tokens"),
    ],
)
def test_a_limit_that_history_cannot_judge_does_not_pass(run, rows, option, reason):
    run("budget", option, 1, a=rows).exits(2, "Too little history", reason)


def test_sessions_that_record_no_cache_do_not_dilute_the_share_of_rebuilds(run):
    run("budget", "--max-rebuild-share", 0.1, a=REBUILT, b=NUDGED).exits(2, "needs the kinds of 4,500 more tokens")


def test_work_that_was_closed_with_no_count_of_tokens_does_not_meet_a_cost_per_unit(run):
    rows = [summaries(*[0] * 5), summaries(900, closed=0, cost_usd=50)]
    run("budget", "--max-cost-per-unit", 20, a=rows).exits(2, "needs the tokens of a session that closed work")


def test_the_prefix_and_rebuilds_are_held_in_tests_and_in_toml(project):
    project.write("a.jsonl", jsonl(REBUILT))
    project.write("a.economy.toml", '[[budget]]\npaths = "a.jsonl"\nmax_prefix_tokens = 7_999\nmax_rebuild_share = 0.4')
    project.write(
        "test_it.py",
        """
        def test_met(output_economy):
            assert output_economy.budget("a.jsonl", max_prefix_tokens=8_000, max_rebuild_share=0.5).prefix_tokens

        def test_broken(output_economy):
            output_economy.budget("a.jsonl", max_prefix_tokens=10, max_rebuild_share=0.1)
        """,
    )
    project.pytest().fails("2 failed, 1 passed", "tokens of 7,999", "tokens of 10.", "share of 40.0%", "share of 10.0%")


def test_a_history_with_many_unreadable_rows_does_not_pass(run):
    rows = [NUDGED, summaries(*[9_999] * 4, ended="timeout")]
    run("budget", "--ceiling", 5_000, a=rows).exits(2, "4 rows cannot be read", "'timeout'")


def test_spending_with_nothing_closed_breaks_any_cost_per_unit(run):
    run("budget", "--max-cost-per-unit", 99, a=summaries(*[9] * 5, closed=0)).fails("no-closers")


def test_the_fixture_passes_fails_with_the_findings_and_skips_with_the_reason(project):
    project.write("logs/a.jsonl", jsonl(NUDGED))
    project.write("few.jsonl", jsonl(NUDGED[:2]))
    project.write(
        "tests/test_it.py",
        """
        def test_passes(output_economy):
            assert output_economy.budget("logs", ceiling=1_101, wrap_up=901, min_conversion=0.8).ceiling == 1_101

        def test_fails(output_economy):
            output_economy.budget(["logs"], ceiling=500, max_cost_per_unit=1, max_loops=0)

        def test_skips(output_economy):
            output_economy.budget("few.jsonl", ceiling=500)

        def test_a_mistyped_path_fails(output_economy):
            output_economy.budget("lgos")
        """,
    )
    outcome = project.pytest("-rs").fails(
        "2 failed, 1 passed, 1 skipped",
        "ceiling-below-typical-closer: the ceiling of 500",
        "cost-per-unit-exceeded",
        "not judged: max_loops",
        "History prescribes wrap_up=901, ceiling=1_101",
        "test_it.py:9: Too little history: a budget needs 5 sessions that closed work, and history has 2",
        "lgos: there is no such file",
    )
    assert "find_files" not in outcome.text


def test_a_declared_budget_reads_paths_from_its_own_folder(project):
    project.write("agents/logs/a.jsonl", jsonl(NUDGED))
    project.write("agents/logs/b.jsonl", jsonl(*(bash("make") for _ in range(3))))
    project.write(
        "agents/agents.economy.toml",
        """
        [[budget]]
        name = "roomy"
        paths = "logs"
        ceiling = 5_000

        [[budget]]
        name = "loops"
        paths = ["logs"]
        max_loops = 0

        [[budget]]
        paths = "logs"
        runway = 10
        """,
    )
    project.pytest().fails("1 failed, 1 passed, 1 skipped", "budget[loops]: too-many-loops")
