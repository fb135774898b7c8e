"""What caps, hosts, tokens, samples and waste cost, each against a peer that does the least that the job needs.

Set TOKENIZER to count with another tokenizer than o200k_base.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import COMMAND, best_of, cost_of, print_table

TOKENIZER = os.environ.get("TOKENIZER", "o200k_base")
ALONE = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "CI": ""}
TESTS = """
import pytest

@pytest.mark.parametrize("number", range(2000))
def test_output(number, output_economy):
    rows = [{"id": number + row, "title": "Deploy fails on the cache", "owner": None} for row in range(32)]
    output_economy.check(f"surface.{number}", rows)
"""
RUNS = {
    "nothing set": ("", ()),
    "a cap": ('caps."*" = { bytes = 9000 }', ()),
    "four hosts": ('hosts = ["claude-code", "codex", "gemini-cli", "opencode"]', ()),
    "samples": ("", ("--output-economy-samples=samples",)),
    f"tokens ({TOKENIZER})": (f'tokenizer = "{TOKENIZER}"', ()),
}


def run_rows(scratch: Path) -> Iterator[tuple[str, ...]]:
    contenders = {}
    for number, (name, (settings, options)) in enumerate(RUNS.items()):
        folder = scratch / str(number)
        folder.mkdir()
        (folder / "output-economy.toml").write_text(f"fetch = false\n{settings}")
        (folder / "test_outputs.py").write_text(TESTS)
        pytest = (sys.executable, "-m", "pytest", "-q", "-p", "output_economy", *options)
        cost_of((*pytest, "--output-economy-update"), folder, ALONE)
        contenders[name] = partial(cost_of, (*pytest, "--output-economy"), folder, ALONE)
    costs = best_of(3, contenders)
    for name, cost in costs.items():
        yield name, f"{cost.cpu:.2f} s", f"{cost.cpu / costs['nothing set'].cpu:.2f}"


def measure_rows(scratch: Path) -> Iterator[tuple[str, ...]]:
    for count in (20, 5_000, 50_000):
        rows = [{"id": row, "title": f"Déploiement {row} fails on the cache", "owner": None} for row in range(count)]
        data = json.dumps(rows, indent=2).encode()
        commands = {"ours": (COMMAND, "measure", "-"), "peer": (sys.executable, "-m", "json.tool", "--compact")}
        costs = best_of(3, {name: partial(cost_of, argv, scratch, stdin=data) for name, argv in commands.items()})
        ours, peer = costs["ours"].cpu, costs["peer"].cpu
        yield f"{len(data):,} bytes", f"{ours:.2f} s", f"{peer:.2f} s", f"{ours / peer:.2f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print_table(("A check run of 2,000 tests of 2 KB, with", "CPU", "Ratio to nothing set"), run_rows(Path(name)))
        print_table(("`measure` on indented JSON", "CPU", "`json.tool --compact`", "Ratio"), measure_rows(Path(name)))
