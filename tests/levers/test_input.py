"""What all the levers do with line ends, and with input that is too large."""

import pytest

from pytest_output_economy.levers import (
    audit_agents,
    boot_delta,
    fit_reply,
    render_contract,
    reply_breaches,
    trim_context,
)

pytestmark = pytest.mark.usefixtures("project")
line_ends = pytest.mark.parametrize("end", ["\r", "\r\n"], ids=["CR", "CRLF"])
STATE = "---\ntitle: State\n---\n## Notes\nSome background.\nNever push to main.\n## Plan\n" + "A step to take.\n" * 200


@line_ends
def test_a_reply_is_counted_and_cut_by_its_lines(project, end):
    reply = "Done.\n" * 50 + "- [high] F1 a.py:1 It leaks.\n"
    assert reply_breaches(reply.replace("\n", end)) == ["51 lines, over the limit of 40"]
    assert fit_reply(reply.replace("\n", end)).splitlines()[:-1] == fit_reply(reply).splitlines()[:-1]
    project.cli("lever", "reply", "-", "--check", stdin=reply.replace("\n", end).encode()).fails("51 lines")


@line_ends
def test_a_trim_keeps_the_same_rules(end):
    state = STATE + "## Later\nAn aside.\nNever force a push.\n"
    trimmed = trim_context(state.replace("\n", end), "ship")
    assert trimmed.splitlines() == trim_context(state, "ship").splitlines()
    assert "Never force a push." in trimmed


@line_ends
def test_new_line_ends_are_no_change_to_a_section(end):
    boot_delta(STATE, "one")
    assert "## Plan [unchanged, 201 lines" in boot_delta(STATE.replace("\n", end), "one")


@line_ends
def test_an_agents_file_keeps_its_name_and_its_line_ends(project, end):
    project.settings("levers.reply.agents.critic = { lines = 7 }")
    text = "---\nname: critic\n---\nReview it.\n"
    path = project.write(".claude/agents/a.md", text.replace("\n", end).encode())
    assert [audit.status for audit in audit_agents(fix=True)] == ["ok"]
    assert path.read_bytes().decode() == f"{text}\n{render_contract('critic')}".replace("\n", end)


@pytest.mark.parametrize("lever", ["trim --profile=ship", "delta --conversation=1", "resume", "findings", "reply"])
def test_input_over_the_limit_is_refused(project, monkeypatch, lever):
    project.write("large.md", STATE)
    monkeypatch.setattr("pytest_output_economy.levers.inputs.MOST_CHARACTERS", 1_000)
    project.cli("lever", *lever.split(), "large.md").exits(2, "large.md: over a lever's limit of 1,000")
    project.cli("lever", *lever.split(), "-", stdin=STATE).exits(2, "standard input: over a lever's limit of 1,000")


def test_a_function_gives_back_a_text_that_is_over_the_limit(monkeypatch, caplog):
    monkeypatch.setattr("pytest_output_economy.levers.inputs.MOST_CHARACTERS", 1_000)
    assert trim_context(STATE, "ship") == STATE
    assert "over a lever's limit of 1,000" in caplog.text
