import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.project import BASELINE

ACTION = Path(__file__).parents[2] / ".github/actions/output-economy"


@pytest.fixture
def grown(project):
    project.surface("page", "one")
    project.adopt()
    project.surface("page", "one more")
    return project


def github(project):
    """The variables of a job's step. Call it in the test itself, since pytest sets its own variable for each phase."""
    project.monkeypatch.delenv("PYTEST_CURRENT_TEST", raising=False)
    summary = project.write("../summary.md", "From an earlier command.")
    return {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": project.root, "GITHUB_STEP_SUMMARY": summary}


def test_a_report_has_the_format_of_its_suffix(grown):
    grown.pytest(*(f"--output-economy-report=out/r.{suffix}" for suffix in ("txt", "MD", "html", "json"))).fails()
    assert "page  grew: 3 -> 8 bytes" in grown.read("out/r.txt")
    assert "| `page` | grew: 3 -> 8 bytes" in grown.read("out/r.MD")
    assert "grew: 3 -&gt; 8 bytes" in grown.read("out/r.html")
    assert json.loads(grown.read("out/r.json"))["surfaces"]["page"]["test"]["file"] == "test_surfaces.py"


def test_a_bad_report_path_stops_the_run_before_any_test(grown):
    grown.pytest("--output-economy-report=r.pdf").exits(4, "r.pdf", ".txt, .md, .html, .json")
    grown.pytest(f"--output-economy-report={BASELINE}").exits(4, "would overwrite the baseline")


@pytest.mark.parametrize("workers", [(), ("-n", "1")])
def test_on_github_a_run_adds_to_the_summary_once_and_marks_the_test(grown, workers):
    lines = grown.check("-q", *workers, env=github(grown)).fails().text.splitlines()
    (annotation,) = (line for line in lines if line.startswith("::"))
    assert annotation.startswith(
        "::error title=Growth with no waiver%3A page,file=test_surfaces.py,line=10::page  grew"
    )
    summary = grown.read("../summary.md")
    assert summary.startswith("From an earlier command.\n## ❌ output-economy: failed")
    assert summary.count("`page`") == 1


def test_an_annotation_names_the_file_from_the_top_of_the_repository(project):
    inner = project.at(project.root / "app")
    inner.settings("")
    inner.surface("page", "one")
    inner.surface("other", "two")
    inner.adopt()
    inner.forget("page")
    inner.check(env=github(project)).fails(f"file=app/{BASELINE},line=1::page  no test recorded it")


def test_a_merge_reports_to_github_and_keeps_its_json_clean(grown):
    env = github(grown)
    grown.pytest("--output-economy-results=../shard.json", env=env).passes()
    assert "output-economy" not in grown.read("../summary.md")
    merged = grown.cli("merge", "../shard.json", "--json", "--report", "r.md", env=env).fails("\n::error title=")
    assert merged.json["passed"] is False
    assert grown.read("../summary.md").endswith(grown.read("r.md"))


@pytest.mark.parametrize("nested", [{"PYTEST_CURRENT_TEST": "test_outer.py::test (call)"}, {"GITHUB_WORKSPACE": "job"}])
def test_a_run_inside_someones_test_leaves_the_job_alone(grown, nested):
    assert "::error" not in grown.check(env=github(grown) | nested).fails().text
    assert grown.read("../summary.md") == "From an earlier command."


def test_a_full_or_unwritable_summary_changes_no_verdict(grown):
    grown.surface("page", "one")
    env = github(grown)
    full = grown.write("../summary.md", b"x" * (1024**2 - 10))
    grown.check(env=env).passes("GitHub's limit of 1 MiB")
    assert full.stat().st_size == 1024**2 - 10
    grown.check(env=env | {"GITHUB_STEP_SUMMARY": grown.root}).passes("The step summary was left as it is")


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="the action's step needs bash")
def test_the_action_fails_with_the_gate_and_leaves_its_files(grown):
    step = yaml.safe_load((ACTION / "action.yml").read_text())["runs"]["steps"][0]
    inputs = {"${{ inputs.args }}": "-p output_economy -k 'page or other'", "${{ inputs.python }}": sys.executable}
    env = github(grown) | {name: inputs[value] for name, value in step["env"].items()}
    env |= {"GITHUB_ACTION_PATH": ACTION, "RUNNER_TEMP": grown.root.parent, "GITHUB_OUTPUT": grown.root / "outputs.txt"}
    done = subprocess.run(["bash", "-c", step["run"]], env=os.environ | env, capture_output=True, text=True)
    assert (done.returncode, "::error" in done.stdout) == (1, True), done.stdout + done.stderr
    folder = Path(grown.read("outputs.txt").strip().removeprefix("folder="))
    assert sorted(path.name for path in folder.iterdir()) == ["report.html", "report.md", "results.json"]
