import genai_prices.data  # noqa: F401  pytester would otherwise forget it, and load it again, after each run.
import pytest

from tests.project import Project
from tests.transcripts import jsonl


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Save each keyword's rows as a transcript in `logs`, and run a subcommand on that folder."""
    project = Project(None, monkeypatch, tmp_path)
    project.settings("")
    (tmp_path / "logs").mkdir()

    def run(command, *arguments, **files):
        for name, rows in files.items():
            project.write(f"logs/{name}.jsonl", rows if isinstance(rows, bytes) else jsonl(*rows))
        return project.cli(command, "logs", *arguments)

    run.project = project
    return run


@pytest.fixture
def money(run):
    return lambda *arguments, **files: run("money", "--json", *arguments, **files).passes().json


@pytest.fixture
def report(run):
    return lambda *arguments, **files: run("usage", "--json", *arguments, **files).passes().json


@pytest.fixture
def budget(run):
    return lambda *arguments, **files: run("budget", "--json", *arguments, **files).json
