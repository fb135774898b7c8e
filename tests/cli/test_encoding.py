import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize("arguments", [["measure", "→.txt"], ["merge", "→.txt"], ["→"]])
def test_a_pipe_gets_utf_8_whatever_its_code_page(project, arguments):
    project.write("→.txt", "one → two\n")
    done = subprocess.run(
        [sys.executable, "-m", "pytest_output_economy", *arguments],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        encoding="utf-8",
    )
    assert "→" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
