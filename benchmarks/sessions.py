"""Time `output-economy money` against ccusage on generated transcripts, and check that their totals agree.

Given a folder of Claude Code transcripts, it first times copies of those, each under new ids.
It installs ccusage with npm into a temporary folder. POSIX only.
"""

import compileall
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from timing import COMMAND, best_of, cost_of, print_table

PEER = "ccusage@20.0.24"
ROUNDS = 9
MODELS = ("claude-opus-4-6", "claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001")
# The host, the megabytes, the calls in a session, and the mean bytes of a tool's result.
CASES = (
    ("claude", 500, 150, 2_500),
    ("claude", 500, 150, 200),
    ("claude", 500, 150, 15_000),
    ("claude", 500, 15, 2_500),
    ("claude", 50, 150, 2_500),
    ("codex", 500, 150, 2_500),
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


def multiply(originals, megabytes, folder):
    transcripts = [path.read_bytes() for path in sorted(originals.rglob("*.jsonl"))]
    if not any(transcripts):
        sys.exit(f"{originals} holds no transcripts.")
    size = 0
    for copy in count():
        for number, transcript in enumerate(transcripts):
            renamed = re.sub(rb'"msg_|"req_|"sessionId": ?"', rb"\g<0>%d-" % copy, transcript)
            size += (folder / f"{copy}-{number}.jsonl").write_bytes(renamed)
            if size >= megabytes * 1e6:
                return


def install_peer(folder):
    subprocess.run(["npm", "install", "--silent", "--no-audit", "--prefix", folder, PEER], check=True)
    binary = next(folder.glob("node_modules/@ccusage/*/bin/ccusage"))
    binary.chmod(0o755)
    return binary


def measure(peer, label, host, fill):
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        folder = home / FOLDERS[host]
        folder.mkdir(parents=True)
        fill(folder)
        os.sync()
        homes = [f"{variable}={home}" for variable in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")]
        commands = {
            "money": ["env", f"XDG_CACHE_HOME={home}", COMMAND, "money", "--json", folder],
            "first run": ["env", f"XDG_CACHE_HOME={os.devnull}", COMMAND, "money", "--json", folder],
            "peer": ["env", "-i", *homes, peer, host, "daily", "--json", "--offline"],
        }
        ours, _, theirs = (json.loads(subprocess.check_output(argv, cwd=home))["totals"] for argv in commands.values())
        if ours["total"] != theirs["totalTokens"]:
            sys.exit(f"The totals differ: {ours} against {theirs}")
        costs = best_of(ROUNDS, {name: partial(cost_of, argv, home) for name, argv in commands.items()})
        others = [cost_of([COMMAND, name, folder], home) for name in ("budget", "usage")]
    money, first, peer = costs.values()
    return (
        *(label, f"{ours['calls']:,}", f"{peer.wall:.2f} s"),
        *(f"{each.wall / peer.wall:.2f}" for each in (money, first, *others)),
        *(f"{first.megabytes:.0f} MB", f"{peer.megabytes:.0f} MB"),
    )


def cases():
    for originals in sys.argv[1:]:
        yield "claude, 500 MB, copies of real ones", "claude", partial(multiply, Path(originals), 500)
    for case in CASES:
        yield "{}, {} MB, {} calls a session, results of {:,} B".format(*case), case[0], partial(generate, *case)


def main():
    # pip compiles what it installs; an editable install, or one by uv, may not have been.
    for package in ("pytest_output_economy", "click", "msgspec", "genai_prices", "pydantic", "httpx2"):
        if spec := find_spec(package):
            compileall.compile_dir(Path(spec.origin).parent, quiet=1)
    columns = ("Transcripts", "Calls", "ccusage", "`money`", "first run", "`budget`", "`usage`")
    with tempfile.TemporaryDirectory() as folder:
        peer = install_peer(Path(folder))
        print_table((*columns, "`money` memory", "ccusage memory"), (measure(peer, *case) for case in cases()))


if __name__ == "__main__":
    main()
