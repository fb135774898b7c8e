import json
import sys
from pathlib import Path

import pytest

import pytest_output_economy
from pytest_output_economy.hosts.table import HOSTS

ENTRY = '[[context]]\nhost = "claude-code"\n'
HANDOFF = "## Done\nThe parser.\n## Open\nRetries.\n## Worktrees\nNone\n## Blockers\nNone\n"


def test_a_new_eager_rule_needs_a_waiver_and_a_lazy_one_is_free(project, files):
    files({"tests/agents.economy.toml": ENTRY, "CLAUDE.md": "See @p.json\n", "p.json": '{"a": 1}\n'})
    project.adopt()
    assert project.baseline["context.claude-code"]["shape"] == {"CLAUDE.md": 12, "p.json": 9}

    files({".claude/rules/sql.md": "---\npaths: db/**\n---\nNo SELECT *.\n", "web/CLAUDE.md": "Use pnpm.\n"})
    project.check().passes()
    files({".claude/rules/sql.md": "No SELECT *.\n"})
    project.update().fails("context.claude-code grew: 21 -> 34 bytes", ".claude/rules/sql.md")
    project.waive("context.claude-code").passes()
    project.update().passes()


def test_a_rules_file_measures_the_same_wherever_it_is_checked_out(project, files):
    files({"agents.economy.toml": ENTRY, "CLAUDE.md": f"CI builds in {project.root}/build.\n"})
    project.update().passes()
    assert project.baseline["context.claude-code"]["bytes"] == (project.root / "CLAUDE.md").stat().st_size


def test_a_host_with_no_files_is_held_at_zero(project, files):
    files({"agents.economy.toml": ENTRY})
    project.adopt()
    files({"CLAUDE.md": "A rule.\n"})
    project.update().fails("0 -> 8 bytes")


def test_loosening_the_scope_is_a_redefinition(project, files):
    files({"agents.economy.toml": ENTRY + 'forbidden = ["archive/"]\n', "CLAUDE.md": "A rule.\n"})
    project.adopt()
    files({"agents.economy.toml": ENTRY})
    project.update().fails("context.claude-code was redefined")


def test_the_scope_and_the_commands_output_are_measured(project, files):
    files({"INDEX.md": "[A]\nid=1\n[/A]\nRest.\n", "start.py": "import os; print(os.getcwd())"})
    project.write(
        "test_it.py",
        """
        import sys
        from pathlib import Path

        def test_it(output_economy):
            command = [sys.executable, Path(__file__).with_name("start.py")]
            found = output_economy.context(host="codex", name="start", eager="INDEX.md#A", command=command)
            assert found.text == "[A]\\nid=1\\n[/A]\\n<root>\\n"
        """,
    )
    project.update().passes()
    entry = project.baseline["start"]
    assert entry["shape"] == {"INDEX.md#A": 14, "(session-start command)": 7}
    scope = {"host": "codex", "eager": ["INDEX.md#A"], "command": ["python", "<root>/start.py"]}
    assert entry["definition"] == {"scope": scope}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (ENTRY + 'keep = ["Never push to main (ever).", "Ask first."]', "the keep 'Ask first.' is gone"),
        (ENTRY + 'keep = { ask = "(?i)ask" }', "the keep 'ask' is gone"),
        (ENTRY + 'forbidden = "archive/**"', "CLAUDE.md -> archive/2020.md"),
        (ENTRY + "max_bytes = 10", "over the cap of 10"),
        (ENTRY + f"command = {json.dumps([sys.executable, '-c', 'exit(3)'])}", "the command exited 3"),
        ('[[context]]\nhost = "codex"', "over codex's own cap of 32,768"),
        ('[[handoff]]\npath = "GONE.md"', "GONE.md: there is no such file"),
        ('[[handoff]]\npath = "HANDOFF.md"\nsections = ["done", "risks"]', 'the section "risks" is missing'),
        ('[[handoff]]\npath = "HANDOFF.md"\ntemplate = "HANDOFF.md"', 'the section "done" is not filled in'),
    ],
    ids=["sentence", "selector", "forbidden", "cap", "crash", "host's cap", "no handoff", "section", "template"],
)
def test_what_one_test_can_decide_fails_at_once(project, files, entry, message):
    files({"CLAUDE.md": "Never push\nto main (ever).\n@archive/2020.md\n", "archive/2020.md": "Old.\n"})
    files({"AGENTS.md": "a" * 32_769, "HANDOFF.md": HANDOFF, "agents.economy.toml": entry})
    assert "the keep 'Never" not in project.pytest().fails(message).text


def test_a_filled_handoff_passes(project, files):
    files({"notes/HANDOFF.md": HANDOFF, "notes/a.economy.toml": '[[handoff]]\npath = "HANDOFF.md"\nmax_lines = 8'})
    files({"test_it.py": "def test_it(output_economy): assert output_economy.handoff('notes/HANDOFF.md').lines == 8"})
    project.pytest().passes("2 passed")


def test_the_schema_knows_every_host():
    schema = Path(pytest_output_economy.__file__).with_name("schemas") / "economy-context.json"
    assert json.loads(schema.read_bytes())["properties"]["host"]["enum"] == list(HOSTS)
