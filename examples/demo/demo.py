"""Adopt the gate in a scratch repository, let an output grow, see it fail, waive it, and pass."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TOOL = """
ISSUES = [("ISS-1", "Login times out", "web"), ("ISS-2", "Export drops a column", "data")]


def search():
    return {"items": [{"id": key, "title": title} for key, title, team in ISSUES], "nextCursor": "c2"}
"""
TEST = """
from tool import search


def test_search(output_economy):
    output_economy.check("issues.search", search())
"""
# The scratch repository is no part of any CI job that runs this.
ENV = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TERM", "USERPROFILE") if name in os.environ}
MODULES = {"pytest": "pytest", "output-economy": "pytest_output_economy"}


def git(folder: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=ENV, check=True, capture_output=True)


def show(folder: Path, title: str, command: str, code: int = 0) -> None:
    print(f"\n# {title}\n$ {command}", flush=True)
    program, *arguments = shlex.split(command)
    done = subprocess.run([sys.executable, "-B", "-m", MODULES[program], *arguments], cwd=folder, env=ENV)
    if done.returncode != code:
        sys.exit(f"Expected exit code {code}, got {done.returncode}.")


def main(folder: Path) -> None:
    (folder / "tool.py").write_text(TOOL)
    (folder / "test_tool.py").write_text(TEST)
    git(folder, "init", "--initial-branch=main")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    show(folder, "Adopt the gate on main.", "pytest -q --output-economy-update")
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "Gate the search tool")

    git(folder, "switch", "--create", "teams")
    (folder / "tool.py").write_text(TOOL.replace('"title": title}', '"title": title, "team": team}'))
    show(folder, "A branch adds a field to each row.", "pytest -q --output-economy", code=1)
    show(folder, "It is meant.", 'output-economy waive issues.search --reason "The team saves a second call."')
    show(folder, "Record the new figures.", "pytest -q --output-economy-update")
    show(folder, "The gate passes, and the waiver is in the diff for review.", "pytest -q --output-economy")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
