"""What workflows, signals and `record` cost, against the same work done without them. CPU time is a whole run's."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import COMMAND, best_of, cost_of, print_table

ROUNDS = 3
PYTEST = (sys.executable, "-m", "pytest", "-q", "-poutput_economy", "-pno:cacheprovider")
ENV = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
READ = "from pathlib import Path\ntexts = [Path(f'{{n}}.txt').read_text() for n in range({steps})]\n"
WORKFLOW = """
def test_it(output_economy):
    with output_economy.workflow("w") as flow:
        for n, text in enumerate(texts):
            flow.step(str(n), text, uses=[f"@e{{n * {elements} - 1}}"] if n else [])
"""
CHECKS = """
def test_it(output_economy):
    for n, text in enumerate(texts):
        output_economy.check(str(n), text)
"""
LOOP = """
import subprocess

def test_it():
    for _ in range({calls}):
        subprocess.run({argv}, input=b"press @e1", capture_output=True)
"""
PROBE = "def test_it(output_economy): output_economy.probe('p', {argv}, runs={calls})"
QUIZ = "def test_it(output_economy): output_economy.quiz('q', shown='@e1 Pay', task='Pay.', expect='@e1')"
MODEL = "models.echo.command = {argv}\nsignals = {{ repeats = {calls}, concurrency = 1, cache = false }}"
SERVER = """
import json, sys

for line in sys.stdin:
    number = json.loads(line)["id"]
    items = [{"id": f"ISS-{number * 40 + n}", "title": "Login times out after the update"} for n in range(40)]
    result = {"content": [{"type": "text", "text": json.dumps(items)}]}
    print(json.dumps({"jsonrpc": "2.0", "id": number, "result": result}), flush=True)
"""


def compare(case: str, peer: str, ours: dict[str, str], theirs: dict[str, str], *options: str) -> tuple[str, ...]:
    """Run pytest on each set of files, and return a row of the table."""
    with tempfile.TemporaryDirectory() as temporary:
        runs = {}
        for side, files in (("ours", ours), ("theirs", theirs)):
            folder = Path(temporary, side)
            folder.mkdir()
            for name, text in ({"output-economy.toml": ""} | files).items():
                (folder / name).write_text(text)
            runs[side] = partial(cost_of, [*PYTEST, "--output-economy-results=run.json", *options], folder, ENV)
        mine, other = best_of(ROUNDS, runs).values()
    return case, f"{mine.cpu:.2f}", peer, f"{other.cpu:.2f}", f"{mine.cpu / other.cpu:.2f}"


def workflow_rows(steps: int, elements: int) -> Iterator[tuple[str, ...]]:
    outputs = {
        f"{step}.txt": "".join(f'@e{step * elements + n} button "Add item {n} to the cart"\n' for n in range(elements))
        for step in range(steps)
    }
    size = f"{steps} steps of {elements:,} refs"
    read = READ.format(steps=steps)
    ours, theirs = {"test_it.py": read + WORKFLOW.format(elements=elements)}, {"test_it.py": read + CHECKS}
    yield compare(f"`workflow`, {size}", "`check` for each", outputs | ours, outputs | theirs)

    entries = [f'name = "{step}"\nfile = "{step}.txt"\n' for step in range(steps)]
    ours = {"it.economy.toml": "[[workflow.step]]\n".join(['[[workflow]]\nname = "w"\n', *entries])}
    theirs = {"it.economy.toml": "[[surface]]\n".join(["", *entries])}
    yield compare(f"`[[workflow]]`, {size}", "`[[surface]]` for each", outputs | ours, outputs | theirs)


def signal_rows(calls: int) -> Iterator[tuple[str, ...]]:
    values = {"calls": calls, "argv": json.dumps(["cat"])}
    loop = {"test_it.py": LOOP.format(**values)}
    probe = {"test_it.py": PROBE.format(**values)}
    quiz = {"test_it.py": QUIZ, "output-economy.toml": MODEL.format(**values)}
    for case, files in ((f"`probe`, {calls} runs", probe), (f"`quiz`, {calls} replies", quiz)):
        yield compare(f"{case} of `cat`", "a `subprocess.run` loop", files, loop, "--output-economy-signals")


def rows() -> Iterator[tuple[str, ...]]:
    for steps, elements in ((7, 30), (70, 300), (200, 3000)):
        yield from workflow_rows(steps, elements)
    for calls in (20, 200):
        yield from signal_rows(calls)


def round_trip(argv: list[str], calls: int, folder: Path) -> float:
    """Return the median milliseconds of a call to the server `argv`."""
    times = []
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe) as server:
        for number in range(calls):
            params = {"name": "list", "arguments": {"after": f"ISS-{number * 40 - 1}"}}
            start = time.perf_counter()
            server.stdin.write(json.dumps({"id": number, "method": "tools/call", "params": params}).encode() + b"\n")
            server.stdin.flush()
            server.stdout.readline()
            times.append(1000 * (time.perf_counter() - start))
        server.communicate()  # stderr stays open until the workflow is written.
    return statistics.median(times)


def transcript(calls: int) -> str:
    """Return a Claude Code session in which each command passes an id from the 40 that the one before it listed."""
    rows = []
    for number in range(calls):
        command = f"tracker list --after ISS-{number * 40 - 1}"
        use = {"type": "tool_use", "id": str(number), "name": "Bash", "input": {"command": command}}
        text = "".join(f"ISS-{number * 40 + n}  Login times out after the update\n" for n in range(40))
        result = {"type": "tool_result", "tool_use_id": str(number), "content": text}
        rows.append({"type": "assistant", "message": {"id": str(number), "content": [use], "usage": {}}})
        rows.append({"type": "user", "message": {"content": [result]}})
    return "".join(json.dumps({"sessionId": "s", **row}) + "\n" for row in rows)


def record_rows(folder: Path) -> Iterator[tuple[str, ...]]:
    server = [sys.executable, "-c", SERVER]
    record = [COMMAND, "record", "--name", "w"]
    for calls in (20, 200, 2000):
        through = min(round_trip([*record, "--", *server], calls, folder) for _ in range(ROUNDS))
        direct = min(round_trip(server, calls, folder) for _ in range(ROUNDS))
        case = f"live, {calls:,} calls: ms for the median call"
        yield case, f"{through:.3f}", "the server alone", f"{direct:.3f}", f"{through / direct:.2f}"
        (folder / "s.jsonl").write_text(transcript(calls))
        runs = {"ours": [*record, "--from", "s.jsonl", "--program", "tracker"], "peer": [COMMAND, "usage", "s.jsonl"]}
        mine, other = best_of(ROUNDS, {side: partial(cost_of, argv, folder) for side, argv in runs.items()}).values()
        case = f"`--from`, {calls:,} calls: CPU s"
        yield case, f"{mine.cpu:.2f}", "`usage`", f"{other.cpu:.2f}", f"{mine.cpu / other.cpu:.2f}"


if __name__ == "__main__":
    print_table(("Case", "CPU s", "Peer", "Peer's CPU s", "Ratio"), rows())
    with tempfile.TemporaryDirectory() as temporary:
        print_table(("Case", "`record`", "Peer", "Peer's figure", "Ratio"), record_rows(Path(temporary)))
