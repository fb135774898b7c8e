"""What the real tools printed for the projects in `suites/`. To record again: `benchmarks/compaction.py --record`."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from pytest_output_economy.levers.compaction import compact

LOGS = sorted(Path(__file__).with_name("suites").glob("*.log"))
recorded = pytest.mark.parametrize("log", LOGS, ids=[log.stem for log in LOGS])


def facts_of(log):
    return tomllib.loads(log.with_suffix(".toml").read_text(encoding="utf-8"))["facts"]


def summary_of(output):
    return compact(output.replace("/project/", ""), "run.log")


def output_of(log):
    return log.read_text(encoding="utf-8", errors="replace")


@recorded
def test_every_planted_fact_is_kept_in_fewer_bytes(log):
    summary = summary_of(output_of(log))
    assert [fact for fact in facts_of(log) if fact not in summary] == []
    assert len(summary.encode()) < 0.7 * log.stat().st_size


@pytest.mark.parametrize("name", ["pytest-collection", "pytest-doctest", "pytest-library"])
def test_every_planted_fact_of_a_live_run_is_kept(project, name):
    """These tracebacks quote the standard library's source, so they are not recorded."""
    suite = tomllib.loads(LOGS[0].with_name(f"{name}.toml").read_text(encoding="utf-8"))
    if name == "pytest-doctest" and pytest.version_tuple < (9,):
        pytest.skip("the suite has subtests, which came with pytest 9")
    for path, text in suite["files"].items():
        project.write(path, text.encode())
    summary = project.cli("run", "--", sys.executable, "-m", *suite["command"]).text
    assert [fact for fact in suite["facts"] if fact not in summary] == []
    assert "bytes cut" in summary


@recorded
def test_windows_line_ends_change_nothing(log):
    plain, windows = summary_of(output_of(log)), summary_of(output_of(log).replace("\n", "\r\n"))
    assert plain.splitlines()[:-1] == windows.splitlines()[:-1]


@recorded
def test_failures_in_the_middle_of_a_long_log_are_kept(log):
    chatter = "".join(f"syncing shard {number}\n" for number in range(1_500))
    summary = summary_of(chatter + output_of(log) + "\n" + chatter)
    # The last line of `make` is no tool's, and looks like no error.
    assert {fact for fact in facts_of(log) if fact not in summary} <= {"coverage 71% is under 90%"}


def test_one_log_may_hold_every_tool():
    names = ("ruff-check", "mypy", "tsc", "pytest-mixed", "jest", "vitest", "go", "cargo-test", "cargo-build")
    logs = [log for log in LOGS if log.stem in names]
    summary = summary_of("".join(map(output_of, logs)))
    assert len(logs) == len(names)
    assert [fact for log in logs for fact in facts_of(log) if fact not in summary] == []


@pytest.mark.parametrize("name", ["pytest-mixed", "mypy", "jest", "go", "cargo-build"])
def test_compaction_passes_the_lever_check(output_economy, name):
    [log] = [log for log in LOGS if log.stem == name]
    keep = {fact: re.escape(fact) for fact in facts_of(log)}
    output_economy.lever(f"compaction.{name}", summary_of, output_of(log), keep=keep, min_saving=0.3)
