import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy.levers import trim_context
from pytest_output_economy.settings import Settings


def section(title, size):
    return f"## {title}\n" + "".join(f"{title} line {number} of this section\n" for number in range(size))


def trimmed(text, budget):
    return trim_context(
        text, "p", source="S.md", settings=Settings(None, table={"levers": {"profiles": {"p": budget}}})
    )


STATE = section("Session", 60) + section("Background", 100) + section("Changelog", 60) + section("Rules", 30)


@pytest.mark.parametrize(
    ("profile", "budget"), [("state", 200), ("review", 180), ("dev-start", 160), ("ship", 140), ("subagent", 120)]
)
def test_each_profile_fills_its_budget(project, profile, budget):
    assert len(trim_context(STATE, profile).splitlines()) == budget


@pytest.mark.parametrize(
    ("budget", "left"), [(230, (35, 60, 100)), (160, (0, 25, 100)), (100, (0, 0, 66)), (1, (0, 0, 0))]
)
def test_session_goes_first_then_changelog_then_narrative_and_never_rules(budget, left):
    result = trimmed(STATE, budget)
    assert tuple(result.count(f"{title} line") for title in ("Session", "Changelog", "Background")) == left
    assert section("Rules", 30) in result


def test_a_rule_keeps_the_heading_that_scopes_it():
    result = trimmed(section("Staging", 50) + "### Rules\nReset the database.\n", 4)
    assert result == "## Staging\n[cut 50 lines: S.md:2-51]\n### Rules\nReset the database.\n"


def test_a_fence_goes_whole():
    assert "```" not in trimmed("## Notes\n```\n" + "some code\n" * 50 + "```\n", 40)


@given(
    st.lists(st.tuples(st.sampled_from(["Session", "Changelog", "Notes", "Rules"]), st.integers(0, 9))),
    st.integers(1, 40),
)
def test_the_pointers_lead_to_exactly_what_was_cut(sections, budget):
    text = "".join(section(*each) for each in sections)
    lines = text.splitlines(keepends=True)

    def restore(pointer):
        size, first, last = map(int, pointer.groups())
        assert size == last - first + 1
        return "".join(lines[first - 1 : last])

    assert re.sub(r"\[cut (\d+) lines.*: S.md:(\d+)-(\d+)\]\n", restore, trimmed(text, budget)) == text


def test_an_unknown_profile_returns_the_input(project):
    project.write("STATE.md", STATE)
    assert project.cli("lever", "trim", "STATE.md", "--profile=shipp").passes("Did you mean 'ship'?").stdout == STATE


def test_the_command_says_when_rules_exceed_the_budget(project):
    project.write("STATE.md", section("Rules", 130))
    project.cli("lever", "trim", "STATE.md", "--profile=subagent").passes("Still 131 lines", "Rules line 129")


def test_what_is_cut_from_standard_input_can_be_found(project):
    result = project.cli("lever", "trim", "-", "--profile=ship", "--json", stdin=STATE).passes().json
    assert project.read(re.search(r": (\S+):\d+-", result["text"])[1]) == STATE


def test_switched_off_the_command_prints_its_input(project):
    project.settings("levers.context-profiles = false")
    project.write("STATE.md", "\ta tab\n" + STATE)
    assert project.cli("lever", "trim", "STATE.md", "--profile=ship").passes().text == "\ta tab\n" + STATE
