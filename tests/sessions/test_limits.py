"""The budget check, as a test and as a command."""

import pytest

from tests.transcripts import bash, commit, jsonl, reply, summaries, tool, usage

FILE = "".join(f"line {number:04}\n" for number in range(500))
REWRITE = tool("Write", {}, record={"type": "update", "content": FILE + "x\n", "originalFile": FILE})
NUDGED = [
    *summaries(*[900] * 4, nudged_at=800, cost_usd=2),
    *summaries(900, nudged_at=800, cost_usd=2, ended="crashed"),
]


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
    ],
)
def test_a_limit_that_history_cannot_judge_does_not_pass(run, rows, option, reason):
    run("budget", option, 1, a=rows).exits(2, "Too little history", reason)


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
