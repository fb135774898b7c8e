"""The gate against three snapshot plugins: CPU time above plain pytest on the same tests.

Name workloads on the command line to run only those.
"""

import json
import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from timing import COMMAND, Cost, best_of, cost_of, git, in_turns, print_table

WORDS = ["open", "closed", "build", "cache", "deploy", "error", "review", "branch", "merge", "token", "résumé", "検索"]
ALONE = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "CI": ""}
TESTS = """
import json
from pathlib import Path

import pytest
{imports}
VALUES = json.loads(Path(__file__).with_name("values.json").read_bytes())

@pytest.mark.parametrize("number", range(len(VALUES)))
def test_output(number, {fixture}):
    value = VALUES[number]
    {statement}
"""


@dataclass(frozen=True)
class Tool:
    plugins: tuple[str, ...]
    fixture: str
    statement: str
    check: tuple[str, ...] = ()
    update: tuple[str, ...] = ()
    imports: str = ""
    stored: str = "nothing"


TOOLS = {
    "plain": Tool((), "", "assert value"),
    "ours": Tool(
        ("output_economy",),
        "output_economy",
        'output_economy.check(f"surface.{number}", value)',
        ("--output-economy",),
        ("--output-economy-update",),
        stored="baselines",
    ),
    "syrupy": Tool(
        ("syrupy",), "snapshot", "assert value == snapshot", (), ("--snapshot-update",), stored="__snapshots__"
    ),
    "inline-snapshot": Tool(
        ("inline_snapshot",),
        "",
        "assert value == STORED[number]",
        update=("--inline-snapshot=create",),
        imports="from inline_snapshot import snapshot\nSTORED = snapshot()",
    ),
    "pytest-regressions": Tool(
        ("regressions", "pytest-datadir"),
        "data_regression, file_regression",
        "file_regression.check(value, encoding='utf-8') if isinstance(value, str) else data_regression.check(value)",
        update=("--regen-all",),
    ),
}


def sentence(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def json_value(rng: random.Random, size: int) -> object:
    def row() -> dict[str, object]:
        fields = {
            "id": f"ISS-{rng.randrange(10**7)}",
            "title": sentence(rng, 5),
            "score": round(rng.random(), 3),
            "labels": rng.sample(WORDS, rng.randrange(4)),
            "owner": {"name": rng.choice(WORDS), "active": rng.random() < 0.5} if rng.random() < 0.8 else None,
        }
        return fields | ({"due": rng.randrange(10**9)} if rng.random() < 0.3 else {})

    return {"items": [row() for _ in range(size // 142)], "nextCursor": "abc", "hint": sentence(rng, 4)}


def text_value(rng: random.Random, size: int) -> object:
    return "".join(f'@e{number} [row] "{sentence(rng, 6)}"\n' for number in range(size // 53)) + "hint: scroll\n"


@dataclass(frozen=True)
class Workload:
    title: str
    make: Callable[[random.Random, int], object]
    count: int
    size: int
    options: tuple[str, ...] = ()
    updating: bool = False
    tools: tuple[str, ...] = ("plain", "ours", "syrupy")
    rounds: int = 7


WORKLOADS = {
    "json": Workload("2,000 tests, 2 KB of JSON each", json_value, 2000, 2000),
    "text": Workload("2,000 tests, 2 KB of text each", text_value, 2000, 2000, rounds=15),
    "large": Workload("one 5 MB JSON output", json_value, 1, 5_000_000),
    "json-n2": Workload("2,000 JSON, `-n 2`", json_value, 2000, 2000, ("-pxdist", "-n2"), rounds=3),
    "text-n2": Workload("2,000 text, `-n 2`", text_value, 2000, 2000, ("-pxdist", "-n2"), rounds=3),
    "large-n2": Workload("5 MB, `-n 2`", json_value, 1, 5_000_000, ("-pxdist", "-n2"), rounds=3),
    "json-update": Workload("2,000 JSON, update", json_value, 2000, 2000, updating=True, rounds=3),
    "text-update": Workload("2,000 text, update", text_value, 2000, 2000, updating=True, rounds=3),
    "large-update": Workload("5 MB, update", json_value, 1, 5_000_000, updating=True, rounds=3),
    "many": Workload("20,000 tests, 2 KB of JSON each", json_value, 20_000, 2000, tools=("plain", "ours"), rounds=3),
    "json-few": Workload("200 tests, 2 KB of JSON each", json_value, 200, 2000, rounds=21),
    "text-few": Workload("200 tests, 2 KB of text each", text_value, 200, 2000, rounds=21),
    # The other two take minutes to record 2,000 values, so they meet on fewer.
    "json-peers": Workload("200 JSON", json_value, 200, 2000, tools=tuple(TOOLS), rounds=3),
    "text-peers": Workload("200 text", text_value, 200, 2000, tools=tuple(TOOLS), rounds=3),
}


def pytest_cost(folder: Path, plugins: tuple[str, ...], *options: str, code: int = 0) -> Cost:
    argv = [sys.executable, "-m", "pytest", "-q", *(f"-p{name}" for name in plugins), *options]
    return cost_of(argv, folder, ALONE, code=code)


def prepare(folder: Path, tool: Tool, workload: Workload, values: str) -> Callable[[], Cost]:
    folder.mkdir()
    (folder / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    (folder / "values.json").write_text(values)
    (folder / "test_it.py").write_text(TESTS.format(**vars(tool)))
    git(folder, "init", "--initial-branch=main")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    if workload.updating:

        def update() -> Cost:
            shutil.rmtree(folder / tool.stored, ignore_errors=True)
            return pytest_cost(folder, tool.plugins, *tool.update)

        return update
    # inline-snapshot fails the run in which it creates a snapshot.
    pytest_cost(folder, tool.plugins, *tool.update, code=int("inline_snapshot" in tool.plugins))
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "Record")
    return partial(pytest_cost, folder, tool.plugins, *tool.check, *workload.options)


def rows(names: list[str]) -> Iterator[list[str]]:
    for name in names:
        workload, rng = WORKLOADS[name], random.Random(name)
        values = json.dumps([workload.make(rng, workload.size) for _ in range(workload.count)])
        with tempfile.TemporaryDirectory() as scratch:
            runs = {tool: prepare(Path(scratch, tool), TOOLS[tool], workload, values) for tool in workload.tools}
            costs = in_turns(workload.rounds, runs)
        # A difference of two minima magnifies one lucky run, so each round is compared within itself.
        plain = costs.pop("plain")
        above = {tool: median(a.cpu - b.cpu for a, b in zip(own, plain, strict=True)) for tool, own in costs.items()}
        times = [f"{above[tool] * 1000:,.0f}" if tool in above else "" for tool in list(TOOLS)[1:]]
        ratio = f"{above['ours'] / above['syrupy']:.2f}" if "syrupy" in above else ""
        memory = f"{costs['ours'][0].megabytes - plain[0].megabytes:.0f}"
        yield [workload.title, f"{median(each.cpu for each in plain) * 1000:,.0f}", *times, ratio, memory]


def idle_rows() -> Iterator[list[str]]:
    """A run is too noisy to show a millisecond, so this times what an idle plugin adds: its import and its hooks."""
    script = (
        "import sys, time, importlib, pytest, _pytest.config\n"
        "config = _pytest.config.get_config()\n"
        "start = time.perf_counter()\n"
        "config.pluginmanager.register(importlib.import_module(sys.argv[1]))\n"
        "open('took', 'a').write(f'{time.perf_counter() - start}\\n')"
    )
    for module in ("pytest_output_economy.plugin", "syrupy", "inline_snapshot.pytest_plugin"):
        with tempfile.TemporaryDirectory() as scratch:
            for _ in range(9):
                cost_of([sys.executable, "-c", script, module], Path(scratch))
            yield [module, f"{min(map(float, Path(scratch, 'took').read_text().split())) * 1000:.1f}"]


def start_rows() -> Iterator[list[str]]:
    runs = {"python -c pass": [sys.executable, "-c", "pass"], "output-economy --help": [COMMAND, "--help"]}
    costs = best_of(9, {title: partial(cost_of, argv, Path.cwd()) for title, argv in runs.items()})
    for title, cost in costs.items():
        yield [f"`{title}`", f"{cost.wall * 1000:.0f}", f"{cost.wall / costs['python -c pass'].wall:.1f}"]


if __name__ == "__main__":
    columns = ["Work", "plain pytest, ms", *(f"{tool}, +ms" for tool in list(TOOLS)[1:]), "ours / syrupy", "ours, +MB"]
    print_table(columns, rows(sys.argv[1:] or list(WORKLOADS)))
    print_table(["Idle plugin", "import and registration, ms"], idle_rows())
    print_table(["Start-up", "wall, ms", "/ bare Python"], start_rows())
