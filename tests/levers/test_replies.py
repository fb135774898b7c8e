import json
import re

import pytest

from pytest_output_economy.errors import InputError
from pytest_output_economy.levers import Contract, contract_for, fit_reply, reply_breaches
from pytest_output_economy.settings import Settings

pytestmark = pytest.mark.usefixtures("project")


def listed(severity, number):
    return "".join(f"- [{severity}] {severity}{n} a.py:{n + 1} It is wrong.\n" for n in range(number))


def report(severity, number):
    common = {"severity": severity, "path": "a.py", "claim": "It is wrong.", "evidence": "Seen."}
    return [{"id": f"{severity}{n}", **common} for n in range(number)]


def test_settings_an_agent_and_an_override_merge_over_the_defaults(project):
    assert contract_for() == Contract(lines=40, tokens=1_200, medium=8, low=5)
    project.settings("levers.reply = { lines = 30, low = 2, agents.reviewer = { lines = 60, medium = 3 } }")
    assert contract_for("writer") == Contract(lines=30, low=2)
    assert contract_for("reviewer", {"medium": 1}) == Contract(lines=60, medium=1, low=2)


@pytest.mark.parametrize("setting", ["reply.critical = 3", "reply.agents.reviewer.high = 99"])
def test_a_cap_on_grave_findings_in_the_settings_is_an_error(project, setting):
    project.settings(f"levers.{setting}")
    project.cli("lever", "reply", "-", stdin="Done.").exits(2, "never capped")


@pytest.mark.parametrize(("table", "override"), [({"reply": {"high": 1}}, None), ({"enabled": False}, {"critical": 1})])
def test_a_cap_on_grave_findings_does_not_fail_open(project, table, override):
    with pytest.raises(InputError, match="never capped"):
        fit_reply("Done.", override=override, settings=Settings(project.root, table={"levers": table}))


@pytest.mark.parametrize(("override", "cause"), [({"line": 3}, "Did you mean 'lines'"), ({"low": -1}, "whole number")])
def test_a_bad_override_is_an_error(override, cause):
    with pytest.raises(InputError, match=cause):
        contract_for(override=override)


def test_an_empty_reply_does_not_pass():
    assert reply_breaches("\n") == ["the reply is empty"]


def test_each_limit_is_exact():
    assert reply_breaches("prose\n" * 27 + listed("medium", 8) + listed("low", 5)) == []
    assert reply_breaches("prose\n" * 26 + listed("medium", 9) + listed("low", 6)) == [
        "9 medium findings, over the limit of 8",
        "6 low findings, over the limit of 5",
        "41 lines, over the limit of 40",
    ]


@pytest.mark.parametrize(
    "reply",
    [
        "1. **Low**: a\n2. **LOW** b\n",
        "\x1b[33m- [low] a\x1b[0m\n- [low] b\n",
        "low: a\n- Low - b\n",
        "- F1 (low) a\n- Severity: low, b\n",
        "- a.py:3 is slow [low]\n- b is unused (severity: low)\n",
        "| id | severity |\n|--|--|\n| F1 | low |\n| F2 | **Low** |\n",
        "## Low severity (2)\n- a\n  - its detail\n- b\n## Notes\n- c\n",
        "**Low:**\n- a\n- b\n",
        "## Low\n### a\n- its detail\n### b\n",
        "### [low] a\nwhy\n### [low] b\n",
        json.dumps(report("low", 2)),
        f"See:\n```json\n{json.dumps({'findings': report('low', 2)})}\n```\n",
    ],
)
def test_findings_are_counted_in_the_forms_that_workers_use(reply):
    assert reply_breaches(reply, override={"low": 0}) == ["2 low findings, over the limit of 0"]


def test_prose_that_uses_a_severity_as_a_word_is_no_finding():
    assert (
        reply_breaches(
            "Medium: 3, Low: 2\n| Low | none |\nLow memory is fine.\n- **Low-level** code\n## Low-level API\n- a\n",
            override={"low": 0},
        )
        == []
    )


def test_the_rest_is_deferred_to_an_artifact(project):
    reply = "Reviewed.\n" + listed("low", 9) + listed("medium", 10) + "\n" + "detail\n" * 50 + listed("high", 1)
    fitted = fit_reply(reply)
    assert len(fitted.splitlines()) == 40
    assert fitted.startswith("Reviewed.\n" + listed("low", 5) + listed("medium", 8))
    assert listed("high", 1) in fitted
    pointer = re.search(r"\[deferred 33 lines, with 2 medium and 4 low: (\S+)\]\n$", fitted)
    assert project.read(pointer[1]) == reply
    assert fit_reply(fitted) == fitted


def test_grave_findings_stay_whole_past_every_limit():
    grave = listed("critical", 45) + "  evidence: it crashes\n\n```\nthe trace\n```\n"
    fitted = fit_reply(listed("low", 3) + grave)
    assert fitted.startswith(grave + "[deferred 3 lines, with 3 low")


def test_a_grave_finding_earns_one_line_and_no_more():
    assert reply_breaches("Do not merge.\n" + listed("critical", 45)) == []
    assert reply_breaches(listed("critical", 45) + "prose\n" * 3) == ["48 lines, over the limit of 47"]
    assert reply_breaches("## High\n- a\n" + "  detail\n" * 99) == ["101 lines, over the limit of 40"]


def test_json_cannot_hide_its_length_or_skip_the_evidence():
    assert reply_breaches(json.dumps({"summary": "a\n" * 41, "findings": []})) == ["41 lines, over the limit of 40"]
    spread = json.dumps(report("medium", 8), indent=1)
    assert reply_breaches(spread) == ["58 lines, over the limit of 40"]
    assert len(fit_reply(spread).splitlines()) == 9
    with pytest.raises(InputError, match="no evidence"):
        reply_breaches(json.dumps([{**report("high", 1)[0], "evidence": ""}]))


def test_tokens_count_only_where_a_tokenizer_is_set(project):
    reply = ("word " * 100 + "\n") * 13
    assert reply_breaches(reply) == []
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    project.write("words.json", json.dumps({"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": model}))
    project.settings('tokenizer = "words.json"')
    assert reply_breaches(reply) == ["1,300 words.json tokens, over the limit of 1,200"]
    assert fit_reply(reply).count("word ") == 1_100


def test_nothing_is_cut_if_the_artifact_cannot_be_saved(project):
    project.write(".output-economy", "a file in the folder's place")
    assert fit_reply("line\n" * 99) == "line\n" * 99


def test_the_command_fits_or_judges(project):
    project.write("reply.md", listed("low", 7))
    project.cli("lever", "reply", "reply.md", "--check").fails("reply.md: 7 low findings, over the limit of 5")
    fitted = project.cli("lever", "reply", "reply.md").passes("[deferred 2 lines, with 2 low").stdout
    assert project.cli("lever", "reply", "-", "--check", "--json", stdin=fitted).passes().json == {"breaches": []}


def test_the_gate_fails_a_long_reply_and_records_a_short_one(project):
    project.settings("levers = { enabled = false, reply.agents.auditor.low = 6 }")
    project.write("reply.md", listed("low", 6))
    project.write("r.economy.toml", '[[reply]]\nname = "audit"\nfile = "reply.md"\nagent = "auditor"')
    project.write("test_it.py", "def test_it(output_economy): output_economy.reply('long', 'line\\n' * 41)")
    project.pytest().fails("reply.long: 41 lines, over the limit of 40", "1 failed, 1 passed")
    (project.root / "test_it.py").unlink()
    project.update().passes()
    assert project.baseline["reply.audit"]["lines"] == 6


def test_a_declared_override_cannot_cap_grave_findings(project):
    project.write("r.economy.toml", '[[reply]]\nname = "audit"\nfile = "reply.md"\noverride = { high = 1 }')
    project.pytest().exits(4, "never capped")


FILLER = "Read another module, and its tests.\n" * 45


@pytest.mark.parametrize(
    "kept",
    [
        "Verdict: needs work.\n",
        "**Final recommendation** - wait for the fix.\n",
        "Please don't merge this yet.\n",
        "## Conclusion\nIt loses orders.\n## Notes\n",
        "- P0: the query is built from user input\n",
        "- [P1] the lock is never released\n",
        "- **Blocker**: the migration drops a column\n",
        "- cart.py:12 rounds twice\n",
    ],
)
def test_a_verdict_or_a_finding_on_another_scale_outlasts_prose_and_low_findings(kept):
    fitted = fit_reply(FILLER + listed("low", 5) + "\n" + kept + "\n" + FILLER, override={"lines": 12})
    assert kept.removesuffix("## Notes\n") in fitted
    assert reply_breaches(fitted, override={"lines": 12}) == []


def test_the_closing_lines_outlast_the_middle():
    assert "So it cannot go in.\n[deferred" in fit_reply(FILLER + "So it cannot go in.\n")


def test_no_limit_cuts_a_p0_finding():
    assert fit_reply(FILLER + "- P0: it leaks\n" * 50).count("P0") == 50
