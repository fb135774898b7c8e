import json
import os
import re
import sys
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from pytest_output_economy.scaffold import ci_step, toml_file

SERVER = Path(__file__).parents[1] / "capture" / "wire_server.py"
SHOP = ["python", "-S", Path(__file__).with_name("shop_server.py")]
TOOL = ["python", "-S", "tool.py"]


def init(project, *arguments, **env):
    return project.cli("init", *arguments, env={"PYTEST_PLUGINS": "pytest_output_economy.plugin", **env})


def files(project):
    return project.git("status", "--porcelain", "--untracked-files=all").splitlines()


def test_one_command_takes_a_node_project_to_a_gate_that_bites(project):
    (project.root / "pyproject.toml").unlink()
    project.write("package.json", "{}")
    project.write("dist/index.py", SERVER.read_bytes())
    project.commit()
    outcome = init(project, "--mcp", "--", "python", "-S", project.root / "dist/index.py")
    outcome.passes("notes.tools         295 bytes, 3 tools", "Each run gave the same output.")
    outcome.passes("no gated result for 3 of 3 tools: echo, find, now")
    assert "[mcp]" not in outcome.text
    project.git(*re.search("Commit: +git (.+)", outcome.text)[1].split())
    assert {line[:2] for line in files(project)} == {"A "}
    assert "A  baselines/samples/notes.tools.sample.txt" in files(project)
    schema = project.read("notes.economy.toml").splitlines()[0].removeprefix("#:schema ")
    assert "mcp" in json.loads(project.read(schema))["properties"]
    assert str(project.root) not in project.read("notes.economy.toml")
    project.commit()
    project.check().passes()
    project.write("dist/index.py", SERVER.read_bytes().replace(b" notes.", b" all of the notes."))
    project.update().fails("notes.tools grew")


def test_only_tools_that_read_and_need_nothing_are_called_and_only_when_asked(project):
    init(project, "--mcp", "--name", "quiet", *SHOP).passes()
    assert not (project.root / "calls.log").exists()
    project.git("clean", "-dfq", "quiet.economy.toml", "baselines")
    init(project, "--mcp", "--call-read-only", *SHOP).passes(
        r"'pid (\d[\d.]*)'",
        "Left out moody, since its result varies",
        "Left out broken, since it answers with an error: Error: no database",
        "no gated result for 5 of 7 tools: broken, find, moody, unsure, wipe",
    )
    assert set(project.read("calls.log").split()) == {"status", "tools", "moody", "broken"}
    assert list(project.baseline) == ["shop.instructions", "shop.status", "shop.tools", "shop.tools.result"]
    project.check().passes()


def test_a_tool_list_whose_order_varies_is_told_how_to_opt_out(project):
    init(project, "--mcp", *SHOP, "shuffle").fails("shop.tools varies between runs in its order", "ordered = false")
    assert "scrub" not in project.read("shop.economy.toml")


def test_what_varies_is_scrubbed_and_the_file_goes_where_pytest_looks(project):
    project.write("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["tests"]\naddopts = "-m slow"')
    project.write("tests/test_other.py", "")
    project.write("tool.py", "import os; print('Usage: --all --json; pid', os.getpid())")
    init(project, *TOOL, "--help").passes("Wrote tests/tool.help.economy.toml", r"'pid (\d[\d.]*)'  for ", "2 flags")
    project.check("-m", "not slow").passes("1 passed")


def test_an_error_is_gated_with_its_cause_and_remedy_and_other_entries_stay(project):
    project.surface("page", "text")
    project.adopt()
    project.write("tool.py", "raise SystemExit('No such issue (try: list)')")
    init(project, *TOOL).fails("exited with code 1", "add --error", "No such issue")
    told = init(project, "--json", "--error", "--name", "Not found", "--timeout", "30", *TOOL).passes().json
    assert (told["file"], list(project.baseline)) == ("not-found.economy.toml", ["Not found", "page"])
    assert told["surfaces"]["Not found"]["definition"]["keep"] == {"cause": "No such issue", "remedy": "try: list"}
    assert yaml.safe_load("\n".join(told["ci"]))[-1] == {"run": "pytest --output-economy"}


def test_help_keeps_a_sample_and_its_names_but_not_its_version(project):
    text = "tool 1.9.0\\nUsage: tool [--all]\\n\\nCommands:\\n  list  Lists.\\n  show  Shows."
    project.write("tool.py", f"print('{text}')")
    init(project, *TOOL, "-h").passes("1 flag, 2 subcommands", "has a version number", "baselines/samples")
    project.commit()
    project.write("tool.py", f"print('{text.replace('1.9.0', '1.10.0rc1')}')")
    project.check().passes()
    project.write("tool.py", f"print('{text.replace('  show  Shows.', '')}')")
    project.update().fails("show")


def test_other_output_may_be_private_and_keeps_no_sample_but_gets_the_top_fix(project):
    project.write("tool.py", "import json; print(json.dumps([{'size': n, 'at': '1.2.3'} for n in range(9)], indent=4))")
    outcome = init(project, *TOOL, "-h").passes("Top fix for tool.help: ", " to save ")
    assert "samples" not in outcome.text
    assert "scrub" not in project.read("tool.help.economy.toml")


def test_an_order_that_depends_on_the_hash_seed_is_reported_and_still_gated(project):
    project.write("tool.py", "import os; print(*{'open', 'closed', 'draft', 'merged', 'locked'}, 'pid', os.getpid())")
    init(project, *TOOL).passes("varies between runs with Python's hash seed", r"'pid (\d[\d.]*)'")
    project.check().passes()


def test_no_secret_reaches_a_file_or_the_terminal(project):
    token = "ghp_" + "a1B2c3D4" * 4 + "Zq81"
    code = "import os, sys; sys.exit(f'Bad key {sys.argv[1]} {os.getpid()} times. Try: login {sys.argv[1]}')"
    project.write("tool.py", code)
    said = init(project, "--error", *TOOL, token).exits(2, "holds a secret", "'{env:NAME}'").text
    said += init(project, "--error", *TOOL, "--password", "hunter2").exits(2, "--password ***").text
    said += init(project, "--name", token, *TOOL).exits(2, "no secret").text
    said += init(project, "--mcp", "http://me:hunter2@/mcp").exits(2, "holds a secret").text
    said += init(project, "--mcp", f"http:///s/{token[4:]}/mcp").exits(2, "looks like a secret").text
    said += init(project, "--error", *TOOL, token, SHOP_KEY=token).passes().text
    said += init(project, "--json", "--error", "--name", "b", *TOOL, "{env:SHOP}", SHOP=token).passes().text
    assert '"{env:SHOP_KEY}"' in project.read("tool.economy.toml")
    for path in project.root.rglob("*"):
        said += path.read_text("utf-8") if path.suffix in (".toml", ".json", ".txt") else ""
    assert token[8:20] not in said
    assert "hunter2" not in said


def test_unsteady_output_gets_a_file_and_no_baseline(project):
    project.write("tool.py", "import os; print('cold' if not os.path.exists('cache') else 'ready'); open('cache', 'w')")
    init(project, *TOOL).fails("Wrote tool.economy.toml, but no baseline", "- cold", "+ ready")
    assert not (project.root / "baselines").exists()


def test_a_warning_that_comes_only_with_the_first_run_is_passed_on(project):
    project.write("tool.py", "print('word ' * 20_000)")
    init(project, *TOOL).passes("Warning: tool: ", "claude-code")


def test_what_pytest_refuses_is_passed_on(project):
    project.settings('caps = { "*" = { bytes = 2 } }')
    project.write("tool.py", "print('too long')")
    init(project, *TOOL).fails("but no baseline", "over the cap of 2")


def test_it_overwrites_nothing_and_writes_nothing_when_it_cannot_measure(project):
    project.surface("page", "text")
    project.write("tool.economy.toml", "# Mine.")
    project.write("tool.py", "")
    project.adopt()
    init(project, *TOOL).exits(2, "tool.economy.toml exists")
    init(project, "--name", "page", *TOOL).exits(2, "already has the surface page")
    init(project, "--name", "quiet", *TOOL).exits(2, "printed nothing", "add --mcp")
    init(project, "--name", "quiet", "--error", *TOOL).fails("Leave out --error")
    init(project, "--mcp", *TOOL).fails("During the handshake", "exited with code 0")
    init(project, "--mcp", "--error", *TOOL).exits(2, "--error applies to a command")
    init(project, "--name", "", *TOOL).exits(2, "--name takes")
    init(project, "--call-read-only", *TOOL).exits(2, "Add --mcp")
    init(project, "no-such-tool").exits(2, "not on PATH")
    assert files(project) == []


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("ruff check --help", "ruff.check.help"),
        ("python3.12 -m shop list", "shop.list"),
        ("node dist/index.js -h", "project.help"),
        ("npx -y @scope/tool@1.2.3 status", "tool.status"),
        ("env A=1 uv run ./bin/Tool.py src/a.py", "tool"),
        ("python --version", "python"),
        ("sh -c a|b", "project"),
    ],
)
def test_a_command_is_named_for_its_tool(command, name):
    assert toml_file.name_for(command.split(), "Project") == name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "[pytest]\ntestpaths =\n  checks\n  docs"),
        ("setup.cfg", "[tool:pytest]\ntestpaths = check*"),
        ("pytest.toml", '[pytest]\ntestpaths = ["checks"]'),
        ("pyproject.toml", '[tool.pytest]\ntestpaths = ["absent", "checks"]'),
    ],
)
def test_testpaths_is_found_in_each_file_that_pytest_reads(tmp_path, name, text):
    (tmp_path / "checks/deep").mkdir(parents=True)
    (tmp_path / name).write_text(text)
    assert toml_file.folder_for(tmp_path, tmp_path) == tmp_path / "checks"
    assert toml_file.folder_for(tmp_path, tmp_path / "checks/deep") == tmp_path / "checks/deep"


@pytest.mark.parametrize(
    ("origin", "ending"),
    [
        (None, "==1.0"),
        ({"url": "file:///src/economy", "dir_info": {}}, " @ file:///src/economy"),
        (
            {"url": "https://me:secret@example.invalid/a.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            " @ git+https://example.invalid/a.git@abc",
        ),
    ],
)
def test_the_ci_step_installs_from_where_this_copy_came(monkeypatch, origin, ending):
    installed = SimpleNamespace(version="1.0", read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda _: installed)
    assert ci_step.requirement() == f"pytest-output-economy{ending}"


def test_the_gate_is_named_by_its_python_where_pytest_is_not_on_path(monkeypatch):
    monkeypatch.setattr(os, "environ", {"PATH": ""})
    assert ci_step.pytest_command() == ci_step.shell_words(sys.executable, "-m", "pytest")


def test_under_uv_run_the_gate_is_run_the_same_way(monkeypatch, tmp_path):
    monkeypatch.setenv("UV_RUN_RECURSION_DEPTH", "1")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    assert ci_step.pytest_command() == "uv run pytest"
