import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy.levers.sections import kind_of, split_sections

LINES = ["# A", "## Rules", "text", "", "---", "===", "```", "~~~", "- item", "\r"]


@given(st.lists(st.sampled_from(LINES)))
def test_the_sections_add_up_to_the_text(lines):
    text = "\n".join(lines)
    assert "".join(section.text for section in split_sections(text)) == text


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("# A\n```sh\n# a comment\n```\n## B ##\n", ["A", "B"]),
        ("````\n```\n# quoted\n````\n# A\n", ["", "A"]),
        ("```inline``` code\n# A\n", ["", "A"]),
        ("\ufeff# A\r\nB\r\n---\r\n", ["A", "B"]),
        ("---\nname: x\n---\nA\n===\n- item\n---\n#hashtag\n", ["", "A"]),
    ],
)
def test_headings_are_found(text, titles):
    assert [section.title for section in split_sections(text)] == titles


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("## Session log\n### Monday\n", "session"),
        ("## Changelog\n### 1.2\n", "changelog"),
        ("## Background\n", "narrative"),
        ("## Session rules\n", "rules"),
        ("## Rules\n### Session\n", "rules"),
        ("## Session\n- **Never** push to main.\n", "rules"),
        ("## Session\n**Constraints**\nKeep the API.\n", "rules"),
        ("## Session\n```\nnot closed\n## Rules\nKeep the API.\n", "rules"),
        ("## Deploys\nYou MUST tag first.\n", "rules"),
        ("## Deploys\n<!-- rules -->\n", "rules"),
        ("## Background\nIt was never fast.\nNevertheless it ran.\n", "narrative"),
    ],
)
def test_the_kind_of_the_last_section(text, kind):
    assert kind_of(split_sections(text)[-1]) == kind
