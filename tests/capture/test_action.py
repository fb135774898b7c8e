"""The GitHub action, in a project whose environment is laid out as uv makes one."""

import os
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

RUN = Path(__file__).parents[2] / ".github/actions/output-economy/run.py"


@pytest.mark.skipif(os.name == "nt", reason="uses a POSIX environment's layout")
def test_the_action_finds_an_environment_that_is_not_active_and_has_no_pip(project):
    environment = project.root / ".venv"
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")
    project.write("test_where.py", "import sys\ndef test_where(): assert sys.prefix.endswith('repo/.venv')")
    variables = {
        "GATE_PYTHON": "python",
        "GATE_ARGS": "-p output_economy",
        "RUNNER_TEMP": str(project.root.parent),
        "GITHUB_OUTPUT": str(project.root.parent / "outputs"),
    }
    # With -S, this stands for the runner's own Python, which has no packages.
    runner = [Path(sys.executable).resolve(), "-S", RUN]
    done = subprocess.run(runner, cwd=project.root, env=os.environ | variables, capture_output=True, text=True)
    assert "test_where.py . " in done.stdout, done.stdout + done.stderr
