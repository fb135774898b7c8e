import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

FILE = "".join(f"line {number:04} of the file, at forty bytes..\n" for number in range(100))
STATE = "## Rules\nKeep the API.\n## Plan\n" + "Move the parser into its own package.\n" * 5
BLOCKING = 'levers.mode = "blocking"'


class Host:
    """Sends events in the form that Claude Code documents."""

    def __init__(self, project):
        self.project = project

    def send(self, name, **fields):
        event = {"session_id": "s1", "cwd": str(self.project.root), "hook_event_name": name, **fields}
        result = self.project.cli("hook", stdin=json.dumps(event)).passes()
        answer = result.json if result.text else {}
        output = answer.pop("hookSpecificOutput", {"hookEventName": name})
        assert output.pop("hookEventName") == name
        assert output.get("permissionDecision") in (None, "deny")
        return answer | output

    def before(self, command, **fields):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)

    def ran(self, command, output="", **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.send("PostToolUse", **call, tool_response={"stdout": output}, **fields)

    def write(self, content, name="a.txt"):
        arguments = {"file_path": str(self.project.root / name), "content": content}
        return self.send("PreToolUse", tool_name="Write", tool_input=arguments)

    def start(self, source):
        return self.send("SessionStart", source=source)


@pytest.fixture
def host(project):
    return Host(project)


def test_the_third_same_result_warns_and_advisory_mode_denies_nothing(host, project):
    assert [host.ran("make"), host.ran("make")] == [{}, {}]
    assert "this call has run 3 times" in host.ran("make")["additionalContext"]
    assert host.before("make") == {}
    project.cli("savings").passes("loop-breaker  warned")


def test_a_failing_call_loops_too(host):
    failure = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Exit code 1\nno rule \ud83d"}
    assert [bool(host.send("PostToolUseFailure", **failure)) for _ in range(3)] == [False, False, True]


def test_changing_results_and_other_threads_are_no_loop(host):
    assert not any(host.ran("make", str(n)) for n in range(3))
    assert not any(host.ran("ls", agent_id=str(n)) for n in range(3))
    assert not any(host.ran("pwd", session_id=str(n)) for n in range(3))


def test_blocking_mode_denies_only_the_next_call_of_a_cycle(host, project):
    project.settings(BLOCKING)
    for command in "ababab":
        assert host.before(command) == {}
        host.ran(command)
    denial = host.before("a")
    assert denial["permissionDecision"] == "deny"
    assert "the last 2 calls have run 3 times" in denial["permissionDecisionReason"]
    assert host.before("c") == {}


@pytest.mark.parametrize("way_out", [lambda host: host.ran("sleep 9"), lambda host: host.send("UserPromptSubmit")])
def test_another_call_or_a_new_prompt_ends_a_loop(host, project, way_out):
    project.settings(BLOCKING)
    for _ in range(3):
        host.ran("make")
    assert host.before("make")
    way_out(host)
    assert host.before("make") == {}


def test_a_wasteful_write_is_warned_of_or_denied(host, project):
    project.write("a.txt", FILE)
    edited = FILE.replace("line 0007", "LINE 0007")
    assert list(host.write(edited)) == ["additionalContext"]
    project.settings(BLOCKING)
    assert "4,000 bytes to change 40, wasting 3,920" in host.write(edited)["permissionDecisionReason"]
    assert [host.write(FILE.upper()), host.write(FILE, "new.txt")] == [{}, {}]


@pytest.mark.parametrize("off", ["enabled = false", "loop-breaker = false, patch-economy = false"])
def test_switched_off_it_says_nothing(host, project, off):
    project.settings(f'levers = {{ mode = "blocking", {off} }}')
    project.write("a.txt", FILE)
    assert not any([*(host.ran("make") for _ in range(3)), host.before("make"), host.write(FILE)])


@pytest.mark.parametrize("source", ["startup", "clear", "compact", "fork"])
def test_only_a_resumed_conversation_gets_a_delta(host, project, source):
    project.settings('levers.boot = ["STATE.md"]')
    project.write("STATE.md", STATE)
    host.start("startup")
    resumed = host.start("resume")["additionalContext"]
    assert resumed == "STATE.md:\n## Rules\nKeep the API.\n## Plan [unchanged, 6 lines: STATE.md:3]\n"
    assert host.start(source)["additionalContext"] == f"STATE.md:\n{STATE}"


def test_boot_files_that_the_host_cuts_never_count_as_sent(host, project):
    project.settings('levers.boot = ["a.md", "b.md"]')
    project.write("a.md", FILE * 2)
    project.write("b.md", FILE)
    assert host.start("startup") == host.start("resume")


def test_a_boot_file_that_is_absent_or_outside_the_project_is_reported(host, project):
    project.settings('levers.boot = ["../outside.md", "gone.md"]')
    project.write("../outside.md", "private")
    [message] = host.start("startup").values()
    assert "outside the project" in message
    assert "gone.md: cannot be read" in message


@pytest.mark.parametrize(
    "setting", ["levers.patch_economy = false", 'levers.enabled = "no"', "levers.boot = 'a'", "[[["]
)
def test_with_broken_settings_it_denies_nothing_and_tells_the_user(host, project, setting):
    project.settings(f"{BLOCKING}\n{setting}")
    project.write("a.txt", FILE)
    assert host.write(FILE) == {}
    assert "hook is idle" in host.start("startup")["systemMessage"]


@pytest.mark.parametrize("data", [b"", b"\xff", b"3", b"{}", b"[" * 9_999, b'{"hook_event_name": "PreToolUse"}'])
def test_bad_input_breaks_no_call_and_is_recorded(project, data):
    assert project.cli("hook", "--stray", stdin=data).passes().text == ""
    project.cli("savings").passes("Last failure of hook")


def test_an_unwritable_folder_or_an_unknown_event_breaks_no_call(host, project):
    project.write(".output-economy", "a file in the folder's place")
    assert [host.ran("make"), host.send("Stop")] == [{}, {}]
    project.settings('levers.boot = ["STATE.md"]')
    project.write("STATE.md", STATE)
    assert host.start("resume") == {"additionalContext": f"STATE.md:\n{STATE}"}


def test_the_project_is_the_sessions_wherever_the_shell_has_gone(host, project, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    assert [bool(host.ran("make", cwd=f"/elsewhere/{n}")) for n in range(3)] == [False, False, True]


def test_it_loads_no_slow_library(project):
    project.settings('levers.boot = ["STATE.md"]')
    project.write("STATE.md", STATE)
    event = json.dumps({"session_id": "s1", "hook_event_name": "SessionStart"})
    command = [sys.executable, "-X", "importtime", "-m", "pytest_output_economy", "hook"]
    done = subprocess.run(command, input=event, cwd=project.root, capture_output=True, text=True, check=True)
    assert "Keep the API" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tomllib" in loaded
    assert not loaded & {"jsonschema", "msgspec", "pytest", "rich", "markdown_it", "click"}


def test_an_event_that_needs_no_answer_loads_no_settings(host, project):
    project.settings(BLOCKING)
    host.ran("make", "first")
    call = {"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": ""}
    command = [sys.executable, "-X", "importtime", "-m", "pytest_output_economy", "hook"]

    def run(name):
        event = json.dumps({"hook_event_name": name, **call})
        return subprocess.run(command, input=event, cwd=project.root, capture_output=True, text=True, check=True)

    for name in ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUse"):
        assert "pytest_output_economy.settings" not in run(name).stderr
    assert "has run 3 times" in run("PostToolUse").stdout


def test_a_loop_is_found_from_a_folder_below_the_project(host, project):
    project.write("src/a.txt", "")
    assert [bool(host.ran("make", cwd=str(project.root / "src"))) for _ in range(3)] == [False, False, True]


def test_a_large_result_is_compared_whole(host):
    large = "x" * 2_000_000
    assert [bool(host.ran("cat", large + end)) for end in "abbb"] == [False, False, False, True]


def test_an_event_over_the_limit_is_refused_and_breaks_no_call(host, project, monkeypatch):
    monkeypatch.setattr("pytest_output_economy.files.MAX_BYTES", 1_000)
    assert host.ran("cat", "x" * 2_000_000) == {}
    project.cli("savings").passes("over the limit of 1,000 bytes")


def test_the_events_of_copilot_are_understood(host, project):
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_result": {"text_result_for_llm": "a"}}
    assert [bool(host.send("PostToolUse", **call)) for _ in range(3)] == [False, False, True]
    assert host.send("PreToolUse", tool_name="Write", tool_input={"path": "a.txt", "file_text": FILE}) == {}
    assert "failure" not in project.cli("savings").text


def test_the_documented_hook_denies_nothing_where_the_command_is_missing(tmp_path):
    page = (Path(__file__).parents[2] / "docs/levers.md").read_text(encoding="utf-8")
    [command] = set(re.findall(r'"command": "(.*?)"', page))
    shell = [shutil.which("sh"), "-c"] if os.name != "nt" else [shutil.which("powershell"), "-Command"]
    done = subprocess.run([*shell, command], env=os.environ | {"PATH": str(tmp_path)}, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
