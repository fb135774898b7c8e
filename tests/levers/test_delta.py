import pytest

from pytest_output_economy.levers import boot_delta

RULES = "## Rules\nKeep the public API stable, whatever else changes in the package.\n"
PLAN = "## Plan\n" + "Move the parser into its own package.\n" * 3
STATE = RULES + PLAN
POINTED = RULES + "## Plan [unchanged, 4 lines: the source:3]\n"

pytestmark = pytest.mark.usefixtures("project")


def test_an_unchanged_section_becomes_a_pointer_and_rules_always_go():
    assert [boot_delta(STATE, "one") for _ in range(3)] == [STATE, POINTED, POINTED]


def test_a_section_that_changes_and_changes_back_is_sent_each_time():
    changed = STATE.replace("parser", "lexer")
    assert [boot_delta(text, "one") for text in (STATE, changed, STATE)] == [STATE, changed, STATE]


def test_a_section_that_moves_under_another_heading_is_sent():
    boot_delta("# To do\n" + PLAN, "one")
    assert boot_delta("# Done\n" + PLAN, "one") == "# Done\n" + PLAN


def test_a_new_conversation_another_source_or_a_compaction_gets_everything():
    boot_delta(STATE, "one")
    assert boot_delta(STATE, "two") == STATE
    assert boot_delta(STATE, "one", source="OTHER.md") == STATE
    assert boot_delta(STATE, "one", fresh=True) == STATE


def test_callers_with_no_conversation_share_nothing():
    assert [boot_delta(STATE, "") for _ in range(2)] == [STATE, STATE]


@pytest.mark.parametrize("damage", [b"", b"\xff", b"[]", b'{"version": 2}', b'{"version": 1, "sections": 3}'])
def test_an_unreadable_snapshot_gets_everything_and_is_mended(project, damage):
    boot_delta(STATE, "one")
    [snapshot] = project.root.glob(".output-economy/conversations/*")
    snapshot.write_bytes(damage)
    assert [boot_delta(STATE, "one") for _ in range(2)] == [STATE, POINTED]


def test_what_the_host_would_have_cut_does_not_count_as_sent():
    assert [boot_delta(STATE, "one", host_limit=100) for _ in range(2)] == [STATE, STATE]


def test_the_command_sends_a_delta(project):
    project.write("STATE.md", STATE)
    arguments = ("lever", "delta", "STATE.md", "--conversation", "../one")
    assert project.cli(*arguments).passes().stdout == STATE
    project.cli(*arguments).passes("## Plan [unchanged, 4 lines: STATE.md:3]")
    assert project.cli(*arguments, "--fresh").passes().stdout == STATE
