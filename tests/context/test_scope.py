import re

import pytest

from pytest_output_economy.errors import InputError

ACTIVE = "[ACTIVE_WORK]\nid=1|state=open\n\n<!-- a note -->\nid=2|state=open\n[/ACTIVE_WORK]\n"
INDEX = f"# Index\n\n{ACTIVE}\n[ARCHIVE]\n| id |\n|---|\n| 0 |\n[/ARCHIVE]\n"


@pytest.fixture(autouse=True)
def repository(files):
    files({"CLAUDE.md": "Rules.\n", "INDEX.md": INDEX})
    files(dict.fromkeys(["state/a.md", "state/old/b.md", "state/c.txt", "web/INDEX.md", "pages/[id].md"], "State.\n"))


@pytest.mark.parametrize(
    ("eager", "added"),
    [
        ("INDEX.md", ["INDEX.md"]),
        ("*.md", ["INDEX.md"]),
        ("./state/*.md", ["state/a.md"]),
        ("state/**/*.md", ["state/a.md", "state/old/b.md"]),
        ("state/", ["state/a.md", "state/c.txt", "state/old/b.md"]),
        ("**/INDEX.md", ["INDEX.md", "web/INDEX.md"]),
        ("pages/[id].md", ["pages/[id].md"]),
        (["INDEX.md#ACTIVE_WORK", "INDEX.md"], ["INDEX.md"]),
    ],
)
def test_eager_globs_add_each_file_once(loaded, eager, added):
    assert [each.path for each in loaded("claude-code", eager=eager).eager] == ["CLAUDE.md", *added]


def test_a_section_is_measured_from_tag_to_tag(loaded):
    [section] = loaded("codex", eager="INDEX.md#ACTIVE_WORK", forbidden="INDEX.md").eager
    assert (section.path, section.text) == ("INDEX.md#ACTIVE_WORK", ACTIVE)


def test_only_rows_count_against_the_cap(loaded):
    eager = ["INDEX.md#ACTIVE_WORK", "INDEX.md#ARCHIVE"]
    assert loaded("codex", eager=eager, max_rows=2).problems == []
    [problem] = loaded("codex", eager=eager, max_rows=1).problems
    assert problem.startswith("INDEX.md#ACTIVE_WORK has 2 rows, over the cap of 1")
    [problem] = loaded("codex", eager=eager, max_rows={"INDEX.md#ARCHIVE": 0}).problems
    assert problem.startswith("INDEX.md#ARCHIVE has 1 row")


def test_a_forbidden_section_fails_when_its_whole_file_is_eager(loaded):
    assert loaded("codex", eager="INDEX.md#ACTIVE_WORK", forbidden="INDEX.md#ARCHIVE").problems == []
    [problem] = loaded("codex", eager="INDEX.md", forbidden="INDEX.md#ARCHIVE").problems
    assert problem.startswith("INDEX.md is forbidden, but is eager (named in eager)")


def test_a_forbidden_file_fails_with_its_chain(files, loaded):
    files({"CLAUDE.md": "@state/a.md", "state/a.md": "@old/b.md"})
    assert loaded("claude-code", forbidden="web/").problems == []
    [problem] = loaded("claude-code", forbidden="state/old/**").problems
    assert "state/old/b.md is forbidden, but is eager: CLAUDE.md -> state/a.md -> state/old/b.md." in problem


def test_a_forbidden_file_fails_however_it_is_reached(files, link, loaded):
    files({"CLAUDE.md": "@only/elsewhere.md", ".claude/rules/lazy.md": "---\npaths: a\n---\n@../../web/INDEX.md"})
    link(".claude/rules/r.md", "../../state/old/b.md")
    context = loaded("claude-code", eager="state/c.txt", forbidden=["*.txt", "only/", "old/", "web/"])
    assert [problem.split()[0] for problem in context.problems] == [
        "state/c.txt",
        "only/elsewhere.md",
        "state/old/b.md",
    ]


@pytest.mark.parametrize(
    ("scope", "message"),
    [
        ({"eager": "stat/*.md"}, "eager 'stat/*.md' matches no file"),
        ({"eager": "GONE.md#A"}, "no file GONE.md"),
        ({"eager": "INDEX.md#ACTIVE"}, "no block from [ACTIVE] to [/ACTIVE]. Did you mean"),
        ({"eager": "INDEX.md", "max_rows": 3}, "eager names none"),
        ({"eager": "INDEX.md#ARCHIVE", "max_rows": {"ARCHIVE": 3}}, "Did you mean 'INDEX.md#ARCHIVE'?"),
        ({"forbidden": "*.{md,txt}"}, "braces are not expanded"),
        ({"forbidden": [3]}, "takes non-empty strings"),
        ({"forbidden": "[z-a].md"}, "[z-a].md: not a valid glob"),
        ({"cwd": ".."}, "not a folder of the repository"),
    ],
)
def test_a_scope_that_would_guard_nothing_is_refused(loaded, scope, message):
    with pytest.raises(InputError, match=re.escape(message)):
        loaded("codex", **scope)
