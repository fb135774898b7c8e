"""Whatever ends pytest or our own command also ends what they started. The `pids` fixture asserts that."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pytest_output_economy.capture.command import run

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs process groups and signals")

# It ignores SIGTERM, and so does its child.
STUBBORN = ["sh", "-c", 'trap "" TERM; sleep 60 & echo $$ $! > "$PIDS"; wait']
PYTEST = [sys.executable, "-m", "pytest", "-p", "output_economy"]


def interrupt(argv, folder, pids, kill, name):
    environment = os.environ | {"PIDS": str(pids)}
    with subprocess.Popen(argv, cwd=folder, env=environment, start_new_session=True) as process:
        while not (pids.exists() and pids.read_text()):
            assert process.poll() is None
            time.sleep(0.02)
        kill(process.pid, signal.Signals[name])
    assert process.returncode == -signal.Signals[name]


@pytest.mark.parametrize(
    ("kind", "key", "name"),
    [("surface", "run", "SIGTERM"), ("mcp", "command", "SIGHUP"), ("mcp", "command", "SIGKILL")],
)
def test_a_signal_to_pytest_leaves_nothing_running(project, pids, kind, key, name):
    project.write("a.economy.toml", f'[[{kind}]]\nname = "a"\n{key} = {STUBBORN}')
    interrupt(PYTEST, project.root, pids, os.killpg, name)


@pytest.mark.parametrize("kill", ["kill", "killpg"])
def test_nor_under_xdist(project, pids, kill):
    pytest.importorskip("xdist")
    project.write("a.economy.toml", f'[[surface]]\nname = "a"\nrun = {STUBBORN}')
    interrupt([*PYTEST, "-p", "xdist", "-n", "1"], project.root, pids, getattr(os, kill), "SIGTERM")


def test_nor_in_our_own_command(project, pids):
    interrupt(
        [sys.executable, "-m", "pytest_output_economy", "init", "--", *STUBBORN], project.root, pids, os.kill, "SIGTERM"
    )


def test_a_daemon_that_a_finished_command_started_lives_on():
    script = """
from pytest_output_economy.capture.command import run
print(run(["sh", "-c", "sleep 60 > /dev/null 2>&1 & echo $!"]).stdout)
"""
    daemon = run([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).stdout.strip()
    state = run(["ps", "-o", "stat=", "-p", daemon]).stdout.strip()
    os.kill(int(daemon), signal.SIGKILL)
    assert state[0] in "SRD"
