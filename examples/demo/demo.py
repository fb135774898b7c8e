"""Adopt the gate in a scratch repository, and try three changes: a growth, a lost fact and an honest cut."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TOOL = """
import json

ISSUES = [
    ("ISS-1", "Login times out", "open", "web"),
    ("ISS-2", "Export drops a column", "open", "data"),
    ("ISS-3", "Search ignores accents", "closed", "web"),
]


def search():
    items = [{"id": key, "title": title, "state": state} for key, title, state, team in ISSUES]
    return json.dumps({"items": items, "nextCursor": "c2"}, indent=2)
"""
AS_A_TABLE = """
def search():
    rows = [f"{key}\\t{title}\\t{state}" for key, title, state, team in ISSUES]
    return "\\n".join(["id\\ttitle\\tstate", *rows, "nextCursor: c2"])
"""
TEST = """
from tool import search


def test_search(output_economy):
    output_economy.check("issues.search", search(), sample=True)
"""
# The scratch repository is no part of any CI job that runs this.
ENV = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TEMP", "TERM", "USERPROFILE") if name in os.environ}
# These keep pytest's own lines few, and its cache out of the repository.
ENV |= {"PYTEST_ADDOPTS": "-q -rN -p no:cacheprovider", "PYTHONDONTWRITEBYTECODE": "1"}
MODULES = {"pytest": "pytest", "output-economy": "pytest_output_economy"}


def git(folder: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=ENV, check=True, capture_output=True)


def start_change(folder: Path, title: str, tool: str) -> None:
    """Commit the work so far, and write `tool` on a new branch from main."""
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", "Save the work")
    git(folder, "switch", "--create", title.lower().replace(" ", "-"), "main")
    (folder / "tool.py").write_text(tool)
    print(f"\n\n#### {title}", flush=True)


def show(folder: Path, comment: str, command: str, code: int = 0) -> None:
    print(f"\n# {comment}\n$ {command}", flush=True)
    program, *arguments = shlex.split(command)
    done = subprocess.run([sys.executable, "-m", MODULES[program], *arguments], cwd=folder, env=ENV)
    if done.returncode != code:
        sys.exit(f"Expected exit code {code}, got {done.returncode}.")


def main(folder: Path) -> None:
    (folder / "tool.py").write_text(TOOL)
    (folder / "test_tool.py").write_text(TEST)
    git(folder, "init", "--initial-branch=main")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    show(folder, "Record what a search tool prints, on main.", "pytest --output-economy-update")

    start_change(folder, "A growth", TOOL.replace('"state": state}', '"state": state, "team": team}'))
    show(folder, "A branch adds the team to each issue.", "pytest --output-economy", code=1)
    waive = 'output-economy waive issues.search --reason "The team saves a second call."'
    show(folder, "It is meant, so write a waiver for the reviewer to see.", waive)
    show(folder, "Now it passes.", "pytest --output-economy")

    start_change(folder, "A lost fact", TOOL.replace(', "state": state}', "}"))
    show(folder, "Another branch saves bytes by dropping the state.", "pytest --output-economy-update", code=1)

    start_change(folder, "An honest cut", TOOL + AS_A_TABLE)
    show(folder, "A third says the same as a table, which needs no waiver.", "pytest --output-economy-update")
    show(folder, "This is what its reviewer sees.", "output-economy diff")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch))
