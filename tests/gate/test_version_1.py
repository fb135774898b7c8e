"""A project that adopted the gate under version 1 of the baseline. `baseline_version_1.json` is what it wrote."""

from pathlib import Path

import pytest

from tests.outputs import result, tool
from tests.project import BASELINE

ROWS = [{"id": "A-1", "title": "Crash"}, {"id": "A-2", "title": "Hang"}]
QUERY = {"type": "string", "description": "What to look for."}
FILTER = {"type": "object", "properties": {"state": {"enum": ["open", "closed"]}}}
OUTPUTS = {
    "rows": {"value": {"issues": ROWS, "nextCursor": "c2"}},
    "table": {"value": "id\ttitle\nA-1\tCrash\n  hint: see @e1\nand @e2, with some room to spare"},
    "result": {"value": result("Found @e1.\nhint: open it", structured={"id": "e1", "code": 0})},
    "selected": {"value": "code 7, page 2", "keep": {"code": "code \\d", "page": "page"}, "refs": "\\d"},
    "tools": {"value": [tool("search", required=["query"], query=QUERY, filter=FILTER), tool("close")]},
    "prompts": {"value": {"prompts": [{"name": "triage", "arguments": [{"name": "label"}]}]}},
    "gpu.cards": {"value": "two cards"},
}
CONTEXT_TEST = "def test_context(output_economy):\n    output_economy.context('claude-code')\n"


def fill(project):
    project.settings('optional = ["gpu.*"]')
    project.write("CLAUDE.md", "Run the linter.\n")
    project.write("test_context.py", CONTEXT_TEST)
    for name, options in OUTPUTS.items():
        project.surface(name, **options)


@pytest.fixture
def old(project):
    fill(project)
    project.write(BASELINE, Path(__file__).with_name("baseline_version_1.json").read_bytes())
    project.commit("Adopt the gate")
    project.branch("change")
    return project


def test_it_passes_with_no_update_and_the_update_needs_no_waiver(old):
    old.check(env={"CI": "1"}).passes("passed, 8 surfaces checked", "An update turns the newer floors on")
    old.forget("gpu.cards")
    old.update().passes("wrote")
    assert [name for name, entry in old.baseline.items() if "version" not in entry] == ["gpu.cards"]
    assert "newer floors" not in old.check().passes().text
    assert "Savings" not in old.cli("diff").passes().text
    old.merge_into()
    old.cli("history", "--json").passes("tools")


@pytest.mark.parametrize(
    ("name", "value", "phrase"),
    [
        ("rows", {"issues": ROWS}, "lost 1 keep: nextCursor"),
        ("rows", {"issues": ROWS[:1], "nextCursor": "c2"}, "lost refs: 2 -> 1"),
        ("table", "id\ttitle\nA-1\tCrash\nA-2\tHang\n  hint: see @e1", "lost refs: 2 -> 1"),
        ("tools", [tool("search", required=["query"], query=QUERY), tool("close")], "search(filter)"),
        ("tools", [tool("search", required=["query"], query=QUERY, filter=FILTER)], "lost 1 keep: close()"),
    ],
    ids=["a keep", "a ref", "a ref that a column would make up for", "a parameter", "a tool"],
)
def test_the_old_floors_hold(old, name, value, phrase):
    old.surface(name, value)
    old.update().fails(phrase)
    old.waive(name, "--losses").passes()
    old.check().passes()


def test_the_new_floors_apply_once_the_base_has_them(old):
    gutted = {"issues": [{"id": "A-1"}, {"id": "A-2"}], "nextCursor": "c2"}
    old.surface("rows", gutted)
    old.update().passes()
    old.surface("rows", **OUTPUTS["rows"])
    old.update().passes()
    old.merge_into()
    old.branch("next")
    old.surface("rows", gutted)
    old.update().fails("lost 1 field: title")


def test_a_waiver_of_version_1_still_works(old):
    size = old.baseline["tools"]["bytes"]
    old.surface("tools", [tool("search", "Find things." + "!" * 200, ["query"], query=QUERY, filter=FILTER)])
    old.write(
        "waivers/tools.toml",
        f"""
        [[waiver]]
        surface = "tools"
        reason = "One tool does both."
        bytes = {{ from = {size}, to = {size + 92} }}
        drops = ["close()", "close() description"]
        """,
    )
    old.update().passes("waived: tools")


def test_an_entry_of_version_1_over_a_newer_base_fails(old):
    first = old.read(BASELINE)
    old.update().passes()
    old.merge_into()
    old.branch("next")
    old.write(BASELINE, first.encode())
    old.cli("diff").fails("its entry is of version 1, and the base's is of version 2")
    old.check().fails("out of date")
