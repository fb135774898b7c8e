"""What capturing costs, against doing the same by hand: subprocess.run, the SDK's own client, and Python tests."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import COMMAND, Cost, best_of, cost_of, git, print_table

SERVER = str(Path(__file__).parent.parent / "tests/capture/wire_server.py")
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "output_economy", "-p", "no:cacheprovider"]
ALONE = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

RUN = """
from pytest_output_economy.capture.command import run
for _ in range({times}):
    run(["cat", "output.txt"])
"""
SUBPROCESS = """
import subprocess
for _ in range({times}):
    subprocess.run(["cat", "output.txt"], capture_output=True, text=True, timeout=60)
"""
CONNECT = """
import sys
from pytest_output_economy.capture.mcp import connect
with connect([sys.executable, {server!r}]) as server:
    server.tools()
    for _ in range({times}):
        server.call("echo", query="x" * {size})
"""
SDK = """
import asyncio, sys
from mcp import Client, StdioServerParameters
async def main():
    async with Client(StdioServerParameters(command=sys.executable, args=[{server!r}]), mode="legacy") as client:
        await client.list_tools()
        for _ in range({times}):
            await client.call_tool("echo", dict(query="x" * {size}))
asyncio.run(main())
"""
TESTS = """
import pytest
from pathlib import Path
@pytest.mark.parametrize("number", range({times}))
def test_output(output_economy, number):
    output_economy.check(f"s{{number}}", Path("output.txt").read_text(), keep=dict(first="^x"))
"""
MCP_ENTRY = """
[[mcp]]
name = "notes"
command = {command}
calls = [{calls}]
"""
MCP_CALL = '{{ name = "echo{number}", tool = "echo", arguments = {{ query = "{query}" }} }},'
ENTRY = '[[surface]]\nname = "s{number}"\nfile = "output.txt"\nkeep = {{ first = "^x" }}\n'


def compare(job: str, peer: str, folder: Path, ours: list[str], theirs: list[str]) -> list[str]:
    costs = best_of(3, {"ours": lambda: cost_of(ours, folder, ALONE), "peer": lambda: cost_of(theirs, folder, ALONE)})
    return row(job, peer, costs["ours"], costs["peer"])


def row(job: str, peer: str, ours: Cost, theirs: Cost) -> list[str]:
    return [job, f"{ours.wall:.2f} s", peer, f"{ours.wall / theirs.wall:.2f}x", f"{ours.cpu / theirs.cpu:.2f}x"]


def python(code: str, **values: object) -> list[str]:
    return [sys.executable, "-c", code.format(**values)]


def init(folder: Path, *argv: str) -> tuple[Cost, Cost]:
    project = Path(tempfile.mkdtemp(dir=folder))
    git(project, "init", "--initial-branch=main")
    return cost_of([COMMAND, "init", *argv], project), cost_of([*PYTEST[:4], "--output-economy"], project)


def mcp_check(folder: Path, times: int, size: int) -> list[str]:
    """Time a whole `pytest --output-economy` on one `[[mcp]]` entry, and a script that only asks the same of the SDK.

    The server's own time, which it takes to answer from a file, comes off both.
    """
    project = Path(tempfile.mkdtemp(dir=folder))
    server, query = [sys.executable, SERVER], "x" * size
    calls = "".join(MCP_CALL.format(number=number, query=query) for number in range(times))
    (project / "notes.economy.toml").write_text(MCP_ENTRY.format(command=json.dumps(server), calls=calls))
    git(project, "init", "--initial-branch=main")
    cost_of([*PYTEST, "--output-economy-update"], project, ALONE)
    git(project, "add", ".")
    git(project, "commit", "--message=Adopt the gate")
    asked = [("initialize", {"capabilities": {}}), ("tools/list", {})]
    asked += [("tools/call", {"name": "echo", "arguments": {"query": query}})] * times
    lines = "".join(json.dumps({"id": 1, "method": method, "params": params}) + "\n" for method, params in asked)
    contenders = {
        "server": lambda: cost_of(server, project, stdin=lines.encode()),
        "ours": lambda: cost_of([*PYTEST, "--output-economy"], project, ALONE),
        "peer": lambda: cost_of(python(SDK, server=SERVER, times=times, size=size), project),
    }
    costs = best_of(5, contenders)
    own = costs.pop("server")
    ours, peer = (Cost(cost.cpu - own.cpu, cost.wall - own.wall, cost.megabytes) for cost in costs.values())
    return row(f"[[mcp]]: a whole check with {times} calls, above the server's time", "the SDK's client", ours, peer)


def rows(folder: Path) -> Iterator[list[str]]:
    output = folder / "output.txt"
    for times, size in ((500, 2_000), (5, 20_000_000)):
        output.write_text("x" * size)
        job = f"run: {times} commands of {size:,} bytes"
        yield compare(job, "subprocess.run", folder, python(RUN, times=times), python(SUBPROCESS, times=times))
    for times, size in ((5, 2_000), (1_000, 2_000), (5, 5_000_000)):
        values = {"server": SERVER, "times": times, "size": size}
        job = f"mcp: connect, and {times:,} calls of {size:,} bytes"
        yield compare(job, "the SDK's client", folder, python(CONNECT, **values), python(SDK, **values))
    for times in (3, 50):
        yield mcp_check(folder, times, 2_000)
    output.write_text("x" * 2_000)
    for times in (20, 2_000):
        (folder / "all.economy.toml").write_text("".join(ENTRY.format(number=number) for number in range(times)))
        (folder / "test_all.py").write_text(TESTS.format(times=times))
        job = f"[[surface]]: {times:,} entries"
        yield compare(job, "the same in Python", folder, [*PYTEST, "all.economy.toml"], [*PYTEST, "test_all.py"])
    yield row("init", "one run of its gate", *init(folder, "git", "--help"))
    yield row("init --mcp", "one run of its gate", *init(folder, "--mcp", sys.executable, SERVER))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Job", "Time", "Peer", "Time against the peer", "CPU against the peer"], rows(Path(scratch)))
