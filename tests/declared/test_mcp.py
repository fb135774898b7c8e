from pathlib import Path

import pytest

from tests.capture.sdk import MCPServer

SERVER = Path(__file__).parents[1] / "capture" / "wire_server.py"
ENTRY = '[[mcp]]\nname = "notes"\ncommand = ["python", "-S", "server.py"]\n'
CALLS = """
calls = [
    { name = "find", tool = "find", arguments = { query = "Plan" } },
    { name = "unknown", tool = "absent", error = true, keep = { cause = "Unknown tool" } },
]
"""


@pytest.fixture
def project(project):
    project.write("server.py", SERVER.read_bytes())
    return project


def edit_server(project, old, new):
    project.write("server.py", project.read("server.py").replace(old, new).encode())


def test_a_server_is_gated_against_a_lost_parameter_and_longer_instructions(project):
    project.write("notes.economy.toml", ENTRY + CALLS)
    project.adopt()
    assert list(project.baseline) == ["notes.find", "notes.instructions", "notes.tools", "notes.unknown"]
    project.check().passes()
    edit_server(project, '"query": {"type": "string"}', "")
    edit_server(project, "Find first.", "Always find first.")
    project.update().fails("find(query)", "11 -> 18 bytes")


def test_one_failed_check_does_not_hide_the_next(project):
    project.write("notes.economy.toml", ENTRY + "tools = { max_bytes = 10 }" + CALLS.replace("Unknown", "No such"))
    project.pytest().fails("notes.economy.toml:1: mcp[notes]: notes.tools: 295 bytes", "notes.unknown: the keep")


def test_a_fault_names_the_entry_and_writes_no_baseline(project):
    project.write("notes.economy.toml", ENTRY.replace('"server.py"', '"server.py", "dies"'))
    project.update().fails("mcp[notes]: During tools/list", "exited with code 3", "the database is on fire")
    assert not (project.root / "baselines").exists()


def test_a_call_cannot_take_the_name_of_another_surface(project):
    project.write("notes.economy.toml", ENTRY + 'calls = [{ name = "tools", tool = "find" }]')
    project.pytest().fails("two of its surfaces are named notes.tools")


@pytest.mark.parametrize("name", ["app", "make"])
def test_a_server_object_offers_prompts_and_resources(project, name):
    project.write(
        "notes.py",
        f"""
        from {MCPServer.__module__} import {MCPServer.__name__} as MCPServer

        def make():
            app = MCPServer("notes")
            app.prompt("review")(lambda title: f"Review {{title}}.")
            app.resource("notes://index", name="index")(lambda: "n1")
            return app

        app = make()
        """,
    )
    project.write(
        "notes.economy.toml",
        f"""
        [[mcp]]
        name = "notes"
        server = "notes:{name}"
        instructions = false
        prompts = {{ keep = {{ review = "review" }} }}
        resources = true
        calls = [
            {{ name = "review", prompt = "review", arguments = {{ title = "Plan" }}, keep = {{ title = "Plan" }} }},
            {{ name = "index", resource = "notes://index", keep = {{ note = "n1" }} }},
        ]
        """,
    )
    project.update().passes()
    assert [name[6:] for name in project.baseline] == ["index", "prompts", "resources", "review", "tools"]


def test_an_entry_a_workflow_and_a_test_declare_capabilities(project):
    project.write(
        "notes.economy.toml",
        f"""{ENTRY}capabilities = ["roots"]
tools = {{ keep = {{ extra = 'roots' }} }}

[[workflow]]
name = "asking"
command = ["python", "-S", "server.py"]
capabilities = {{ elicitation = {{ form = {{}} }} }}
step = [{{ name = "ask", tool = "ask", arguments = {{ method = "elicitation/create" }}, keep = {{ no = "decline" }} }}]
""",
    )
    project.write(
        "test_notes.py",
        """
        def test_tools(output_economy):
            assert len(output_economy.mcp(["python", "-S", "server.py"], capabilities=["roots"]).tools()) == 4
        """,
    )
    project.pytest().passes("3 passed")
    project.write("notes.economy.toml", project.read("notes.economy.toml").replace('["roots"]', "[]"))
    project.pytest().fails("notes.tools: the keep")
