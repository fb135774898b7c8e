import re

import pytest

from pytest_output_economy.levers import audit_agents, render_contract

HEAD = "---\nname: reviewer\n---\nReview the change.\n\n"


@pytest.fixture
def block(project):
    return render_contract()


def statuses(**options):
    return {audit.path.name: (audit.status, audit.passes) for audit in audit_agents(**options)}


def test_each_status(project, block):
    files = {
        "ok.md": HEAD + block + "\nMore for the agent.\n",
        "drifted.md": HEAD + block.replace("40", "400"),
        "twice.md": block + block,
        "missing.md": HEAD,
        "nested/quoted.md": f"```\n{block}```\n",
        "unreadable.md": b"\xff" + block.encode(),
        "README.md": "About",
        "draft-1.md": "",
    }
    for name, content in files.items():
        project.write(f".claude/agents/{name}", content)
    assert statuses(skip="draft-*") == {
        "ok.md": ("ok", True),
        "drifted.md": ("drifted", False),
        "twice.md": ("drifted", False),
        "missing.md": ("missing", False),
        "quoted.md": ("missing", False),
        "unreadable.md": ("skipped", False),
        "README.md": ("skipped", True),
        "draft-1.md": ("skipped", True),
    }
    project.cli("lever", "agents").fails("8 agent files", "output-economy lever agents --fix")
    project.cli("lever", "agents", "--fix").fails("6 ok", "unreadable.md (unreadable: byte 0 is not UTF-8")


def test_an_agent_is_told_its_own_limits(project, block):
    project.write(".claude/agents/any.md", HEAD + block)
    project.settings('tokenizer = "o200k_base"\nlevers.reply.agents.reviewer.lines = 60')
    project.cli("lever", "contract", "--agent=reviewer").passes("at most 60 lines and 1,200 tokens")
    assert statuses() == {"any.md": ("drifted", False)}
    assert statuses(fix=True) == {"any.md": ("ok", True)}
    assert "at most 60 lines" in project.read(".claude/agents/any.md")


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_fix_changes_only_the_block(project, block, mark, newline):
    def saved(block):
        return (mark + HEAD + block + "\nSign off.\n## Tools\n").replace("\n", newline).encode()

    path = project.write(".claude/agents/a.md", saved(block.replace("40", "400")))
    project.cli("lever", "agents", "--fix").passes()
    assert path.read_bytes() == saved(block)


def test_a_contract_written_by_hand_is_kept_when_it_is_replaced(project, block):
    old = "## Output contract\nBe brief.\n\n## Tools\n"
    project.write("agents/a.md", old)
    printed = project.cli("lever", "agents", "agents/*.md", "--fix").passes().text
    assert project.read("agents/a.md") == block + "\n## Tools\n"
    assert project.read(re.search(r"the old file is (\S+)\)", printed)[1]) == old


def test_a_file_that_ends_inside_a_fence_is_left_alone(project):
    project.write(".claude/agents/a.md", "```\n")
    project.cli("lever", "agents", "--fix").fails("Close the fence")
    assert project.read(".claude/agents/a.md") == "```\n"


def test_switched_off_it_fixes_nothing(project):
    project.settings("levers.agent-contract = false")
    project.write(".claude/agents/a.md", HEAD)
    result = project.cli("lever", "agents", "--fix", "--json").fails("lever is off")
    assert result.json["agents"] == [{"path": ".claude/agents/a.md", "status": "missing", "passes": False, "note": ""}]


def test_an_audit_of_nothing_is_an_error(project):
    project.cli("lever", "agents").exits(2, ".claude/agents: no agent files")
    project.write(".claude/agents/README.md", "About")
    project.cli("lever", "agents").exits(2, "guards nothing")


def test_the_gate_fails_until_the_command_that_it_names_is_run(project):
    project.write("team/a.md", HEAD)
    project.write("test_it.py", "def test_it(output_economy): assert output_economy.agents('team')[0].status == 'ok'")
    project.write("team/a.economy.toml", '[[agents]]\npath = "*.md"')
    project.pytest().fails("2 failed", "missing  team/a.md", "output-economy lever agents --fix team")
    project.cli("lever", "agents", "--fix", "team").passes("block added")
    project.update().passes("2 passed")
    assert list(project.baseline) == ["agents.contract"]
