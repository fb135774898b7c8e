"""`output-economy record`, from a session to a workflow that passes in a fresh process."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from subprocess import PIPE

import pytest

from tests import transcripts

RECORD = [sys.executable, "-m", "pytest_output_economy", "record", "--name", "triage"]
SERVER = [sys.executable, "tracker.py"]
FILE = "triage.economy.toml"
CALL = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_issues"}}\n'

posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs signals")


@pytest.fixture
def tracker(project):
    project.write("tracker.py", Path(__file__).with_name("tracker_server.py").read_bytes())
    return project


def session(command, cwd):
    """Use the server as an agent would. Return each call, with the text that a host shows and whether it failed."""
    calls = []
    with subprocess.Popen(command, cwd=cwd, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as server:

        def request(method, **params):
            print(json.dumps({"id": len(calls), "method": method, "params": params}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        def call(tool, **arguments):
            result = request("tools/call", name=tool, arguments=arguments)
            calls.append((tool, arguments, result["content"][0]["text"], result.get("isError", False)))
            return result.get("structuredContent") or result["content"][0]["text"]

        request("tools/list")
        number = call("list_issues", limit=7)["items"][1]["number"]
        board = re.search(r"board: (\S+)", call("get_issue", number=number))[1]
        call("get_board", uri=f"tracker://boards/{board}")
        call("get_board", uri=f"tracker://boards/{board}")
        call("get_issue", number=call("create_issue", title="Broken link")["id"])
        server.communicate()  # stderr stays open until the file is written.
    return calls


def claude_transcript(calls):
    rows = [transcripts.tool("mcp__other__get_issue", {"number": 1}, "Nothing.")]
    for tool, arguments, text, failed in calls:
        rows.append(transcripts.tool(f"mcp__my-tracker__{tool}", arguments, text, failed=failed))
    return transcripts.jsonl(*rows)


def codex_transcript(calls):
    rows = [transcripts.opening()]
    counts = transcripts.token_counts(*[(9, 9)] * len(calls))
    for (tool, arguments, text, failed), tokens in zip(calls, counts, strict=True):
        failure = "EBUSY: locked\n" if failed else ""
        request, result = transcripts.function(tool, arguments, f"Wall time: 0.1 seconds\nOutput:\n{failure}{text}")
        request["payload"]["namespace"] = "mcp__my_tracker"
        rows += [request, tokens, result]
    return transcripts.jsonl(*rows)


def steps_in(project, file=FILE):
    return {step["name"]: step for step in tomllib.loads(project.read(file))["workflow"][0]["step"]}


@pytest.mark.parametrize("transcript", [None, claude_transcript, codex_transcript])
def test_a_session_replays_with_fresh_ids_and_fails_when_one_goes(tracker, transcript):
    if transcript:
        tracker.write("session.jsonl", transcript(session(SERVER, tracker.root)))
        words = ["--name", "triage", "--from", "session.jsonl", "--server", "my-tracker", "--writes", "--", *SERVER]
        tracker.cli("record", *words).passes("6 steps, 3 picks")
    else:
        session([*RECORD, "--writes", "--", *SERVER], tracker.root)
    steps = steps_in(tracker)
    assert steps["list_issues"]["arguments"] == {"limit": 7}
    assert steps["get_board-2"]["retry_of"] == "get_board"
    assert not re.search("Slow search|brd_[0-9a-f]{8}", tracker.read(FILE))

    tracker.update(env={"TRACKER_FIRST_ID": "512"}).passes("6 commands, 1 retry, 0 fallbacks")
    assert tracker.baseline["workflow.triage"]["uses"]["get_issue-2"] == ["create_issue"]
    tracker.commit()
    tracker.check(env={"TRACKER_FIRST_ID": "90210777"}).passes()
    tracker.check(env={"TRACKER_HIDES_IDS": "1"}).fails("'list_issues' matches $.items[1].number")


def test_writes_and_what_needs_them_are_commented_out_and_a_restart_takes_the_next_name(tracker):
    for _ in range(2):
        session([*RECORD, "--", *SERVER], tracker.root)
    assert list(steps_in(tracker)) == ["list_issues", "get_issue", "get_board", "get_board-2"]
    assert "since it needs the result of create_issue" in tracker.read(FILE)
    tracker.update().passes("workflow.triage: 4 commands", "workflow.triage-2: 4 commands")

    tracker.write(FILE, re.sub(r"(?m)^# (?![A-Z])", "", tracker.read(FILE)).encode())
    tracker.update().fails("workflow.triage grew: 4 -> 6 commands")


def test_every_byte_and_the_exit_code_pass_and_no_call_writes_nothing(project):
    echo = "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer); sys.exit(7)"
    data = b'\xef\xbb\xbf{"id": [], "method": 3}\r\n\n\xff\x00[[[\n' + b"[" * 300_000 + b"\nno end"
    done = subprocess.run([*RECORD, "--", sys.executable, "-c", echo], input=data, capture_output=True)
    assert (done.returncode, done.stdout == data) == (7, True)
    assert b"nothing was written" in done.stderr
    assert not list(project.root.glob("*.economy.toml"))


def test_a_file_that_cannot_be_written_breaks_no_connection(tracker):
    words = [*RECORD, "--output", f"tracker.py/{FILE}", "--", *SERVER]
    done = subprocess.run(words, input=CALL * 3, capture_output=True)
    assert (done.returncode, done.stdout.count(b"Login fails")) == (0, 6)
    assert b"no longer recording" in done.stderr


@posix_only
@pytest.mark.parametrize(("name", "code"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_reaches_the_server_and_loses_no_call(tracker, name, code):
    with subprocess.Popen([*RECORD, "--writes", "--", *SERVER], stdin=PIPE, stdout=PIPE, stderr=PIPE) as host:
        for _ in range(3):
            host.stdin.write(CALL)
            host.stdin.flush()
            host.stdout.readline()
        time.sleep(0.05)
        host.send_signal(getattr(signal, name))
        assert host.wait() == code
        assert b"3 steps" in host.stderr.read()
    assert len(steps_in(tracker)) == 3


def test_a_program_gives_its_plain_commands_and_counts_the_rest(project):
    project.commit("First")
    sha = project.git("rev-parse", "HEAD")
    rows = [
        transcripts.bash("git log -1 --format='commit: %H' 2>&1", f"commit: {sha}"),
        transcripts.bash(f"git cat-file -t {sha}", "commit"),
        transcripts.bash(
            "git rev-parse --verify 'a;b $(touch hit) {env:HOME}'",
            "Exit code 128\nfatal: Needed a single revision",
            failed=True,
        ),
        transcripts.bash("git push", "The user doesn't want to proceed with this tool use.", failed=True),
        transcripts.bash("git log | head", ""),
        transcripts.bash("cd a && git status", ""),
        transcripts.bash("ls .git", ""),
    ]
    project.write("session.jsonl", transcripts.jsonl(*rows))
    words = ["record", "--name", "triage", "--from", "session.jsonl", "--program", "git"]
    project.cli(*words).passes("Commented out: log, cat-file, rev-parse.", "Left out 2 calls: in a pipe or a script")
    assert tomllib.loads(project.read(FILE)) == {}

    project.cli(*words, "--writes").passes("triage-2.economy.toml", "Left out 1 call: stopped by the host")
    assert steps_in(project, "triage-2.economy.toml")["cat-file"]["run"] == ["git", "cat-file", "-t", "{ref:id}"]
    project.commit("Second")
    project.update().passes("workflow.triage-2: 3 commands")
    assert not (project.root / "hit").exists()


def test_secrets_become_variables(project):
    made_up = "ghp_" + "madeUp01" * 4
    commands = [
        "curl --api-key hunter2hunter2 'https://example.invalid/?k=hunter2hunter2'",
        f"curl -H 'Authorization: Bearer {made_up}' --data fromTheEnv99",
    ]
    project.write("session.jsonl", transcripts.jsonl(*map(transcripts.bash, commands)))
    words = ["record", "--name", "triage", "--from", "session.jsonl", "--program", "curl", "--writes"]
    project.cli(*words, env={"SHOP_TOKEN": "fromTheEnv99"}).passes("set: TRIAGE_API_KEY, TRIAGE_SECRET")
    assert [step["run"][1:] for step in steps_in(project).values()] == [
        ["--api-key", "{env:TRIAGE_API_KEY}", "https://example.invalid/?k={env:TRIAGE_API_KEY}"],
        ["-H", "Authorization: Bearer {env:TRIAGE_SECRET}", "--data", "{env:SHOP_TOKEN}"],
    ]


def test_the_file_names_a_whole_schema_by_a_relative_path_that_a_run_restores(tracker):
    from jsonschema import Draft202012Validator

    session([*RECORD, "--output", f"checks/{FILE}", "--", *SERVER], tracker.root)
    text = tracker.read(f"checks/{FILE}")
    assert text.startswith("#:schema ../.output-economy/economy.schema.json\n")
    shutil.rmtree(tracker.root / ".output-economy")  # As in a new clone.
    tracker.pytest().passes()
    validator = Draft202012Validator(json.loads(tracker.read(".output-economy/economy.schema.json")))
    assert validator.is_valid(tomllib.loads(text))
    assert not validator.is_valid(tomllib.loads(text.replace("tool =", "tol =")))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "the server's command after --"),
        (["--program", "gh"], "--from goes with either"),
        (["--output", "a.toml", "--", "a"], "pytest collects only files named *.economy.toml"),
        (["--", "no-such-server"], "cannot run no-such-server"),
        (["--from", "session.jsonl", "--server", "b", "--", *SERVER], "no call of the server 'b'. It calls: a."),
    ],
)
def test_a_wrong_command_line_is_explained(tracker, words, message):
    tracker.write("session.jsonl", transcripts.jsonl(transcripts.tool("mcp__a__get_issue", {})))
    tracker.cli("record", "--name", "triage", *words).exits(2, message)
