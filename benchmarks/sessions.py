"""Time `money`, `usage` and `budget` against ccusage, and compare the tokens that they count.

With no arguments it reads generated transcripts. Given clones of repositories whose branch `entire/checkpoints/v1`
holds their agents' sessions (entireio/git-sync, entire-graph, auth-go and skills; MIT), it reads those first. It then
also prints their causes, and how often `--against` sees a change between two random halves of them.

It installs ccusage with npm into a temporary folder. POSIX only.
"""

import compileall
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from timing import COMMAND, best_of, cost_of, print_table

from pytest_output_economy.sessions import Options
from pytest_output_economy.sessions.billing import Pricer
from pytest_output_economy.sessions.comparison import compare
from pytest_output_economy.sessions.history import History, read_history
from pytest_output_economy.sessions.money import account
from pytest_output_economy.sessions.rules import Rates

PEER = "ccusage@20.0.24"
ROUNDS = 5
HALVINGS = 1_000
BRANCH = "entire/checkpoints/v1"
AGENTS = {"claude": "Claude Code", "codex": "Codex"}
MODELS = ("claude-opus-4-6", "claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001")
# The host, the megabytes, the calls in a session, and the mean bytes of a tool's result.
CASES = (
    ("claude", 100, 150, 2_500),
    ("claude", 100, 150, 200),
    ("claude", 100, 150, 15_000),
    ("codex", 100, 150, 2_500),
)
FOLDERS = {"claude": "projects/shop", "codex": "sessions"}
SOURCE = Path(json.__file__).with_name("decoder.py").read_text(encoding="utf-8") * 20


def excerpt(rng, mean):
    start = rng.randrange(10_000)
    return SOURCE[start : start + int(rng.expovariate(1 / mean))]


def command(rng):
    return "git commit -am 'Fix the parser'" if rng.random() < 0.02 else f"pytest tests/test_{rng.randrange(99)}.py -q"


def claude_rows(rng, session, stamps, result_bytes):
    model, context = rng.choice(MODELS), 15_000

    def row(kind, stamp, **fields):
        shared = {"parentUuid": f"{rng.getrandbits(128):x}", "isSidechain": False, "userType": "external"}
        shared |= {"cwd": "/srv/shop", "sessionId": session, "version": "2.1.39", "gitBranch": "main", "type": kind}
        return {**shared, **fields, "uuid": f"{rng.getrandbits(128):x}", "timestamp": stamp}

    for stamp in stamps:
        number, written, output = f"{rng.getrandbits(96):x}", rng.randrange(200, 3_000), rng.randrange(20, 900)
        tool = {"type": "tool_use", "id": f"toolu_{number}", "name": "Bash", "input": {"command": command(rng)}}
        for block, so_far in (({"type": "text", "text": excerpt(rng, 200)}, 2), (tool, output)):
            usage = {"input_tokens": 3, "cache_creation_input_tokens": written, "cache_read_input_tokens": context}
            usage["cache_creation"] = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": written}
            usage |= {"output_tokens": so_far, "service_tier": "standard"}
            message = {"model": model, "id": f"msg_{number}", "role": "assistant", "content": [block], "usage": usage}
            yield row("assistant", stamp, message=message, requestId=f"req_{number}")
        yield row("progress", stamp, data={"type": "hook_progress", "hookEvent": "PreToolUse"})
        text = excerpt(rng, result_bytes)
        result = {"tool_use_id": tool["id"], "type": "tool_result", "content": text}
        yield row("user", stamp, message={"role": "user", "content": [result]}, toolUseResult={"stdout": text})
        context += written


def codex_rows(rng, session, stamps, result_bytes):
    def row(kind, stamp, **payload):
        return {"timestamp": stamp, "type": kind, "payload": payload}

    yield row("session_meta", stamps[0], id=session, cwd="/srv/shop", cli_version="0.66.0")
    total, context = {}, 15_000
    for stamp in stamps:
        call, fresh, output = f"call_{rng.getrandbits(96):x}", rng.randrange(200, 3_000), rng.randrange(20, 900)
        last = {"input_tokens": context + fresh, "cached_input_tokens": context, "output_tokens": output}
        last |= {"reasoning_output_tokens": output // 2, "total_tokens": context + fresh + output}
        total = {key: total.get(key, 0) + value for key, value in last.items()}
        info = {"total_token_usage": total, "last_token_usage": last}
        arguments, text = json.dumps({"command": command(rng)}), f"Exit code: 0\n{excerpt(rng, result_bytes)}"
        yield row("turn_context", stamp, cwd="/srv/shop", model="gpt-5.1-codex-max")
        yield row("response_item", stamp, type="reasoning", encrypted_content=rng.randbytes(600).hex())
        yield row("response_item", stamp, type="function_call", name="shell_command", arguments=arguments, call_id=call)
        yield row("event_msg", stamp, type="token_count", info=info)
        yield row("response_item", stamp, type="function_call_output", call_id=call, output=text)
        yield row("event_msg", stamp, type="token_count", info=info)
        context += fresh


def generate(host, megabytes, calls, result_bytes, folder):
    rng = random.Random(0)
    size = 0
    while size < megabytes * 1e6:
        session = str(uuid.UUID(int=rng.getrandbits(128)))
        start = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(30 * 24 * 60))
        moments = (start + timedelta(seconds=15 * turn) for turn in range(rng.randrange(2, 2 * calls)))
        stamps = [f"{moment:%Y-%m-%dT%H:%M:%S}.000Z" for moment in moments]
        rows = (claude_rows if host == "claude" else codex_rows)(rng, session, stamps, result_bytes)
        lines = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        size += (folder / f"{session}.jsonl").write_bytes(lines.encode())


def git_output(clone, *arguments):
    return subprocess.check_output(["git", "-C", clone, *arguments])


def extract(clones, host, folder):
    """Each checkpoint holds a copy of its session so far, so the largest copy is the whole."""
    largest = {}
    for clone in clones:
        branch = git_output(clone, "for-each-ref", "--count=1", "--format=%(objectname)", f"**/{BRANCH}").decode()
        if not branch:
            sys.exit(f"{clone} has no branch {BRANCH}.")
        for entry in git_output(clone, "ls-tree", "-r", "--long", branch.strip()).decode().splitlines():
            _, _, blob, size, path = entry.split(maxsplit=4)
            if not path.endswith("/full.jsonl") or not size.isdigit():  # A partial clone lacks some files.
                continue
            beside = path.replace("full.jsonl", "metadata.json")
            metadata = json.loads(git_output(clone, "show", f"{branch.strip()}:{beside}"))
            session, copy = metadata["session_id"], (int(size), clone, blob)
            if metadata.get("agent") == AGENTS[host]:
                largest[session] = max(copy, largest.get(session, copy))
    for number, (_, clone, blob) in enumerate(largest.values()):
        (folder / f"{number}.jsonl").write_bytes(git_output(clone, "cat-file", "blob", blob))


def install_peer(folder):
    subprocess.run(["npm", "install", "--silent", "--no-audit", "--prefix", folder, PEER], check=True)
    binary = next(folder.glob("node_modules/@ccusage/*/bin/ccusage"))
    binary.chmod(0o755)
    return binary


def measure(peer, home, label, host, fill):
    folder = home / FOLDERS[host]
    folder.mkdir(parents=True)
    fill(folder)
    os.sync()
    homes = [f"{variable}={home}" for variable in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")]
    commands = {"peer": ["env", "-i", *homes, peer, host, "daily", "--json", "--offline"]}
    for name in ("money", "usage", "budget"):
        commands[name] = ["env", f"XDG_CACHE_HOME={home}", COMMAND, name, "--json", folder]
    commands["first run"] = ["env", f"XDG_CACHE_HOME={os.devnull}", COMMAND, "money", "--json", folder]

    tokens = json.loads(subprocess.check_output(commands["money"], cwd=home))["totals"]["total"]
    peer_tokens = json.loads(subprocess.check_output(commands["peer"], cwd=home))["totals"]["totalTokens"]
    agreement = "equal" if tokens == peer_tokens else f"{tokens:,} against {peer_tokens:,}"
    theirs, *ours = best_of(ROUNDS, {name: partial(cost_of, argv, home) for name, argv in commands.items()}).values()
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    return (
        *(f"{label}, {megabytes:.0f} MB", agreement, f"{theirs.cpu:.2f} s ({theirs.wall:.2f} s)"),
        *(f"{each.cpu / theirs.cpu:.2f} ({each.wall / theirs.wall:.2f})" for each in ours),
        *(f"{max(each.megabytes for each in ours):.0f} MB", f"{theirs.megabytes:.0f} MB"),
    )


def timings(peer, clones, scratch):
    for host in AGENTS if clones else ():
        yield measure(peer, scratch / host, f"{AGENTS[host]}, public", host, partial(extract, clones, host))
    for host, megabytes, calls, result_bytes in CASES:
        label = f"{AGENTS[host]}, generated, results of {result_bytes:,} B"
        with tempfile.TemporaryDirectory() as home:
            yield measure(peer, Path(home), label, host, partial(generate, host, megabytes, calls, result_bytes))


def print_causes(folder):
    argv = ["env", f"XDG_CACHE_HOME={os.devnull}", COMMAND, "usage", "--json", folder]
    report = json.loads(subprocess.check_output(argv, cwd=folder))
    total = report["totals"]["cost_usd"]
    costs = {name: cause["cost_usd"] for name, cause in report["causes"].items()}
    costs["cache rebuilds, across those"] = report["cache_rebuilds"]["cost_usd"]
    print_table(("Cause", f"Share of ${total:,.2f}"), [(name, f"{cost / total:.1%}") for name, cost in costs.items()])


def print_false_alarms(folder):
    history, pricer, rng = read_history([folder], Options()), Pricer(), random.Random(0)
    sessions, alarms = list(history.groups), 0
    for _ in range(HALVINGS):
        rng.shuffle(sessions)
        halves = [account(History(history.scope, sessions[start::2]), Rates(), pricer) for start in (0, 1)]
        low, high = compare(*halves).cost_interval
        alarms += not low <= 0 <= high
    print(f"--against saw a change in cost between {alarms} of {HALVINGS:,} pairs of random halves.")


def main():
    clones = sys.argv[1:]
    if not shutil.which("npm"):
        print("Skipped: installing ccusage needs npm.")
        return
    # pip compiles what it installs; an editable install, or one by uv, may not have been.
    for package in ("pytest_output_economy", "click", "msgspec", "genai_prices", "pydantic", "httpx2"):
        if spec := find_spec(package):
            compileall.compile_dir(Path(spec.origin).parent, quiet=1)
    print("Each time is CPU time, with wall time in brackets. Ours are ratios to ccusage's.\n")
    columns = ("Transcripts", "Tokens", "ccusage", "`money`", "`usage`", "`budget`", "`money`, first run")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print_table((*columns, "Our memory", "ccusage's"), timings(install_peer(scratch), clones, scratch))
        if not clones:
            print("Skipped: the public history. Name clones that hold it.")
            return
        print_causes(scratch / "claude" / FOLDERS["claude"])
        print_false_alarms(scratch / "claude" / FOLDERS["claude"])


if __name__ == "__main__":
    main()
