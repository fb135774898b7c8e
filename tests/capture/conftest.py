import subprocess
import time

import pytest


@pytest.fixture
def pids(tmp_path):
    """A file for a process to write its own and its children's ids to. None of them may outlive the test."""
    file = tmp_path / "pids"
    yield file
    deadline = time.monotonic() + 10
    while alive := _running(file.read_text().split()):
        assert time.monotonic() < deadline, f"left behind: {alive}"
        time.sleep(0.05)


def _running(ids):
    listing = subprocess.run(["ps", "-o", "stat=,pid=", "-p", ",".join(ids)], capture_output=True, text=True).stdout
    return [line for line in listing.splitlines() if not line.strip().startswith("Z")]
