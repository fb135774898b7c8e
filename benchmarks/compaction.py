"""`output-economy run` beside its peers, on real projects with faults planted at random. Then its CPU time.

The cases are in compaction.toml, and the projects are downloaded once. A case whose tool is missing is skipped.
"""

import argparse
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
from collections import defaultdict
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from timing import COMMAND, best_of, cost_of, git, print_table

from pytest_output_economy.files import state_folder

ROOT = Path(__file__).resolve().parent.parent
PLAN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
DOWNLOADS = state_folder(ROOT) / "benchmarks"
SUITES = ROOT / "tests/levers/compaction/suites"
PATH = os.pathsep.join([str(Path(COMMAND).parent), str(DOWNLOADS / "node_modules/.bin"), os.environ["PATH"]])
WAYS = ("raw", "output-economy run", "rtk", "--receptor=llm", "--receptor=ci")
FACTS_OF_A_PATTERN = 10
MOST_TRIES = 10
MOST_SECONDS = 60
# Colour, and rtk's advice on its own setup.
NOT_COUNTED = re.compile(r"\x1b\[[0-9;]*m|\[rtk\] /!\\ .*\n")
FRAME_OF_A_LIBRARY = re.compile(r"\S*/(?:node_modules|lib/python3)\S*")
INSTALLED = re.compile(r"(?:\.\./|/)[\w./-]*/(?=lib/python3|node_modules/|bin/pyt|src/(?:testing|runtime|time)/)")


class Score(NamedTuple):
    size: int
    kept: int
    facts: int


def download(project: str) -> Path | None:
    """Return the folder of a project's source, or None if it cannot be had."""
    if "@" in project:
        folder = DOWNLOADS / "node_modules" / project.partition("@")[0]
        if not folder.exists() and shutil.which("npm"):
            subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", DOWNLOADS, *PLAN["npm"]])
    else:
        name, version = project.split("==")
        folder, archive = DOWNLOADS / f"{name}-{version}", DOWNLOADS / f"{name}-{version}.tar.gz"
        if not archive.exists():
            options = ["--quiet", "--no-deps", "--no-binary", name, "--dest", DOWNLOADS]
            subprocess.run([sys.executable, "-m", "pip", "download", *options, project])
        if archive.exists() and not folder.exists():
            with tarfile.open(archive) as files:
                files.extractall(DOWNLOADS, filter="data")
    return folder if folder.exists() else None


def environment(home: Path) -> dict[str, str]:
    """Leave out the user's settings and history, and the plugins that pytest would find."""
    return {
        "PATH": PATH,
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "CPATH": sysconfig.get_path("include"),
        "PYTHONPATH": os.pathsep.join(["src", "."]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "RTK_TELEMETRY_DISABLED": "1",
    }


def run(command: list[str], folder: Path, env: dict[str, str]) -> tuple[int, str]:
    """Return the exit code and the output, in which the folder is called /project."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **pipes) as process:
        try:
            output, _ = process.communicate(timeout=MOST_SECONDS)
        finally:
            with suppress(ProcessLookupError):  # A fault may have hung one of the command's workers.
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output.decode(errors="replace").replace(str(folder), "/project")


def plant_fault(files: list[Path], chance: random.Random) -> None:
    file = chance.choice(files)
    text = file.read_text(encoding="utf-8")
    choices = []
    for pattern, replacement in PLAN["faults"]:
        choices += [(match, replacement) for match in re.finditer(pattern, text)]
    if choices:
        match, replacement = chance.choice(choices)
        file.write_text(text[: match.start()] + match.expand(replacement) + text[match.end() :], encoding="utf-8")


def break_project(case: dict, original: Path, home: Path, chance: random.Random) -> tuple[Path, str] | None:
    """Return a copy with faults, and the output there. Try again where the faults hang it or break nothing."""
    for number in range(MOST_TRIES):
        folder = shutil.copytree(original, home / f"project{number}")
        if case["command"].startswith("git "):
            for arguments in ("init", "add .", "commit -m Start"):
                git(folder, *arguments.split())
        for _ in range(case.get("faults", 0)):
            plant_fault(sorted(folder.glob(case["source"])), chance)
        with suppress(subprocess.TimeoutExpired):
            code, output = run(case["command"].split(), folder, environment(home))
            if code or case["group"] == "read":
                return folder, output
    return None


def ways_to_run(command: list[str], home: Path) -> dict[str, list[str]]:
    # Without -I, we would import the click that a case has broken.
    ways = {"output-economy run": [sys.executable, "-I", COMMAND, "run", "--", *command]}
    if shutil.which("rtk", path=PATH):
        # This is what rtk's hook does. It leaves alone a command that it does not know.
        _, rewritten = run(["rtk", "rewrite", shlex.join(command)], home, environment(home))
        ways["rtk"] = shlex.split(NOT_COUNTED.sub("", rewritten)) or command
    if command[0] == "pytest" and find_spec("pytest_receptor"):
        plain = [word for word in command if word not in ("-v", "-q", "--tb=short")]
        for mode in ("--receptor=llm", "--receptor=ci"):
            ways[mode] = [*plain, "-p", "receptor", mode]
    return ways


def outputs_of(case: dict, seed: int) -> dict[str, str]:
    """Return what each way prints, or nothing if the case cannot be run."""
    command = case["command"].split()
    original = download(case["project"])
    if not original or not shutil.which(command[0], path=PATH):
        return {}
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary).resolve()
        (home / "node_modules").symlink_to(DOWNLOADS / "node_modules")
        broken = break_project(case, original, home, random.Random(f"{seed} {case['project']} {command}"))
        if not broken:
            return {}
        folder, raw = broken
        outputs = {"raw": raw}
        for way, words in ways_to_run(command, home).items():
            _, outputs[way] = run(words, folder, environment(home))
    return {way: NOT_COUNTED.sub("", output) for way, output in outputs.items()}


def facts_in(raw: str, case: dict) -> set[str]:
    """Of a failing run, take the first few facts of each kind. Of what was asked for, take them all."""
    most = None
    if case["group"] != "read":
        most = FACTS_OF_A_PATTERN
        raw = FRAME_OF_A_LIBRARY.sub("(a library)", raw)
    facts: set[str] = set()
    for pattern in PLAN["facts"][case.get("facts", case["command"].split()[0])]:
        matches = dict.fromkeys(match.groups("") for match in re.finditer(pattern, raw, re.MULTILINE))
        if pattern.startswith("(?#test)") and len(matches) > FACTS_OF_A_PATTERN:
            continue
        for groups in list(matches)[:most]:
            facts.update(" ".join(group.split()) for group in groups)
    return facts - {""}


def lost_from(output: str, facts: set[str]) -> list[str]:
    """Spacing is free, and a place counts in any of the forms that tools give it."""
    text = " ".join(output.split())
    lost = []
    for fact in sorted(facts):
        pattern = re.escape(fact)
        if place := re.fullmatch(r'([\w.-]+\.\w+)(?::|\(|", line )(\d+)', fact):
            pattern = rf'{re.escape(place[1])}(?::|\(|", line |.*? L){place[2]}\b'
        elif fact.isdecimal():
            pattern = rf"\b{fact}\b"
        if not re.search(pattern, text):
            lost.append(fact)
    return lost


def cell(scores: list[Score]) -> str:
    if not scores:
        return "unavailable"
    size, kept, facts = map(sum, zip(*scores, strict=True))
    return f"{size:,} ({kept}/{facts})"


def compare(seed: int, saved: Path | None) -> None:
    """Print the bytes, and the facts kept, for each case and then for each group."""
    groups: dict[str, dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))

    def row(number: int, case: dict) -> list[str]:
        outputs = outputs_of(case, seed)
        facts = facts_in(outputs.get("raw", ""), case)
        scores: dict[str, list[Score]] = defaultdict(list)
        for way, output in outputs.items():
            lost = lost_from(output, facts)
            scores[way] = [Score(len(output.encode()), len(facts) - len(lost), len(facts))]
            groups[case["group"]][way] += scores[way]
            if saved:
                (saved / f"{number} {way}.txt").write_text("\nLost: ".join([output, *lost]), encoding="utf-8")
        return [case["project"], case["command"][:24], *(cell(scores[way]) for way in WAYS)]

    print_table(("Project", "Command", *WAYS), (row(*numbered) for numbered in enumerate(PLAN["cases"])))
    totals = [(group, len(ways["raw"]), *(cell(ways[way]) for way in WAYS)) for group, ways in groups.items()]
    print_table(("Group", "Runs", *WAYS), totals)


def time_large_logs() -> None:
    mixed = (SUITES / "pytest-mixed.log").read_text(encoding="utf-8")
    logs = {
        "one line": "done\n",
        "20 MB of a build": "".join(f"[{n}/400000] Building CXX object src/unit_{n}.o\n" for n in range(400_000)),
        "200,000 passing tests and 6 failures": "t.py::test_it[1] PASSED    [ 50%]\n" * 200_000 + mixed,
    }
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        for name, text in logs.items():
            Path(temporary, "log").write_text(text, encoding="utf-8")
            timed = partial(cost_of, cwd=Path(temporary), env=environment(Path(temporary)))
            contenders = {"ours": partial(timed, [COMMAND, "run", "cat", "log"])}
            if shutil.which("rtk", path=PATH):
                contenders["rtk"] = partial(timed, ["rtk", "err", "cat", "log"])
            ours, *peer = best_of(3, contenders).values()
            ratio = f"{ours.cpu / peer[0].cpu:.1f}x" if peer else "unavailable"
            rows.append((name, f"{ours.cpu:.2f}", ratio))
    print_table(("Output", "CPU seconds", "Against `rtk err`"), rows)


def record_suites() -> None:
    """Renew the logs that the tests read. To add a suite to them, create an empty log for it."""
    for log in SUITES.glob("*.log"):
        suite = tomllib.loads(log.with_suffix(".toml").read_text(encoding="utf-8"))
        if not shutil.which(suite["command"][0], path=PATH):
            print(f"Skipped {log.stem}: {suite['command'][0]} is not installed.")
            continue
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary).resolve()
            for name, text in suite["files"].items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
            _, output = run(suite["command"], folder, {**os.environ, "PATH": PATH, "CI": "", "RUST_BACKTRACE": "0"})
        log.write_bytes(INSTALLED.sub("/usr/", output).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="another seed plants other faults")
    parser.add_argument("--save", type=Path, help="a folder for each output, with the facts that it lost")
    parser.add_argument("--record", action="store_true", help="only renew the logs that the tests read")
    options = parser.parse_args()
    if options.record:
        record_suites()
    else:
        compare(options.seed, options.save)
        time_large_logs()
