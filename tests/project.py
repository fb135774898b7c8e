"""A sample project in a real git repository."""

import json
import os
import re
import subprocess
import textwrap
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from pytest_output_economy.cli import main
from pytest_output_economy.gate.baseline import parse_baseline

BASELINE = "baselines/output-economy.json"

SURFACES_TEST = """
import json
from pathlib import Path

import pytest

FILES = sorted(Path(__file__).with_name("outputs").glob("*.json"))


@pytest.mark.parametrize("path", FILES, ids=[path.stem for path in FILES])
def test_surface(output_economy, path):
    output_economy.check(**json.loads(path.read_bytes()))
"""


@dataclass
class Outcome:
    """What pytest or the command printed. `text` has stdout and stderr."""

    code: int
    text: str
    stdout: str = ""

    def passes(self, *phrases):
        return self.exits(0, *phrases)

    def fails(self, *phrases):
        return self.exits(1, *phrases)

    def exits(self, code, *phrases):
        assert self.code == code, self.text
        assert "Traceback" not in self.text
        assert "INTERNALERROR" not in self.text
        for phrase in phrases:
            assert phrase in self.text, self.text
        return self

    @property
    def json(self):
        return json.loads(self.stdout)


class Project:
    def __init__(self, pytester, monkeypatch, root):
        self.pytester, self.monkeypatch, self.root = pytester, monkeypatch, root

    @classmethod
    def create(cls, pytester, monkeypatch):
        project = cls(pytester, monkeypatch, pytester.mkdir("repo"))
        monkeypatch.chdir(project.root)
        project.git("init", "--quiet", "--initial-branch=main", "--template=")
        project.write(".gitignore", "__pycache__/\n")
        project.settings("")
        return project

    def at(self, root):
        """The same helper, for another folder: a clone, a worktree or a subfolder."""
        return Project(self.pytester, self.monkeypatch, Path(root))

    # Files

    def write(self, path, content):
        """Write bytes as they are, and text dedented."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return file

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def settings(self, toml):
        self.write("pyproject.toml", "[tool.pytest.ini_options]\n[tool.output-economy]\n" + textwrap.dedent(toml))

    def surface(self, name, value, **options):
        """Make one test that calls `check(name, value, **options)`."""
        self.write("test_surfaces.py", SURFACES_TEST)
        self.write(self._output(name), json.dumps({"name": name, "value": value, **options}).encode())

    def forget(self, name):
        """Delete the test that `surface` made."""
        (self.root / self._output(name)).unlink()

    def _output(self, name):
        return f"outputs/{re.sub(r'[^a-zA-Z0-9.]', '_', name)}.json"

    @property
    def baseline(self):
        return parse_baseline(self.read(BASELINE), BASELINE)

    # git

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.root, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="Change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, name):
        self.git("switch", "--quiet", "--create", name)

    def switch(self, name):
        self.git("switch", "--quiet", name)

    def adopt(self, branch="change"):
        """Commit the first baseline, start a branch, and return the commit."""
        self.update().passes()
        commit = self.commit("Adopt the gate")
        self.branch(branch)
        return commit

    def merge_into(self, target="main"):
        """Commit the work, merge its branch as a pull request would be, and stay on the target."""
        self.commit()
        branch = self.git("branch", "--show-current")
        self.switch(target)
        self.git("merge", "--quiet", "--no-ff", "--no-edit", branch)
        return self.git("rev-parse", "HEAD")

    # The product

    def check(self, *arguments, **options):
        return self.pytest("--output-economy", *arguments, **options)

    def update(self, *arguments, **options):
        return self.pytest("--output-economy-update", *arguments, **options)

    def waive(self, *arguments):
        return self.cli("waive", "--reason", "It is meant.", *arguments)

    def accept(self, *arguments):
        """Waive whatever an update refuses, then update."""
        self.update()
        self.waive("--all", "--losses", *arguments).passes()
        self.update().passes()

    def cli(self, *arguments, env=None, stdin=None):
        with self._entered(env):
            result = CliRunner().invoke(
                main, list(map(str, arguments)), stdin, prog_name="output-economy", catch_exceptions=False
            )
        return Outcome(result.exit_code, result.output, result.stdout)

    def pytest(self, *arguments, env=None, subprocess=False):
        """Run pytest, and assert that the exit code, the last line and JUnit XML agree."""
        if "-n" in arguments:
            pytest.importorskip("xdist")
        junit = self.pytester.path / "junit.xml"
        junit.unlink(missing_ok=True)
        plugins = ["output_economy", "no:unraisableexception", *["xdist"] * ("-n" in arguments)]
        words = [*(f"-p{name}" for name in plugins), f"--junitxml={junit}", *map(str, arguments)]
        with self._entered(env):
            if subprocess or "-n" in arguments:
                result = self.pytester.runpytest_subprocess(*words, timeout=120)
            else:
                result = self.pytester.runpytest_inprocess(*words, no_reraise_ctrlc=True)
        if result.ret in (0, 1):
            suite = ElementTree.parse(junit).find("testsuite")
            assert (suite.get("failures") != "0" or suite.get("errors") != "0") == bool(result.ret)
            last_line = next(line for line in reversed(result.outlines) if line.strip())
            assert bool(re.search(r"\d+ (failed|error)", last_line)) == bool(result.ret), last_line
        return Outcome(int(result.ret), "\n".join(result.outlines + result.errlines), result.stdout.str())

    @contextmanager
    def _entered(self, env):
        with self.monkeypatch.context() as patch, chdir(self.root):
            patch.setattr("sys.dont_write_bytecode", True)  # An edit within the same second must not go unseen.
            for name, value in {"PYTHONDONTWRITEBYTECODE": "1", **(env or {})}.items():
                patch.setenv(name, os.fspath(value))
            yield
