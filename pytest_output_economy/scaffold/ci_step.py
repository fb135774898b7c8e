"""The commands that run the gate, here and in CI."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

_DISTRIBUTION = "pytest-output-economy"


def shell_words(*words: str) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def pytest_command() -> str:
    """Return how to start the pytest that has this plugin. pipx and `uv tool` put only our command on PATH."""
    found = shutil.which("pytest")
    if found and Path(found).resolve().parent == Path(sysconfig.get_path("scripts")).resolve():
        return "pytest"
    return shell_words(sys.executable, "-m", "pytest")


def requirement(extras: str) -> str:
    """Return what installs this same copy again, from wherever it came."""
    distribution = metadata.distribution(_DISTRIBUTION)
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"{_DISTRIBUTION}{extras}=={distribution.version}"
    url = origin["url"]
    if url.startswith("http") and (credentials := urlsplit(url).netloc.rpartition("@")[0]):
        url = url.replace(f"{credentials}@", "", 1)
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if subdirectory := origin.get("subdirectory"):
        url += f"#subdirectory={subdirectory}"
    return f"{_DISTRIBUTION}{extras} @ {url}"


def github_steps(install: str, folder: str) -> list[str]:
    """Return the lines of YAML. `folder` is the project's within its repository, empty at the top."""
    return [
        "- uses: actions/setup-python@v6",
        f'  with: {{ python-version: "{sys.version_info.major}.{sys.version_info.minor}" }}',
        f"- run: pip install {shlex.quote(install)}",
        "- run: pytest --output-economy",
        *([f"  working-directory: {json.dumps(folder.rstrip('/'))}"] if folder else []),
    ]
