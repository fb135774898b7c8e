import json
import sys

import mcp  # noqa: F401  (pytester would forget it after each run)
import pytest

PYTHON = json.dumps(sys.executable)

SERVER = """
from mcp.server import MCPServer

server = MCPServer("carts")
carts = []


@server.tool()
def create() -> dict[str, int]:
    carts.append(40 + len(carts))
    return {"id": carts[-1]}


@server.tool()
def pay(cart: object) -> str:
    return f"paid {carts.index(cart)}"
"""


def declare(project, toml):
    project.write("shop.economy.toml", '[[workflow]]\nname = "shop"\n' + toml)


def test_a_step_is_a_file_a_function_or_a_command_and_passes_on_what_it_picked(project):
    project.write("screen.txt", "@e1 Cancel\n@e2 Pay\n")
    project.write("screen.json", '{"nodes": [{"ref": "e1"}, {"ref": "e2"}], "total": 3}')
    project.write("late.json", '{"code": "LATE", "retriable": true}')
    project.write("shop_views.py", "def show(response): return response")
    declare(
        project,
        f"""
        recovery = ["code", "retriable"]
        env = {{ VERB = "Pressed" }}

        [[workflow.step]]
        name = "orient"
        file = "screen.txt"
        pick = {{ pay = '(@e\\d+) Pay' }}
        projections.json = {{ file = "screen.json", keep = {{ total = "$.total" }} }}

        [[workflow.step]]
        name = "timeout"
        call = "shop_views:show"
        input = "late.json"
        uses = "@e1"
        error = true

        [[workflow.step]]
        name = "pay"
        run = [{PYTHON}, "-c", "import os; print(os.environ['VERB'], '{{ref:pay}}')"]
        retry_of = "timeout"
        retires = 'Pressed (.+)'
        keep = {{ echo = "Pressed @e2" }}
        """,
    )
    project.update().passes("3 commands, 1 retry, 0 fallbacks", "pay (retries timeout)     12  @e2   orient")
    assert project.baseline["workflow.shop.orient.json"]["keeps"] == ["total"]

    project.write("screen.json", '{"nodes": [{"ref": "e1"}], "total": 3}')
    project.pytest().fails("shop.economy.toml:1: workflow[shop]", "uses @e2: no earlier step surfaced it in the proj")


def test_one_server_serves_every_step_and_gets_a_number_back_as_a_number(project):
    project.write("carts.py", SERVER)
    declare(
        project,
        f"""
        command = [{PYTHON}, "-c", "import carts; carts.server.run()"]
        step = [
            {{ name = "create", tool = "create", pick = {{ cart = "$.id" }} }},
            {{ name = "pay", tool = "pay", arguments = {{ cart = "{{ref:cart}}" }}, keep = {{ paid = "paid 0" }} }},
        ]
        """,
    )
    project.update().passes("40    create")


@pytest.mark.parametrize(
    ("step", "code", "message"),
    [
        ('file = "a", use = "@e1"', 4, "step #1 (one): unknown key 'use'. Did you mean 'uses'?"),
        ('file = "a", tool = "b"', 4, "give exactly one of run, file, call and tool"),
        ('file = "a", arguments = {}', 4, "arguments go with tool"),
        ('tool = "b"', 1, "the step 'one': a tool needs a server"),
        ('file = "absent.txt"', 1, "the step 'one': absent.txt: cannot be read"),
        ('file = "{ref:page}"', 1, "the step 'one': no earlier step picks 'page'"),
    ],
)
def test_a_mistake_names_the_file_and_the_step(project, step, code, message):
    declare(project, f'step = [{{ name = "one", {step} }}]')
    project.pytest().exits(code, "shop.economy.toml", message)
