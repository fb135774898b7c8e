import json
import subprocess
import sys
from importlib.resources import files

import pytest

from pytest_output_economy import levers
from pytest_output_economy.hosts.table import HOSTS
from pytest_output_economy.levers import ledgers
from pytest_output_economy.levers.ledgers import read_ledger, record_event, record_saving
from pytest_output_economy.levers.switches import OPTIONS
from pytest_output_economy.settings import Settings


def settings_with(root, **switches):
    return Settings(root, table={"levers": switches})


def test_the_schema_has_a_switch_for_each_lever_and_no_other():
    schema = json.loads((files("pytest_output_economy") / "schemas/settings-levers.json").read_bytes())
    switches = [key for key, rule in schema["properties"].items() if rule.get("$ref") == "#/$defs/switch"]
    assert switches == list(levers.LEVERS)
    assert set(schema["properties"]) == {"enabled", *levers.LEVERS, *OPTIONS}


@pytest.mark.parametrize("lever", levers.LEVERS)
def test_a_lever_that_is_off_returns_its_input(tmp_path, lever):
    assert levers.apply(settings_with(tmp_path), lever, str.upper, "text") == "TEXT"
    assert levers.apply(settings_with(tmp_path, **{lever: False}), lever, str.upper, "text") == "text"
    assert levers.apply(settings_with(tmp_path, enabled=False, **{lever: True}), lever, str.upper, "text") == "text"


def test_a_misspelt_lever_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="no lever 'compact'"):
        levers.is_on(Settings(tmp_path), "compact")


def test_a_failure_returns_the_input_and_is_recorded_without_quoting_it(tmp_path):
    settings = settings_with(tmp_path, measurement=False)
    assert levers.apply(settings, "compaction", lambda text: int(text), "hunter2") == "hunter2"
    [row] = read_ledger(settings, "events")
    assert (row["lever"], row["event"]) == ("compaction", "failed")
    assert row["error"].startswith("ValueError at test_fail_open.py:")
    assert "hunter2" not in json.dumps(row)


def test_a_ledger_that_cannot_be_written_breaks_nothing(tmp_path):
    (tmp_path / ".output-economy").write_text("a file in the folder's place")
    assert levers.apply(Settings(tmp_path), "compaction", int, "text") == "text"


def test_only_what_the_host_would_have_shown_is_a_saving(tmp_path):
    record_saving(Settings(tmp_path), "compaction", 5_000_000, 400)
    [row] = read_ledger(Settings(tmp_path), "savings")
    assert (row["raw"], row["before"], row["after"]) == (5_000_000, 30_000, 400)


def test_the_ledgers_limits_are_those_of_the_host_table():
    limits = [HOSTS["claude-code"].limits[channel]["characters"] for channel in ("shell", "shell-error", "hook")]
    assert limits == [ledgers.SHELL_LIMIT, ledgers.FAILED_SHELL_LIMIT, ledgers.HOOK_LIMIT]


def test_with_measurement_off_nothing_is_written(tmp_path):
    settings = settings_with(tmp_path, measurement=False)
    record_saving(settings, "compaction", 900, 400)
    record_event(settings, "loop-breaker", "warned")
    assert list(tmp_path.iterdir()) == []


def test_a_torn_row_does_not_spoil_the_next(tmp_path):
    settings = Settings(tmp_path)
    record_saving(settings, "compaction", 900, 400)
    [path] = tmp_path.glob(".output-economy/ledgers/*")
    path.write_bytes(path.read_bytes()[:30])
    record_saving(settings, "compaction", 800, 300)
    assert [row and row["before"] for row in read_ledger(settings, "savings")] == [None, 800]


def test_concurrent_writers_lose_no_row_and_need_no_pytest(tmp_path):
    script = """
import pathlib, sys
from pytest_output_economy.levers.ledgers import record_saving
from pytest_output_economy.settings import Settings
for number in range(300):
    record_saving(Settings(pathlib.Path(sys.argv[1])), "compaction", number, int(sys.argv[2]))
assert "pytest" not in sys.modules
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, str(number)]) for number in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    rows = [(row["before"], row["after"]) for row in read_ledger(Settings(tmp_path), "savings")]
    assert sorted(rows) == [(number, writer) for number in range(300) for writer in range(4)]


def test_each_public_name_loads():
    assert all(getattr(levers, name) for name in levers.__all__)
