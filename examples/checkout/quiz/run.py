"""Quiz SmolLM2-360M-Instruct on the checkout session, with the full formatter and with its refs dropped.

The model is served on loopback by `transformers serve`. Unless --transformers names that program, it is installed
with PyTorch in an environment of its own, which takes a few GB.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parent.parent
STATE = EXAMPLE / ".output-economy"
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
PACKAGES = ("torch==2.13.0", "transformers[serving]==5.27.1")
START_SECONDS = 600
SETTINGS = """
[tool.output-economy.models.smollm2-360m]
url = "http://127.0.0.1:{port}/v1"
model = "{model}"
# This server ignores a temperature unless it is told to sample.
options = {{ temperature = 0.7, max_tokens = 32, generation_config = '{{"do_sample": true}}' }}

[tool.output-economy.signals]
repeats = {repeats}
concurrency = 1
timeout = 300
total-timeout = 1800
"""
# Without refs the session fails its oracle, as it should, and its quizzes are still asked.
RUNS = {"full.json": ([], 0), "no-refs.json": (["--fault=no-refs"], 1)}


def installed_transformers() -> str:
    programs = STATE / "quiz-env" / ("Scripts" if os.name == "nt" else "bin")
    if not shutil.which("transformers", path=programs):
        venv.create(programs.parent, with_pip=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
    return str(programs / "transformers")


@contextmanager
def serving(transformers: str) -> Iterator[int]:
    """Yield the port of the model's server."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = STATE / "serve.log"
    argv = [transformers, "serve", MODEL, "--host=127.0.0.1", f"--port={port}", "--device=cpu", "--dtype=float32"]
    with log.open("wb") as output, subprocess.Popen(argv, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"The model's server did not start. See {log}")
                time.sleep(1)
            yield port
        finally:
            server.kill()


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def quiz(port: int, repeats: int) -> None:
    """Run the session in a copy of the example that names the model."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        with Path(folder, "pyproject.toml").open("a", encoding="utf-8") as settings:
            settings.write(SETTINGS.format(port=port, model=MODEL, repeats=repeats))
        for results, (fault, code) in RUNS.items():
            options = ["--output-economy-signals", f"--output-economy-results={STATE / results}", *fault]
            argv = [sys.executable, "-m", "pytest", "tests/test_checkout.py::test_session", *options]
            done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False)
            if done.returncode != code:
                sys.exit(done.stdout + done.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--transformers", metavar="PROGRAM")
    arguments = parser.parse_args()
    STATE.mkdir(exist_ok=True)
    (STATE / ".gitignore").write_text("*\n")
    with serving(arguments.transformers or installed_transformers()) as port:
        quiz(port, arguments.repeats)
    subprocess.run([sys.executable, "-m", "pytest_output_economy", "signals", *RUNS], cwd=STATE, check=True)


if __name__ == "__main__":
    main()
