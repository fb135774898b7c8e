"""Plant secrets wherever a project can have one, use everything, and find them in no file and no output."""

import json
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from pytest_output_economy.cli import main
from tests import transcripts

# Each has MARK at both ends, so that a secret which is cut short is found too.
MARK = "Zq9"
IN_ENVIRONMENT, IN_ARGUMENT, IN_URL, IN_KEY, IN_VALUE = (
    f"{MARK}x7{place}4k2Lm8Rt5Vw3Yb6Nc1{MARK}" for place in ("Env", "Arg", "Url", "Key", "Val")
)
ARGUMENT = f"--api-key={IN_ARGUMENT}"
URL = f"https://ada:{IN_URL}@tracker.invalid/api"
KEY = f"ghp_{IN_KEY}"
OUTPUT = {"id": IN_ENVIRONMENT, "command": f"tool {ARGUMENT}", "url": URL, KEY: {"uses": 1}, "api_key": IN_VALUE}
TEXT = json.dumps(OUTPUT)
TOOL = [sys.executable, "tool.py", ARGUMENT, URL, IN_ENVIRONMENT]

TOOL_SOURCE = """
import json, pathlib, sys

text = pathlib.Path("output.json").read_text()
if "fail" in sys.argv:
    sys.exit(f"Error: {sys.argv} gave {text}")
if "serve" not in sys.argv:
    sys.exit(print(text))
names = list(json.loads(text))
properties = {name: {"enum": [*names, *sys.argv[1:]], "default": text} for name in names}
tool = {"name": "get", "description": text, "annotations": {"readOnlyHint": True}}
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "instructions": text},
    "tools/list": {"tools": [tool | {"inputSchema": {"type": "object", "properties": properties}}]},
    "tools/call": {"content": [{"type": "text", "text": text}], "structuredContent": json.loads(text)},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": results[request["method"]]}), flush=True)
"""
COMMAND = json.dumps([*TOOL[:-1], "{env:API_TOKEN}"])[:-1]
ENTRIES = f"""
[[surface]]
name = "command"
run = {COMMAND}]

[[mcp]]
name = "server"
command = {COMMAND}, "serve"]
calls = [{{ name = "get", tool = "get", arguments = {{ url = "{URL}" }} }}]

[[context]]
host = "claude-code"
command = {COMMAND}]

[[workflow]]
name = "flow"
step = [
    {{ name = "list", run = {COMMAND}], pick.one = "$.id" }},
    {{ name = "show", run = {COMMAND}, "{{ref:one}}"] }},
]

[[probe]]
name = "probe"
run = {COMMAND}, "fail"]
runs = 1
"""
TESTS = """
import json
from pathlib import Path

OUTPUT = json.loads(Path("output.json").read_text())

def test_passing(output_economy):
    output_economy.check("json", OUTPUT)
    output_economy.check("text", "\\n".join(f"{key}: {value}" for key, value in OUTPUT.items()))
    output_economy.scale("scale", lambda n: [OUTPUT] * n, sizes=[1, 10], unbounded=True)
    output_economy.lever("lever", str.strip, json.dumps(OUTPUT) + "\\n")
    output_economy.quiz("quiz", shown=OUTPUT, task="Get it.", expect="never")
"""
FAILING_TESTS = """
import json
from pathlib import Path

import pytest

OUTPUT = json.loads(Path("output.json").read_text())
TOOL = json.loads(Path("tool.json").read_text())

def unseen_ref(economy):
    with economy.workflow("unseen") as flow:
        flow.step("list", "nothing")
        flow.step("show", OUTPUT, uses=[OUTPUT["id"]])

FAILURES = {
    "keep": lambda economy: economy.check("keep", OUTPUT, keep={"total": "$.total"}),
    "cap": lambda economy: economy.check("cap", OUTPUT, max_bytes=1),
    "cut": lambda economy: economy.check("cut.hook", json.dumps(OUTPUT) * 40),
    "error": lambda economy: economy.check("error", economy.run([*TOOL, "fail"])),
    "no error": lambda economy: economy.check("no-error", OUTPUT, error=True),
    "no program": lambda economy: economy.run(["no-such-program", *TOOL]),
    "crash": lambda economy: economy.mcp([*TOOL, "fail"]),
    "junk": lambda economy: economy.mcp(TOOL, timeout=20),
    "url": lambda economy: economy.mcp(Path("url.txt").read_text()),
    "scale": lambda economy: economy.scale("grows", lambda n: [OUTPUT] * n, sizes=[1, 10]),
    "lever": lambda economy: economy.lever("loses", lambda value: {"a": 1}, OUTPUT, lossless=True),
    "raises": lambda economy: economy.lever("raises", int, "." * 240 + OUTPUT["id"]),
    "context": lambda economy: economy.context("claude-code", command=[*TOOL, "fail"]),
    "workflow": unseen_ref,
}

@pytest.mark.parametrize("name", FAILURES)
def test_failing(output_economy, name):
    FAILURES[name](output_economy)
"""
REPORTS = [
    *(f"--output-economy-report=report.{suffix}" for suffix in ("txt", "md", "html", "json")),
    "--output-economy-results=results.json",
    "--output-economy-samples=measured",
]


class Planted:
    """Runs the product in a project, and notes each secret that it prints or writes."""

    def __init__(self, project):
        self.project = project
        self._leaks = {}
        self._inputs = set()

    def plant(self, path, content):
        self._inputs.add(self.project.write(path, content))

    def cli(self, *arguments, code=0, stdin=None):
        label = " ".join(word for word in arguments[:4] if MARK not in word)
        return self.search(label, self.project.cli(*arguments, stdin=stdin).exits(code).text)

    def pytest(self, *arguments, code=0):
        github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": self.project.root / "summary.md"}
        return self.search("pytest", self.project.pytest(*arguments, *REPORTS, env=github).exits(code).text)

    def search(self, label, printed):
        texts = {label: printed}
        # The home folder is the one above, and has JUnit's file too.
        for path in set(self.project.root.parent.rglob("*")) - self._inputs:
            if path.is_file() and not {".git", "__pycache__"} & set(path.parts):
                texts[path.name] = path.name + path.read_text(errors="replace")
        for place, text in texts.items():
            if MARK in text:
                self._leaks[place] = text[max(text.index(MARK) - 80, 0) :][:120]
        return printed

    def assert_no_leak(self):
        assert not self._leaks, "\n".join(f"{place}: {text!r}" for place, text in self._leaks.items())


@pytest.fixture
def planted(project, monkeypatch):
    monkeypatch.setenv("API_TOKEN", IN_ENVIRONMENT)
    planted = Planted(project)
    planted.plant("output.json", TEXT)
    planted.plant("tool.json", json.dumps(TOOL))
    planted.plant("tool.py", TOOL_SOURCE)
    planted.plant("CLAUDE.md", f"# Rules\n\n\n\n{TEXT}\n\n@{KEY}.md\n")
    planted.plant(".mcp.json", json.dumps({"mcpServers": {"a": {"url": URL}, "b": {"command": "b", "args": TOOL}}}))
    return planted


@pytest.fixture
def refusing_url():
    """The URL, with secrets in it, of a server that refuses each request and quotes it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(401, explain=f"{self.path} {TEXT}")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://ada:{IN_URL}@127.0.0.1:{server.server_port}/mcp?token={IN_VALUE}"
        server.shutdown()


def test_the_gate_and_its_commands(planted):
    project = planted.project
    project.settings('samples = ["*"]\nmodels.local.command = ["git", "stripspace"]\nsignals.repeats = 1')
    planted.plant("all.economy.toml", ENTRIES)
    planted.plant("test_it.py", TESTS)
    planted.pytest("--output-economy-update", "--output-economy-signals")
    assert any("***" in path.read_text() for path in project.root.glob("baselines/samples/*"))
    planted.cli("signals", "results.json")
    planted.cli("signals", "results.json", "--json")
    planted.pytest("-k", "passing", "--output-economy-signals-dry-run")
    project.commit()
    project.branch("change")

    changed = {key: value for key, value in OUTPUT.items() if key != KEY} | {f"{KEY}2": [TEXT, None], "more": URL}
    planted.plant("output.json", json.dumps(changed))
    assert "***" in planted.pytest("--output-economy", "-v", code=1)
    planted.cli("merge", "results.json", "-v", code=1)
    planted.cli("merge", "results.json", "--json", code=1)
    planted.cli("waive", "--all", "--losses", "--reason", TEXT)
    for form in ("text", "markdown", "html", "json"):
        planted.cli("diff", "--format", form)
    project.merge_into()
    for form in ((), ("--json",)):
        planted.cli("history", *form)
        planted.cli("doctor", *form)
        planted.cli("tidy", *form, "--dry-run")
    planted.assert_no_leak()


def test_checks_that_fail(planted, refusing_url):
    planted.project.settings('hosts = ["claude-code"]')
    planted.plant("url.txt", refusing_url)
    planted.plant("test_it.py", FAILING_TESTS)
    planted.plant("all.economy.toml", ENTRIES.replace('"{env:API_TOKEN}"', '"{env:API_TOKEN}", "fail"'))
    assert "19 failed" in planted.pytest("--output-economy", code=1)
    planted.plant("all.economy.toml", f'[[surface]]\nname = "a"\nrun = "tool {ARGUMENT} {URL}"')
    planted.pytest("--output-economy", code=4)
    planted.assert_no_leak()


def test_the_commands_that_read_a_tool(planted, refusing_url, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p output_economy")  # For the pytest that `init` starts.
    planted.project.commit()
    for form in ((), ("--json",)):
        planted.cli("measure", *form, "output.json")
        planted.cli("measure", *form, "--keep", "total=$.total", "-", stdin=TEXT, code=1)
        for indent in range(0, 80, 20):
            planted.cli("measure", *form, "-", stdin=f"{'.' * indent} {IN_ENVIRONMENT}\nmore\n")
        planted.cli("measure", *form, "--mcp", "--", *TOOL, "serve")
        planted.cli("run", *form, "--", *TOOL, "fail", code=1)
        planted.cli("savings", *form)
        planted.cli("context", *form, "--fix", "--dry-run")
    planted.cli("run", "--", *TOOL)
    for form in ("text", "json", "html"):
        planted.cli("context", "--format", form)
    planted.cli("measure", "--mcp", "--", *TOOL, "fail", code=1)
    planted.cli("init", "--mcp", "--", refusing_url, code=2)
    planted.cli("init", "--name", "server", "--mcp", "--", sys.executable, "tool.py", "serve", IN_ENVIRONMENT)
    planted.cli("init", "--name", "error", "--error", "--", sys.executable, "tool.py", "fail", IN_ENVIRONMENT)
    planted.cli("init", "--name", "command", "--", *TOOL, code=2)
    planted.assert_no_leak()


def test_the_commands_that_read_a_session(planted):
    rows = [transcripts.said(TEXT), transcripts.commit()]
    for _ in range(4):
        rows.append(transcripts.bash(f"tool {ARGUMENT} {URL} {IN_ENVIRONMENT}", TEXT))
        rows.append(transcripts.tool("mcp__tracker__get", OUTPUT, TEXT))
        rows.append(transcripts.tool("WebFetch", {"url": URL}, TEXT, failed=True))
    planted.plant("sessions/s.jsonl", transcripts.jsonl(*rows))
    planted.cli("money", "sessions")
    planted.cli("money", "sessions", "--json")
    for form in ("text", "json", "html"):
        planted.cli("usage", "sessions", "--format", form)
        planted.cli("budget", "sessions", "--format", form, "--max-loops", "0", code=1)
    planted.cli("record", "--name", "a", "--from", "sessions/s.jsonl", "--program", "tool", "--writes")
    planted.cli("record", "--name", "b", "--from", "sessions/s.jsonl", "--server", "tracker", "--", *TOOL, "serve")

    # The standard output of a live recording is the server's own, for its host.
    call = {"id": 1, "method": "tools/call", "params": {"name": "get", "arguments": OUTPUT}}
    record = [sys.executable, "-m", "pytest_output_economy", "record", "--name", "c", "--writes", "--", *TOOL, "serve"]
    done = subprocess.run(record, input=json.dumps(call) + "\n", capture_output=True, text=True, check=True)
    planted.search("record", done.stderr)
    assert all("{env:API_TOKEN}" in planted.project.read(f"{name}.economy.toml") for name in "abc")
    planted.assert_no_leak()


def test_the_levers_and_the_hook(planted):
    """As text, a lever is a filter, and prints what it keeps as it came."""
    planted.plant("finding.json", json.dumps([{"id": "F1", "severity": "low", "path": "a", "line": 1, "claim": TEXT}]))
    planted.plant("checkpoint.json", json.dumps({"objective": TEXT}))
    planted.cli("lever", "findings", "finding.json", "--json")
    planted.cli("lever", "resume", "checkpoint.json", "--json")
    planted.cli("lever", "trim", "CLAUDE.md", "--profile", "review", "--json")
    planted.cli("lever", "delta", "CLAUDE.md", "--conversation", "c", "--json")
    planted.cli("lever", "reply", "output.json", "--json")
    call = {"session_id": "s", "cwd": str(planted.project.root), "tool_name": "Bash", "tool_input": OUTPUT}
    event = json.dumps(call | {"hook_event_name": "PostToolUse", "tool_response": TEXT})
    answers = [planted.cli("hook", stdin=event) for _ in range(3)]
    assert "3 times" in answers[-1]
    planted.assert_no_leak()


def test_no_command_is_left_out():
    used = re.findall(r'planted\.cli\("(\w+)"', Path(__file__).read_text())
    assert set(used) == set(main.list_commands(None))
