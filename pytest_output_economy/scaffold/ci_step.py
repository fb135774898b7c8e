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
    """Return a command as this system's shell takes it."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def pytest_command() -> str:
    """Return how to start the pytest that has this plugin, from the shell that started us."""
    # uv puts an environment on PATH for one command only. One that it keeps in its cache may not last.
    is_in_cache = any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)
    plugin = ["--with", requirement()] if is_in_cache else []
    if "UV_RUN_RECURSION_DEPTH" in os.environ:
        return shell_words("uv", "run", *plugin, "pytest")
    if "UV" in os.environ and is_in_cache:
        return shell_words("uvx", *plugin, "pytest")
    found = shutil.which("pytest")
    if found and Path(found).resolve().parent == Path(sysconfig.get_path("scripts")).resolve():
        return "pytest"
    # pipx and `uv tool install` put only our own command on PATH.
    return shell_words(sys.executable, "-m", "pytest")


def requirement() -> str:
    """Return what installs this same copy again, from wherever it came."""
    distribution = metadata.distribution(_DISTRIBUTION)
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"{_DISTRIBUTION}=={distribution.version}"
    url = origin["url"]
    if url.startswith("http") and (credentials := urlsplit(url).netloc.rpartition("@")[0]):
        url = url.replace(f"{credentials}@", "", 1)
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if subdirectory := origin.get("subdirectory"):
        url += f"#subdirectory={subdirectory}"
    return f"{_DISTRIBUTION} @ {url}"


def github_steps(install: str, folder: str) -> list[str]:
    """Return the lines of YAML. `folder` is the project's within its repository, empty at the top."""
    steps = [
        "- uses: actions/setup-python@v6",
        f'  with: {{ python-version: "{sys.version_info.major}.{sys.version_info.minor}" }}',
        f"- run: pip install {shlex.quote(install)}",
        "- run: pytest --output-economy",
    ]
    if folder:
        steps.append(f"  working-directory: {json.dumps(folder.rstrip('/'))}")
    return steps
