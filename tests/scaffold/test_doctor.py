import json
import tomllib
from pathlib import Path

from pytest_output_economy.scaffold.doctor import EXTRAS
from tests.project import BASELINE


def tool_list(*names):
    return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]}


def ungated(project):
    return {each["surface"]: each["ungated"] for each in project.cli("doctor", "--json").passes().json["coverage"]}


def test_a_result_is_gated_by_a_call_a_step_a_scale_or_a_python_test_of_its_name(project):
    project.surface("notes.tools", tool_list("find", "read", "list", "count", "wipe", "fail", "label", "tools"))
    project.surface("notes.count", "3")
    project.surface("notes.label", "This stands for a call of find.")
    project.update().passes()
    project.write(
        "checks/notes.economy.toml",
        """
        [[mcp]]
        name = "notes"
        command = ["notes"]
        calls = [{ name = "label", tool = "find" }, { name = "bad", tool = "fail", error = true }]
        [[workflow]]
        name = "flow"
        command = ["notes", "--fresh"]
        step = [{ name = "one", tool = "read" }]
        [[scale]]
        name = "many"
        command = ["notes", "{n}"]
        tool = "list"
        """,
    )
    project.cli("doctor").passes("coverage: notes.tools: no gated result for 4 of 8 tools: fail, label, tools, wipe")


def test_a_call_covers_only_its_own_server_and_its_own_project(project):
    project.surface("a.tools", tool_list("find", "read"))
    project.surface("b.tools", tool_list("find"))
    project.update().passes()
    entry = '[[mcp]]\nname = "{0}"\ncommand = ["{0}"]\ncalls = [{{ name = "call", tool = "{1}" }}]'
    project.write("a.economy.toml", '[[mcp]]\nname = "a"\ncommand = ["a"]')
    project.write("b.economy.toml", entry.format("b", "find"))
    project.write("broken.economy.toml", "[[")
    project.write("package/output-economy.toml", "")
    project.write("package/a.economy.toml", entry.format("a", "read"))
    assert ungated(project) == {"a.tools": ["find", "read"], "b.tools": []}


def test_it_counts_a_lazy_file_at_the_base_as_the_gate_does(project):
    rules = " ".join(f"rule{chr(97 + number)}x" for number in range(26))
    project.write("context.economy.toml", '[[context]]\nhost = "claude-code"')
    project.write("CLAUDE.md", f"Be brief.\n{rules}\n")
    project.write("web/CLAUDE.md", " ".join(["Old words here."] * 20))
    project.update().passes()
    project.write("web/CLAUDE.md", "Short.")
    project.commit()
    project.branch("change")
    project.write("CLAUDE.md", "Be brief.\n")
    project.write("web/CLAUDE.md", f"Short.\n{rules}\n")
    project.update().passes()
    project.cli("doctor").passes("missing: nothing")


def test_it_says_when_a_baseline_lacks_the_newer_floors_or_a_glob_matches_nothing(project):
    project.settings('samples = ["help.*"]')
    project.write(BASELINE, json.dumps({"version": 1, "surfaces": {"page": {"bytes": 4, "lines": 1}}}))
    project.cli("doctor").passes("The newer floors are off, and coverage is unknown, for page", "samples has 'help.*'")


def test_it_lists_each_extra_that_a_feature_needs():
    text = (Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8")
    extras = tomllib.loads(text)["project"]["optional-dependencies"]
    needed = {name: len(extras[name]) for name in extras.keys() - {"mcp", "bench", "dev"}}
    assert {name: len(modules) for name, modules in EXTRAS.items()} == needed
