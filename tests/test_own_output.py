"""Agents read our output too, so the gate holds it."""

import re

import pytest

from pytest_output_economy.cli import main

COMMIT = r"\(([0-9a-f]{7})\)"
NEXT_COMMAND = {"next command": r'output-economy waive \S+ (?:--losses )?--reason "\.\.\."'}


def tool(name, *parameters):
    properties = {parameter: {"type": "string"} for parameter in parameters}
    return {"name": name, "description": f"Runs {name}.", "inputSchema": {"type": "object", "properties": properties}}


@pytest.fixture
def gated(project):
    project.surface("server.tools", {"tools": [tool("search", "query", "limit"), tool("fetch", "id")]})
    project.surface("issues.page", {"items": [{"id": 1, "title": "Login times out"}], "nextCursor": "c2"})
    project.adopt()
    return project


def explanation(outcome):
    """The verdict's failure and summary, without pytest's own lines around them."""
    text = re.search(r"(?s)_ output-economy _+\n(.*?)\n=+ short test summary", outcome.fails().text)[1]
    return re.sub(r"(?m)^-+ generated xml file.*\n", "", text)


@pytest.mark.parametrize("command", ["", *main.list_commands(None)])
def test_help(output_economy, project, command):
    shown = project.cli(*command.split(), "--help").passes().text
    page = output_economy.check(f"help.{command or 'main'}", shown, refs=[r"^  (--[a-z-]+)", r"^  ([a-z-]+)  +[A-Z]"])
    assert page.lines < 40


def test_growth(output_economy, gated):
    gated.surface("server.tools", {"tools": [tool("search", "query", "limit", "sort"), tool("fetch", "id")]})
    keep = {"figures": r"\d+ -> \d+ bytes", "cause": "new parameter: sort", "base": r"against main"} | NEXT_COMMAND
    assert output_economy.check("failure.growth", explanation(gated.check()), keep=keep, scrub=COMMIT).lines < 20


def test_loss(output_economy, gated):
    gated.surface("issues.page", {"items": [{"title": "Login times out"}]})
    keep = {"refs": r"lost refs: 1 -> 0", "keep": "lost 1 keep: nextCursor"} | NEXT_COMMAND
    assert output_economy.check("failure.loss", explanation(gated.check()), keep=keep, scrub=COMMIT).lines < 20


def test_unmeasured_and_out_of_date(output_economy, gated):
    gated.forget("issues.page")
    gated.surface("issues.count", "1")
    keep = {"name": "unmeasured: issues.page", "next command": "pytest --output-economy-update"}
    assert output_economy.check("failure.stale", explanation(gated.check()), keep=keep, scrub=COMMIT).lines < 20


def test_broken_settings(output_economy, project):
    project.settings('waiver = "exceptions"')
    shown = project.cli("doctor").exits(2).text
    keep = {"file": "pyproject.toml", "fix": "Did you mean 'waivers'"}
    assert output_economy.check("failure.settings", shown, error=True, keep=keep).lines == 1
