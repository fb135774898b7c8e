"""Swap an older release of a tool into its example, and print what the gate says.

    python examples/older_release.py ruff | mcp-server-git | server-filesystem

The example is copied to a scratch repository, with its baseline on main, and the release is installed there.
The trial succeeds when the gate fails.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PIP = {
    "ruff": ["ruff==0.4.10"],
    "mcp-server-git": ["mcp-server-git==2025.1.14", "mcp<2", "gitpython<3.3"],
}
NPM = {"server-filesystem": ["@modelcontextprotocol/server-filesystem@2025.8.21"]}


def commit_copy(example: str, project: Path) -> None:
    shutil.copytree(Path(__file__).with_name(example), project, ignore=shutil.ignore_patterns("node_modules", ".*"))
    git = ["git", "-c", "user.name=Trial", "-c", "user.email=trial@example.invalid", "-c", "commit.gpgsign=false"]
    for words in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Adopt the gate"]):
        subprocess.run([*git, *words], cwd=project, check=True, stdout=subprocess.DEVNULL)


def install(example: str, project: Path, environment: Path) -> dict[str, str]:
    """Install the older release, and return the variables that make the example find it."""
    if example in NPM:
        npm = shutil.which("npm") or sys.exit("This example needs npm.")
        subprocess.run([npm, "install", "--silent", "--save-dev", *NPM[example]], cwd=project, check=True)
        return {}
    venv.create(environment, with_pip=True)
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run(
        [programs / "python", "-m", "pip", "-q", "--disable-pip-version-check", "install", *PIP[example]], check=True
    )
    return {"VIRTUAL_ENV": str(environment), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}


def main() -> None:
    example = sys.argv[-1]
    if example not in PIP | NPM:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, example)
        commit_copy(example, project)
        variables = install(example, project, Path(scratch, "environment"))
        gate = [sys.executable, "-m", "pytest", "-q", "-rN", "--output-economy-base=main"]
        code = subprocess.run(gate, cwd=project, env=os.environ | variables).returncode
    if code != 1:
        sys.exit(f"The gate should have failed, but pytest exited with code {code}.")


if __name__ == "__main__":
    main()
