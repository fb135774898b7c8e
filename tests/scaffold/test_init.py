import json
import os
import sys
import tomllib
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import mcp  # noqa: F401  (pytester would otherwise import the SDK anew for each run)
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy.scaffold import ci_step, toml_file

SERVER = Path(__file__).parents[1] / "capture" / "wire_server.py"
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
    outcome.passes("notes.tools         295 bytes, 3 tools", "Two runs gave the same output.", "[mcp] @ ")
    assert files(project) == ["?? baselines/output-economy.json", "?? notes.economy.toml"]
    assert str(project.root) not in project.read("notes.economy.toml")
    project.commit()
    project.check().passes()
    project.write("dist/index.py", SERVER.read_bytes().replace(b" notes.", b" all of the notes."))
    project.update().fails("notes.tools grew")


def test_what_varies_is_scrubbed_and_the_file_goes_where_pytest_looks(project):
    project.write("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["tests"]\naddopts = "-m slow"')
    project.write("tests/test_other.py", "")
    project.write("tool.py", "import os; print('Usage: --all --json; pid', os.getpid())")
    init(project, *TOOL, "--help").passes("Wrote tests/tool.help.economy.toml", r"'pid (\d[\d.]*)'  for ", "2 refs")
    project.check("-m", "not slow").passes("1 passed")


def test_an_error_is_gated_with_its_first_words_and_other_entries_stay(project):
    project.surface("page", "text")
    project.adopt()
    project.write("tool.py", "raise SystemExit('No such issue (try: list)')")
    init(project, *TOOL).fails("exited with code 1", "add --error", "No such issue")
    told = init(project, "--json", "--error", "--name", "Not found", "--timeout", "30", *TOOL).passes().json
    assert (told["file"], list(project.baseline)) == ("not-found.economy.toml", ["Not found", "page"])
    assert told["surfaces"]["Not found"]["definition"]["keep"] == {"cause": r"No such issue \(try: list\)"}
    assert yaml.safe_load("\n".join(told["ci"]))[-1] == {"run": "pytest --output-economy"}


def test_unsteady_output_gets_a_file_and_no_baseline(project):
    project.write("tool.py", "import os; print('cold' if not os.path.exists('cache') else 'ready'); open('cache', 'w')")
    init(project, *TOOL).fails("Wrote tool.economy.toml, but no baseline", "- cold", "+ ready")
    assert not (project.root / "baselines").exists()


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
    init(project, "--mcp", "http://me:secret@/mcp").exits(2, "password would be committed")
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


def test_a_secret_or_this_checkouts_path_stays_out_of_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "0123456789")
    words = ["--key=0123456789", f"--data={tmp_path}{os.sep}a", f"{tmp_path}-other"]
    assert [toml_file.portable(word, tmp_path, tmp_path / "tests") for word in words] == [
        "--key={env:SHOP_API_KEY}",
        f"--data={{here}}/..{os.sep}a",
        words[2],
    ]


AWKWARD = st.text("a .=é'\"\\\n\t\x7f")


@given(st.dictionaries(AWKWARD, AWKWARD | st.lists(AWKWARD, max_size=2), max_size=2))
def test_any_value_is_written_as_one_line_of_toml(value):
    assert "\n" not in toml_file.toml(value)
    assert tomllib.loads(f"value = {toml_file.toml(value)}") == {"value": value}


@pytest.mark.parametrize(
    ("origin", "ending"),
    [
        (None, "[mcp]==1.0"),
        ({"url": "file:///src/economy", "dir_info": {}}, "[mcp] @ file:///src/economy"),
        (
            {"url": "https://me:secret@example.invalid/a.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "[mcp] @ git+https://example.invalid/a.git@abc",
        ),
    ],
)
def test_the_ci_step_installs_from_where_this_copy_came(monkeypatch, origin, ending):
    installed = SimpleNamespace(version="1.0", read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda _: installed)
    assert ci_step.requirement("[mcp]") == f"pytest-output-economy{ending}"


def test_the_gate_is_named_by_its_python_where_pytest_is_not_on_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert ci_step.pytest_command() == ci_step.shell_words(sys.executable, "-m", "pytest")
