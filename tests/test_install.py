"""The product as a newcomer gets it: built, installed outside the checkout, and run."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest

from tests.project import BASELINE

ROOT = Path(__file__).parent.parent
SERVER = ROOT / "tests/capture/wire_server.py"
USER_ENVIRONMENT = dict(os.environ)
HOME_VARIABLES = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
SHIPPED = ("pyproject.toml", "README.md", "LICENSE", "pytest_output_economy")


def run(*argv, code=0, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, encoding="utf-8", errors="replace", **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, **options):
    """Run uv with this user's own cache and settings, which the `project` fixture would hide."""
    home = {name: value for name, value in USER_ENVIRONMENT.items() if name in HOME_VARIABLES}
    env = {name: value for name, value in os.environ.items() if name not in HOME_VARIABLES}
    return run(pytest.importorskip("uv").find_uv_bin(), *arguments, env=env | home, **options)


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    for name in SHIPPED:
        folder.mkdir(exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def wheel_of(source):
    uv("build", "--wheel", "--python", sys.executable, source)
    (wheel,) = source.glob("dist/*.whl")
    files = {path.relative_to(source).as_posix() for path in (source / SHIPPED[-1]).rglob("*") if path.is_file()}
    assert {Path(name).suffix for name in files} >= {".typed", ".json", ".html"}
    assert files <= set(zipfile.ZipFile(wheel).namelist())
    return wheel


def git_url_of(source):
    identity = ("-c", "user.name=Tests", "-c", "user.email=tests@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (("init",), ("add", "--all"), (*identity, "commit", "-m", "Release")):
        run("git", *arguments, cwd=source)
    return f"pytest-output-economy @ git+{source.as_uri()}"


@pytest.fixture
def node_project(project, monkeypatch):
    """A repository with no Python settings, in which pytest finds the plugin as it does for a user."""
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    (project.root / "pyproject.toml").unlink()
    project.write("package.json", "{}")
    project.write("server", SERVER.read_bytes())
    project.commit()
    return project


def adopt_grow_and_waive(project, command, gate):
    """Use the product through `command` and `gate`, which run output-economy and pytest. Return what init printed."""
    server = ("python", "-S", "server")
    said = command("init", "--mcp", "--", *server)
    project.commit()
    project.branch("change")
    project.write("server", SERVER.read_bytes().replace(b" notes.", b" all of the notes."))
    assert "notes.tools grew" in gate("--output-economy", code=1)
    assert BASELINE in command("waive", "notes.tools", "--reason", "It is clearer.")
    assert "waived: notes.tools" in gate("--output-economy")
    assert "317 bytes" in command("measure", "--mcp", "--", *server)
    return said


def test_an_install_from_a_git_url_gates_a_server_with_no_sdk_and_runs_the_demo(source, tmp_path, node_project):
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    uv("venv", "--python", sys.executable, scripts.parent)
    uv("pip", "install", "--python", scripts.parent, "--compile-bytecode", git_url_of(source))
    run(scripts / "python", "-c", "import mcp", code=1)
    said = adopt_grow_and_waive(
        node_project, partial(run, scripts / "output-economy"), partial(run, scripts / "pytest")
    )
    assert f"pip install 'pytest-output-economy @ git+{source.as_uri()}@" in said

    shown = run(scripts / "python", shutil.copy(ROOT / "examples/demo/demo.py", tmp_path))
    assert "issues.search grew" in shown
    assert "lost 1 field: state" in shown
    assert "Savings (1)" in shown


def test_uvx_runs_a_wheel_with_nothing_installed(source, node_project):
    wheel = wheel_of(source)
    uvx = partial(uv, "tool", "run", "--python", sys.executable)
    said = adopt_grow_and_waive(
        node_project, partial(uvx, "--from", wheel, "output-economy"), partial(uvx, "--with", wheel, "pytest")
    )
    assert re.search(r"Check: +uvx --with .pytest-output-economy @ file:\S+ pytest --output-economy", said)
