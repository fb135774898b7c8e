"""Run the gate for action.yml, on any runner's operating system."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path


def project_python() -> str | None:
    """Return the Python of the project's .venv, which `uv sync` makes and does not activate."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        programs = folder / ".venv" / ("Scripts" if os.name == "nt" else "bin")
        if programs.is_dir():
            return shutil.which("python", path=programs)
        if (folder / ".git").exists():
            break
    return None


def install_plugin() -> None:
    # The runner fetched this whole repository with the action, so the plugin's version is the action's.
    source = Path(__file__).resolve().parents[3]
    has_pip = find_spec("pip") is not None
    if not has_pip and shutil.which("uv"):
        subprocess.run(["uv", "pip", "install", "--quiet", "--python", sys.executable, source], check=True)
        return
    if not has_pip:
        subprocess.run([sys.executable, "-m", "ensurepip"], check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", source], check=True)


def run_gate() -> int:
    folder = Path(tempfile.mkdtemp(prefix="output-economy-", dir=os.environ["RUNNER_TEMP"]))
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        print(f"folder={folder}", file=outputs)
    gate = [
        "--output-economy",
        f"--output-economy-report={folder / 'report.html'}",
        f"--output-economy-report={folder / 'report.md'}",
        f"--output-economy-results={folder / 'results.json'}",
    ]
    return subprocess.call([sys.executable, "-m", "pytest", *gate, *shlex.split(os.environ["GATE_ARGS"])])


def main() -> int:
    if find_spec("pytest_output_economy") is None:
        is_chosen = os.environ["GATE_PYTHON"] != "python" or sys.prefix != sys.base_prefix
        python = project_python()
        if python and not is_chosen:
            path = os.pathsep.join([str(Path(python).parent), os.environ["PATH"]])
            return subprocess.call([python, __file__], env=os.environ | {"GATE_PYTHON": python, "PATH": path})
        install_plugin()
    return run_gate()


if __name__ == "__main__":
    sys.exit(main())
