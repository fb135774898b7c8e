"""Run the gate for action.yml, on any runner's operating system."""

import os
import shlex
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

if find_spec("pytest_output_economy") is None:
    # The runner fetched this whole repository with the action, so the plugin's version is the action's.
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", Path(__file__).resolve().parents[3]], check=True)

folder = Path(tempfile.mkdtemp(prefix="output-economy-", dir=os.environ["RUNNER_TEMP"]))
with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
    print(f"folder={folder}", file=outputs)

gate = [
    "--output-economy",
    f"--output-economy-report={folder / 'report.html'}",
    f"--output-economy-report={folder / 'report.md'}",
    f"--output-economy-results={folder / 'results.json'}",
]
sys.exit(subprocess.call([sys.executable, "-m", "pytest", *gate, *shlex.split(os.environ["GATE_ARGS"])]))
