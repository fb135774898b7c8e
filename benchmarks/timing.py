"""How every benchmark times a command and prints a table. POSIX only."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("output-economy"))


@dataclass(frozen=True)
class Cost:
    """Seconds of CPU (children included) and of wall time, and the peak memory of the largest process in MB."""

    cpu: float
    wall: float
    megabytes: float


def cost_of(
    argv: Sequence[object], cwd: Path, env: Mapping[str, str] | None = None, stdin: bytes = b"", code: int = 0
) -> Cost:
    """Run a command once, and stop the benchmark unless it exits with `code`. `env` adds to the environment."""
    # Users run from cached bytecode.
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(env or {})}
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin)
        given.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, argv)), cwd=cwd, env=env, stdin=given, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != code:
            output.seek(0)
            sys.exit(f"{argv} exited {process.returncode}:\n{output.read()[-3000:].decode(errors='replace')}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def in_turns(rounds: int, contenders: Mapping[str, Callable[[], Cost]]) -> dict[str, list[Cost]]:
    """Run the contenders in turn, `rounds` times, so that a slow spell of the machine falls on all of them."""
    costs: dict[str, list[Cost]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            costs[name].append(run())
    return costs


def best_of(rounds: int, contenders: Mapping[str, Callable[[], Cost]]) -> dict[str, Cost]:
    """Return the lowest of each figure: noise only ever adds."""
    costs = in_turns(rounds, contenders)
    return {
        name: Cost(min(c.cpu for c in runs), min(c.wall for c in runs), min(c.megabytes for c in runs))
        for name, runs in costs.items()
    }


def git(folder: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
