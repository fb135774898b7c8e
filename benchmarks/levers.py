"""Time the hook and the lever commands, each as a whole process, on usual inputs and on ones ten times as large.

The peer is the least that a hook in Python can do: start, and parse its event.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import COMMAND, Cost, best_of, cost_of, print_table

PEER = [sys.executable, "-c", "import json, sys; json.load(sys.stdin)"]
SETTINGS = '[tool.output-economy.levers]\nmode = "blocking"\nboot = ["STATE.md"]\n'


def cases(folder: Path, scale: int) -> Iterator[tuple[str, list[str], object]]:
    """Write the inputs, and yield each case's name, arguments and standard input."""
    code = "".join(f"def step_{n}(value):\n    value += {n}\n    return value\n\n\n" for n in range(100 * scale))
    state = "".join(f"## Topic {n}\n" + "A line of the story so far.\n" * 9 for n in range(30 * scale))
    common = {"severity": "medium", "path": "a.py", "evidence": "A test shows it."}
    findings = [{"id": f"F{n}", "claim": f"Case {n // 2} is misread.", **common} for n in range(40 * scale)]
    for name, text in {"pyproject.toml": SETTINGS, "a.py": code, "STATE.md": state}.items():
        (folder / name).write_text(text)

    def event(name: str, **fields: object) -> dict[str, object]:
        return {"session_id": "one", "cwd": str(folder), "hook_event_name": name, **fields}

    bash = {"tool_name": "Bash", "tool_input": {"command": "cat a.py"}}

    def write(content: str) -> dict[str, object]:
        return {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": content}}

    yield "hook, on a prompt", ["hook"], event("UserPromptSubmit")
    yield "hook, before a command", ["hook"], event("PreToolUse", **bash)
    yield "hook, after a command", ["hook"], event("PostToolUse", **bash, tool_response={"stdout": code + "ROUND"})
    yield "hook, before a large change", ["hook"], event("PreToolUse", **write(code.replace("value", "total")))
    yield "hook, warning of a rewrite", ["hook"], event("PreToolUse", **write(code.replace("7\n", "8\n")))
    # This comes after the other calls, since the loop would change their answers.
    yield "hook, warning of a loop", ["hook"], event("PostToolUse", **bash, tool_response={"stdout": code})
    yield "hook, on resume", ["hook"], event("SessionStart", source="resume")
    yield "lever trim", ["lever", "trim", "STATE.md", "--profile=ship"], None
    yield "lever findings", ["lever", "findings", "-"], findings
    yield "lever reply", ["lever", "reply", "-"], findings


def timed(argv: list[str], given: object, folder: str) -> Cost:
    """`ROUND` in the input stands for a text that differs each time, so that repeats are no loop."""
    stdin = json.dumps(given).replace("ROUND", os.urandom(4).hex()).encode()
    return cost_of(argv, Path(folder), {"CLAUDE_PROJECT_DIR": folder}, stdin)


def rows() -> Iterator[tuple[str, ...]]:
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            for name, arguments, given in cases(Path(scratch), scale):
                contenders = {
                    "ours": partial(timed, [COMMAND, *arguments], given, scratch),
                    "peer": partial(timed, PEER, given, scratch),
                }
                best_of(2, contenders)  # A loop takes three rounds to form.
                ours, peer = best_of(7, contenders).values()
                figures = (f"{seconds * 1000:.0f}" for seconds in (ours.cpu, peer.cpu))
                yield name, f"{scale}x", *figures, f"{ours.cpu / peer.cpu:.1f}"


if __name__ == "__main__":
    print_table(("Case", "Size", "CPU ms", "Bare Python, CPU ms", "Ratio"), rows())
