import pytest

from tests.transcripts import bash, claude_row, commit, edit, reply, said, summaries, tool, usage

HEALTHY = summaries(40_000, 50_000, 60_000, 70_000) + summaries(80_000, nudged_at=75_000)


def codes(report):
    return {finding["code"]: finding["severity"] for finding in report["findings"]}


@pytest.mark.parametrize("scale", [1, 1_000])
def test_the_ceiling_clears_the_largest_closer_by_twice_the_cost_of_finishing(budget, scale):
    rows = [row | {key: row[key] * scale for key in row.keys() & {"tokens", "nudged_at"}} for row in HEALTHY]
    report = budget(a=[rows, summaries(900_000 * scale, closed=0)])
    assert [report[name] / scale for name in ("wrap_up", "reserve", "ceiling")] == [80_100, 10_000, 90_100]


def test_the_reserve_does_not_grow_with_the_sessions(budget):
    assert budget(a=summaries(*[50_000_000] * 5, nudged_at=49_995_000))["reserve"] == 10_000


def test_with_four_closers_it_declines(run, budget):
    report = budget(a=[HEALTHY[:4], summaries(5, 6, closed=0)])
    assert (report["ceiling"], report["wrap_up"], report["simulation"], report["prompt"]) == (None,) * 4
    run("budget").passes("takes 5 sessions that closed work, not 4")
    run("budget", "--prompt").exits(2, "no budget to tell")
    assert "<svg" not in run("budget", "--format", "html").passes("unavailable").text


def session(name, *after_edit):
    def spend(tokens):
        return {"figures": usage(tokens, 0), "session": name}

    start = [said("Wrap up when told to.", session=name), bash("ls", **spend(1_000)), edit(**spend(2_000))]
    return [*start, *after_edit, bash("pytest", **spend(3_000)), commit(**spend(4_000)), reply(**spend(500))]


def test_without_notices_finishing_runs_from_the_last_edit_to_the_commit(budget):
    report = budget(**{name: session(name) for name in "abcde"})
    assert (report["finishing"]["tokens"], report["ceiling"], report["conversion"]) == (7_000, 10_600 + 14_000, None)
    assert report["simulation"]["start_up"]["tokens"] == 1_000


def test_a_patch_passed_through_the_shell_is_an_edit(budget):
    patch = "apply_patch <<EOF\n*** Begin Patch\n*** End Patch\nEOF"
    files = {name: [bash(patch, session=name), commit(figures=usage(900, 0), session=name)] for name in "abcde"}
    assert budget(**files)["finishing"]["tokens"] == 900


@pytest.mark.parametrize(
    ("row", "nudged"),
    [
        (said("Wrap up now."), 1),
        (said([{"type": "text", "text": "Wrap up now."}]), 1),
        (claude_row("attachment", attachment={"type": "hook_additional_context", "content": ["Wrap up now."]}), 1),
        (claude_row("system", content="Wrap up now."), 1),
        (bash("ls", "Wrap up now.", failed=True, session="a", figures=usage(0, 0)), 1),
        (tool("Read", {"file_path": "hook.py"}, "Wrap up now.", session="a"), 0),
        (said("Wrap up now, I was told.", isCompactSummary=True), 0),
        (reply(blocks=[{"type": "text", "text": "Wrap up now."}], session="a"), 0),
    ],
)
def test_a_setting_finds_the_notice_where_the_agent_was_sent_it(run, budget, row, nudged):
    run.project.settings("[tool.output-economy.sessions]\nnotice = 'Wrap up'")
    report = budget(a=session("a", row))
    assert (report["nudged"], report["finishing"]["tokens"] == 7_500) == (nudged, bool(nudged))


def test_a_cost_of_finishing_that_history_does_not_show_is_called_assumed(run, budget):
    assert budget(a=summaries(*[1_000] * 5))["finishing"]["sessions"] == 0
    run("budget").passes("assumed, as history does not show it")


def test_a_crash_is_no_conversion(budget):
    rows = [summaries(100, nudged_at=90, ended=ended) for ended in ("clean", "clean", "crashed", "killed")]
    assert budget(a=[*rows, summaries(5)])["conversion"] == 0.5


def test_a_healthy_history_has_no_findings_under_its_own_prescription(run, budget):
    assert budget(a=HEALTHY)["findings"] == []
    assert run("budget", "--ceiling", 90_100, "--wrap-up", 80_100, "--json").passes().json["findings"] == []


def killed(*tokens, **fields):
    return summaries(*tokens, closed=0, ended="killed", **fields)


@pytest.mark.parametrize(
    ("rows", "limits", "expected"),
    [
        (summaries(*[9] * 5, closed=0), "--ceiling 99", {"no-closers": "error"}),
        (HEALTHY, "--ceiling 59999", {"ceiling-below-typical-closer": "error"}),
        (summaries(*[900] * 5, nudged_at=500), "--wrap-up 500", {"notice-too-early": "error"}),
        (HEALTHY, "--ceiling 85000 --wrap-up 80100", {"reserve-too-thin": "error"}),
        (HEALTHY, "--ceiling 86000 --wrap-up 80100", {"reserve-too-thin": "warning"}),
        (HEALTHY + summaries(90_000, 91_000, 92_000), "--wrap-up 75000", {"notice-never-delivered": "error"}),
        (summaries(*[90] * 12) + killed(150, 200, 250, nudged_at=99), "--wrap-up 99", {"notice-ignored": "error"}),
        (HEALTHY + killed(10, 20), "--wrap-up 80100", {"too-many-kills": "error"}),
        (HEALTHY + summaries(500_000), "--ceiling 600000", {"outlier-sets-ceiling": "warning"}),
        (
            HEALTHY + summaries(76_000, nudged_at=75_000) + killed(90_000, ceiling=90_000, nudged_at=75_000),
            "--ceiling 200000",
            {"history-cut-short": "warning"},
        ),
    ],
)
def test_each_fault_has_its_finding_and_only_an_error_fails(run, rows, limits, expected):
    outcome = run("budget", "--json", *limits.split(), a=rows).exits(int("error" in expected.values()))
    assert codes(outcome.json) == expected


def test_without_limits_history_is_held_to_the_ceiling_it_records_and_nothing_fails(run):
    rows = [summaries(*[900] * 5, ceiling=1_000), killed(500, 501, 502, ceiling=500)]
    assert set(codes(run("budget", "--json", a=rows).passes().json)) == {
        *("ceiling-below-typical-closer", "notice-never-delivered", "too-many-kills", "history-cut-short")
    }


def test_notices_that_arrive_do_not_hide_the_kills_that_got_none(budget):
    report = budget(a=[summaries(*[900] * 20, nudged_at=800), killed(1_000, 1_000, 1_000)])
    assert codes(report)["notice-never-delivered"] == "error"


def test_kills_that_bunch_at_the_top_give_away_an_unrecorded_ceiling(budget):
    assert "history-cut-short" in codes(budget(a=[HEALTHY, killed(100_200, 101_000, 100_500)]))


def test_an_outlier_comes_with_the_figures_without_it(run):
    run("budget", a=[HEALTHY, summaries(500_000)]).passes("Without it, wrap_up is 80,100 and ceiling is 90,100")


def test_a_lower_ceiling_pays_for_restarts_and_stops_runaways_sooner(run, budget):
    rows = [summaries(100), summaries(*[1_000] * 4), summaries(5_000, closed=0)]
    replays = {each.pop("ceiling"): each for each in budget("--ceiling", 400, a=rows)["simulation"]["replays"]}
    assert replays[400] == {"restarts": 8, "tokens_per_unit": (100 + 4 * 1_200 + 400) / 5}
    assert replays[1_210] == {"restarts": 0, "tokens_per_unit": (100 + 4_000 + 1_210) / 5}
    assert replays[76] == {"restarts": None, "tokens_per_unit": None}
    run("budget").passes("Simulation", "never closes", "prescribed")


def test_the_prompt_shows_the_arithmetic(run):
    assert run("budget", "--prompt", a=HEALTHY).passes("90,100 - 80,100 = 10,000").text.count("\n") == 1


def test_the_page_plots_the_simulation_and_escapes_users_text(run):
    run.project.write("a&b/empty.jsonl", "")
    page = run("budget", "a&b", "--format", "html", a=HEALTHY).passes("Simulation", "90,100", "a&amp;b").text
    assert page.count("<circle") == 5


def test_a_check_with_too_little_history_never_exits_0(run):
    run("budget", "--ceiling", 10**6, a=HEALTHY[:2]).exits(2, "Too little history", "history has 2")


@pytest.mark.parametrize("limit", ["--ceiling=-1", "--min-conversion=80", "--runway=nan"])
def test_a_limit_that_makes_no_sense_is_refused(run, limit):
    run("budget", limit).exits(2, " is a ")
