import json
import subprocess
import sys

import msgspec
import pytest

from tests.transcripts import commit, reply, usage

ROWS = [reply(figures=usage(250_000, 100)), reply(model="home-made")]
COST = pytest.approx((250_000 * 6 + 100 * 22.5) / 1e6)

WITHOUT_THE_LIBRARY = """
import sys
from pytest_output_economy.cli import main

main(["money", "--json", "logs"], standalone_mode=False)
assert "genai_prices" not in sys.modules
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/output-economy/prices.msgpack"


def make_everything_free(cache, **changes):
    stored = msgspec.msgpack.decode(cache.read_bytes())
    for schedule in stored["schedules"].values():
        for tariff in filter(None, schedule["tariffs"]):
            tariff["rates"] = [dict.fromkeys(rate, 0.0) | {"is_minimum": False} for rate in tariff["rates"]]
    cache.write_bytes(msgspec.msgpack.encode(stored | changes))


def test_a_later_run_prices_a_new_day_without_loading_the_library(run, money, cache):
    assert money(a=ROWS)["totals"]["cost_usd"] == COST
    run.project.write("logs/a.jsonl", (run.project.root / "logs/a.jsonl").read_bytes().replace(b"-03-02T", b"-03-03T"))
    later = json.loads(subprocess.check_output([sys.executable, "-c", WITHOUT_THE_LIBRARY], cwd=run.project.root))
    assert later["by_day"]["2026-03-03"]["cost_usd"] == COST
    assert later["unpriced_models"] == {"home-made": 15}


def test_prices_from_another_release_of_the_library_are_not_used(money, cache):
    money(a=ROWS)
    make_everything_free(cache)
    assert money()["totals"]["cost_usd"] == 0
    make_everything_free(cache, sources=[[1, 1]])
    assert money()["totals"]["cost_usd"] == COST


def test_a_check_does_not_rest_on_the_cache(run, money, cache):
    money(**{name: [*commit(session=name), reply(figures=usage(250_000), session=name)] for name in "abcde"})
    make_everything_free(cache)
    run("budget", "--max-cost-per-unit", "1").fails("cost-per-unit-exceeded")


@pytest.mark.parametrize("content", [b"", b"\x82\xa7sour", b"\x01", b"\x81\xa1\xff\x01"])
def test_a_damaged_cache_is_made_again(money, cache, content):
    money(a=ROWS)
    whole = cache.read_bytes()
    cache.write_bytes(content)
    assert money()["totals"]["cost_usd"] == COST
    assert cache.read_bytes() == whole


def test_a_cache_that_cannot_be_written_stops_nothing(money, cache):
    cache.parent.parent.write_text("a file, where the folder should be")
    assert money(a=ROWS)["totals"]["cost_usd"] == COST
