import json

import pytest

from pytest_output_economy.levers import read_savings
from pytest_output_economy.levers.ledgers import record_event, record_saving
from pytest_output_economy.settings import Settings


def test_with_no_ledger_nothing_is_claimed(project):
    project.cli("savings").passes("No savings observed yet", "Quota: skipped (no snapshot")
    report = project.cli("savings", "--json").passes().json
    assert (report["total"], report["quota"]["status"]) == (None, "skipped")


def test_savings_are_summed_with_losses_and_apart_from_events(project):
    settings = Settings(project.root)
    record_saving(settings, "compaction", 90_000, 1_000)
    record_saving(settings, "resume-pack", 100, 150)
    record_event(settings, "patch-economy", "warned", wasted=9_000)
    report = project.cli("savings", "--json").passes().json
    assert report["total"] == {"uses": 2, "before": 30_100, "after": 1_150, "saved": 28_950}
    assert report["events"] == {"patch-economy": {"warned": 1}}
    project.cli("savings").passes("28,950", "96.2%", "-50", "patch-economy  warned")


def test_a_command_records_the_bytes_that_it_printed(project):
    project.write("STATE.md", "a line of the story\n" * 300)
    printed = project.cli("lever", "trim", "STATE.md", "--profile=ship").passes().stdout
    observed = project.cli("savings", "--json").json["levers"]["context-profiles"]
    assert (observed["before"], observed["after"]) == (6_000, len(printed))


def test_rows_of_version_1_are_read_and_others_are_counted(project):
    rows = '{"version":1,"lever":"compaction","before":9,"after":4}\n{"version":2}\n{"version":1}\n{"vers'
    project.write(".output-economy/ledgers/savings.jsonl", rows)
    project.cli("savings").passes("55.6%", "Not counted: 3 ledger rows")


def test_a_quota_snapshot_is_shown(project):
    project.write(".output-economy/quota.json", json.dumps({"rate_limits": {"five_hour": {"used_percentage": 23.5}}}))
    project.cli("savings").passes("five_hour 23.5% used")


@pytest.mark.parametrize(("text", "reason"), [("{", "not valid JSON"), ('{"rate_limits": 3}', "has no rate_limits")])
def test_an_unusable_quota_snapshot_is_skipped(project, text, reason):
    project.write("q.json", text)
    project.cli("savings", "--quota=q.json").passes("Quota: skipped (q.json", reason)


def test_the_settings_are_those_of_the_working_directory_by_default(project):
    record_saving(Settings(project.root), "compaction", 900, 400)
    assert read_savings().total.saved == 500
