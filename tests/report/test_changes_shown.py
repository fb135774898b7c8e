"""From a failure, a reviewer can tell the cause without opening a file."""

import json

import pytest

from tests.outputs import tool
from tests.project import BASELINE

ROWS = [{"id": number, "title": "Crash"} for number in range(5)]
DEFINITIONS = {"Page": {"type": "object", "description": "One page of things. " * 20}}


def fail(project, before, after, *arguments):
    project.surface("out", before, sample=True)
    project.adopt()
    project.surface("out", after, sample=True)
    return project.check(*arguments).fails().text


def with_definitions(each, definitions=DEFINITIONS):
    return each | {"inputSchema": each["inputSchema"] | {"$defs": definitions}}


@pytest.mark.parametrize(
    ("before", "after", "phrase"),
    [
        ("one\ntwo apples\nthree", "one\ntwo ripe apples\nthree", '+5  line 2: +"ripe"'),
        ("a 1\nb 2\nc 3", "a 1 (open)\nb 2 (open)\nc 3 (open)", '+21  the same edit in 3 places: +"(open)"'),
        ("one two", "one    two", "+3  only white space moved"),
        (ROWS, [row | {"state": "open"} for row in ROWS], '+75  the same $[*].state in 5 places: +"open"'),
        ([tool("a"), tool("b")], [tool("a"), tool("b", "Find new things.")], 'description: +"new"'),
        (
            [tool(name) for name in "abc"],
            [with_definitions(tool(name)) for name in "abc"],
            "the same $defs in 3 tools, which no parameter refers to",
        ),
        (
            [with_definitions(tool("a"), {}), with_definitions(tool("b"), {})],
            [with_definitions(tool(name)) for name in "abc"],
            "the same $defs in 3 tools",
        ),
        ([tool("a")], [tool("a", limit={"type": "integer"})], "new parameter: limit"),
    ],
    ids=["words", "many lines", "white space", "a field", "a description", "$defs", "filled", "a parameter"],
)
def test_the_terminal_shows_what_changed(project, before, after, phrase):
    assert phrase in fail(project, before, after)


def test_the_indentation_of_a_new_field_is_no_change_of_its_own(project):
    assert "white space" not in fail(project, json.dumps({"a": 1}, indent=2), json.dumps({"a": 1, "b": 2}, indent=2))


def test_a_tool_list_gives_its_other_sizes_and_its_tokens(project):
    text = fail(project, [tool("a")], [tool("a", "Find many new things.")])
    assert "o200k_base tokens (+2, " in text
    assert "once loaded: " in text


def test_every_report_shows_the_words_as_text_and_html_has_the_whole_diff(project):
    reports = [f"--output-economy-report=../report.{ending}" for ending in ("md", "html")]
    fail(project, "first\nsecond\nthird", "first\nsecond <script>`x`</script>\nthird", *reports)
    page, markdown = project.read("../report.html"), project.read("../report.md")
    assert "<script" not in page
    assert "second &lt;script&gt;`x`&lt;/script&gt;" in page[page.index("<details") :]
    assert "script" in markdown
    assert "<script>`x`</script>" not in markdown or "``" in markdown


def test_verbose_lists_every_surface(project):
    names = [f"page{number}" for number in range(12)]
    for name in names:
        project.surface(name, "x")
    project.adopt()
    for name in names:
        project.surface(name, "xx")
    project.check().fails("2 more surfaces failed (-v shows all)")
    project.check("-v").fails(*(f"{name} grew" for name in names))
    project.waive("--all").passes()
    assert "2 more" in project.cli("diff").text
    project.cli("diff", "-v").passes(*names)


def test_another_platform_is_named_as_a_cause_and_makes_nothing_stale(project):
    project.surface("out", "x")
    project.update().passes()
    here = project.baseline["out"]["recorded_on"]
    project.write(BASELINE, project.read(BASELINE).replace(here, "Python 3.0 on Plan 9").encode())
    project.adopt()
    project.check().passes()
    project.surface("out", "xx")
    project.check().fails("recorded under Python 3.0 on Plan 9", "--output-economy-variant")


def test_an_output_that_varies_is_given_a_scrub_and_is_not_to_be_locked_in(project):
    project.write("test_it.py", "import os\ndef test(output_economy): output_economy.check('out', os.environ['OUT'])")
    project.write(".gitignore", "dist/\n")
    project.update(env={"OUT": "took 1234ms"}).passes()
    project.commit()
    text = project.check(env={"OUT": "took 12ms"}).fails("differs between two runs of the same files", "scrub = [").text
    assert "Lock it in" not in text
    project.write("dist/index.js", "built anew")
    project.check(env={"OUT": "took 1ms"}).fails("Lock it in")
