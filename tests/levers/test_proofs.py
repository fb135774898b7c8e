"""Each reducing lever passes the lever check, and our baseline holds its saving."""

import json
from functools import partial

import pytest

from pytest_output_economy import levers
from pytest_output_economy.settings import Settings

RULES = {"rule": r"^- Never push to main\.$"}
STATE = (
    "# Project\n## Rules\n- Never push to main.\n- Close ISS-1 before ISS-2.\n## Plan\nThe parser is ISS-3.\n"
    + "## Changelog\n"
    + "".join(f"- Release 0.{number} mends a fault in the reader.\n" for number in range(120))
    + "## Session log\n"
    + "".join(f"- Step {number}: ran the tests and read the report.\n" for number in range(120))
)


def findings(severity, number, agent):
    common = {"severity": severity, "path": "src/reader.py", "evidence": "A test shows it.", "agent": agent}
    return [{"id": f"{severity}-{n}", "line": n + 1, "claim": f"Case {n} is misread.", **common} for n in range(number)]


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Settings(tmp_path)


def test_context_profiles(output_economy, settings):
    trim = partial(levers.trim_context, profile="subagent", source="STATE.md", settings=settings)
    output_economy.lever("context-profiles", trim, STATE, refs=r"ISS-\d+", keep=RULES, min_saving=0.5)


def test_boot_delta(output_economy, settings):
    send = partial(levers.boot_delta, conversation="one", source="STATE.md", settings=settings)
    send(STATE)
    output_economy.lever("boot-delta", send, STATE, refs=r"^#+ (\w+)", keep=RULES, min_saving=0.9)


def test_resume_pack(output_economy, settings):
    checkpoint = {
        "objective": "Ship the parser.",
        "open_threads": [{"id": "ISS-3", "text": "Is the cache safe?"}],
        "files": [{"path": f"src/part{n}.py", "content": "value = 1\n" * 40} for n in range(5)],
    }
    brief = partial(levers.resume_pack, source="checkpoint.json", settings=settings)
    refs, keep = [r"ISS-\d+", r"src/\w+\.py"], {"objective": r"Ship the parser\.", "thread": r"Is the cache safe\?"}
    output_economy.lever("resume-pack", brief, json.dumps(checkpoint), refs=refs, keep=keep, min_saving=0.8)


def test_findings(output_economy, settings):
    given = [*findings("high", 6, "review"), *findings("high", 6, "audit")]
    merge = partial(levers.merge_findings, settings=settings)
    output_economy.lever("findings", merge, given, keep={"evidence": "$[*].evidence"}, min_saving=0.3)


def test_output_contract(output_economy, settings):
    given = [*findings("low", 30, "review"), *findings("medium", 20, "review"), *findings("critical", 3, "review")]
    reply = json.dumps({"summary": "Do not merge yet.", "findings": given})
    fit = partial(levers.fit_reply, settings=settings)
    keep = {"summary": r"Do not merge yet\."}
    proof = output_economy.lever("output-contract", fit, reply, refs=r"critical-\d+", keep=keep, min_saving=0.7)
    assert levers.reply_breaches(proof.after.text, settings=settings) == []
