"""`[[scale]]`, and a scaled surface's way through the gate and into the report."""

import json
import sys

import mcp  # noqa: F401  (pytester would forget it after each run)
import pytest

PYTHON = json.dumps(sys.executable)
PAGES = """
from mcp.server import MCPServer

server = MCPServer("pages")


@server.tool()
def page(size: object) -> str:
    return "row " * min(size, 5) + f"of {size}"


def everything(n):
    return "row " * n
"""


def declare(project, toml, name="rows"):
    project.write("pages.py", PAGES)
    project.write("rows.economy.toml", f"[[scale]]\nname = {json.dumps(name)}\n{toml}")


@pytest.mark.parametrize(
    ("source", "size"),
    [
        ('server = "pages:server"\ntool = "page"\narguments = { size = "{n}" }', 67),
        (f'run = [{PYTHON}, "-c", "print(\'Open issues, in all:\', input())"]\nstdin = "{{n}}"', 25),
        (
            f'setup = [[{PYTHON}, \'-c\', \'open("a", "x").write("Open issues, in all: {{n}}")\']]\n'
            'file = "{scratch}/a"',
            25,
        ),
    ],
)
def test_each_source_gets_the_size_and_a_fresh_folder(project, source, size):
    declare(project, source)
    project.update().passes("rows     10,000")
    assert project.baseline["rows"]["bytes"] in (size, size + 1)


@pytest.mark.parametrize("change", ["unbounded = true\nsizes = [1, 1000]", ""])
def test_other_sizes_or_a_plain_check_take_a_waiver(project, change):
    declare(project, 'call = "pages:everything"\nunbounded = true')
    project.adopt()
    if change:
        declare(project, f'call = "pages:everything"\n{change}')
    else:
        project.write("rows.economy.toml", "")
        project.surface("rows", "row " * 1000)
    project.update().fails("rows was redefined")


def test_accepting_growth_takes_a_waiver(project):
    test = "def test_it(output_economy):\n    output_economy.scale('rows', lambda n: f'Issues in all: {n}'%s)"
    project.write("test_it.py", test % "")
    project.adopt()
    project.write("test_it.py", test % ", unbounded=True")
    project.update().fails("rows was redefined")


def test_the_report_plots_a_surface_that_failed(project):
    declare(project, 'call = "pages:everything"', name="<b>rows")
    project.update("--output-economy-report=r.html").fails("<b>rows grows without bound: 4 bytes an item.")
    page = project.read("r.html")
    assert "<title>40,000 bytes at 10,000</title>" in page
    assert "Claude Code cuts at about 12,000" in page
    assert "<b>rows" not in page


def test_a_command_that_hangs_names_the_size(project):
    declare(project, f'run = [{PYTHON}, "-c", "import time; time.sleep(60 * ({{n}} // 10))"]\ntimeout = 3')
    project.update().fails("rows: at 10 items,", "did not finish in 3 s")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('tool = "page"', "a tool needs a server"),
        ('call = "a:b"\nrun = ["a"]', "give exactly one of run, file, call and tool"),
        ('call = "a:b"\nsizes = [5]', "give two or more numbers of items"),
    ],
)
def test_a_wrong_entry_is_explained(project, toml, message):
    declare(project, toml)
    project.update().exits(4, message)
