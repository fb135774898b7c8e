import asyncio
import subprocess
import sys
from itertools import chain

import pytest

from pytest_output_economy import MeasureError
from pytest_output_economy.metrics.path_placeholders import NO_PLACEHOLDERS
from pytest_output_economy.metrics.values import to_sample
from pytest_output_economy.signals.probe import Probe, run_probe


def probe(*outcomes, warmup=0):
    """Probe an action that returns each outcome in turn, or calls it."""
    pending = iter(outcomes)

    def action():
        outcome = next(pending)
        return outcome() if callable(outcome) else outcome

    return run_probe(Probe("p", len(outcomes) - warmup, warmup=warmup), action, to_sample, NO_PLACEHOLDERS)


def tool_error(text):
    return {"content": [{"type": "text", "text": text}], "isError": True}


def test_percentiles_are_the_nearest_rank_among_the_runs_that_succeeded(monkeypatch):
    durations = [500, *range(20, 0, -1), 0.001]
    clock = chain.from_iterable((0, seconds) for seconds in durations)
    monkeypatch.setattr("pytest_output_economy.signals.probe.perf_counter", lambda: next(clock))
    result = probe("cold", *["ok"] * 20, tool_error("no"), warmup=1)
    assert (result.runs, result.p50, result.p95, result.bytes) == (21, 10, 19, 2)
    assert result.failures == {"error with no code": 1}


def test_failures_are_grouped_by_identity_the_commonest_first():
    result = probe(
        subprocess.CompletedProcess([], 2, "", "usage"),
        tool_error("It took 31 s.\ncode: TIMEOUT"),
        tool_error('{"error": {"code": "TIMEOUT", "after": 32}}'),
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "Unknown tool"}},
        subprocess.CompletedProcess([], 1, "code: STALE", ""),
        subprocess.CompletedProcess([], 3),
        lambda: {}["key"],
        sys.exit,
        pytest.skip,
        None,
    )
    assert list(result.failures.items()) == [
        ("error code TIMEOUT", 2),
        ("exit code 2", 1),
        ("error code -32602", 1),
        ("exit code 1, error code STALE", 1),
        ("exit code 3", 1),
        ("KeyError", 1),
        ("SystemExit", 1),
        ("Skipped", 1),
    ]
    assert result.p50 is not None
    assert result.bytes is None


def test_latency_is_unknown_when_every_run_failed():
    result = probe(tool_error("no"))
    assert (result.p50, result.p95) == (None, None)


def test_an_async_function_is_awaited_unless_a_loop_is_running():
    async def call():
        return tool_error("code: LATE")

    async def from_an_async_test():
        return probe(call)

    assert probe(call).failures == {"error code LATE": 1}
    assert "cannot be probed from an async test" in asyncio.run(from_an_async_test()).why


def test_an_interrupt_stops_the_probe():
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        probe(interrupt, "ok")


@pytest.mark.parametrize("options", [{"runs": 0}, {"runs": 2.5}, {"warmup": -1}, {"target_p95": "1s"}])
def test_a_bad_argument_is_named(options):
    with pytest.raises(MeasureError, match=next(iter(options))):
        Probe("p", **options)
