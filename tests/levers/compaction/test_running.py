import json
import os
import signal
import subprocess
import sys
import time

import pytest

from pytest_output_economy.levers.compaction import logs, running

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and a shell")
NOISY = "for n in range(2000): print('error: no route' if n == 999 else f'finished step {n}')\n"
RUN = [sys.executable, "-m", "pytest_output_economy", "run", "--"]


def run(project, code, *options, **keywords):
    return project.cli("run", *options, "--", sys.executable, "-SEc", f"import os, sys\n{code}", **keywords)


def ledger(project, name):
    files = (project.root / ".output-economy/ledgers").glob(f"{name}*.jsonl")
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def test_it_prints_a_summary_keeps_the_log_and_exits_as_the_command_did(project):
    outcome = run(project, NOISY + "sys.exit(7)").exits(7, "error: no route", "[exit 7; ")
    assert outcome.text.endswith(f"bytes cut: {os.path.join('.output-economy', 'runs', '1.log')}]\n")  # noqa: PTH118
    assert project.read(".output-economy/runs/1.log").count("\n") == 2_000
    assert ".output-economy" not in project.git("status", "--porcelain")
    [saving] = ledger(project, "savings")
    assert (saving["before"], saving["after"]) == (10_000, len(outcome.text))


def test_a_real_pytest_failure_is_placed(project):
    project.write("test_sum.py", "def test_sum():\n    assert sum([1, 2]) == 4\n")
    outcome = project.cli("run", "--json", sys.executable, "-m", "pytest").fails()
    assert outcome.json["tools"] == ["pytest"]
    assert outcome.json["output"].startswith("1 failed\ntest_sum.py:2 test_sum: assert 3 == 4\n")


def test_short_output_passes_through_in_order_with_the_users_environment(project):
    code = "os.write(1, b'a '); os.write(2, b'b '); os.write(1, os.environ['COLUMNS'].encode())"
    assert run(project, code, env={"COLUMNS": "33"}).passes().stdout == "a b 33"
    assert run(project, "").passes().text == ""
    assert ledger(project, "savings") == []


def test_the_first_run_is_hidden_from_git_before_the_command_starts(project, monkeypatch):
    started = running.started

    def check_then_start(*arguments):
        assert project.read(".output-economy/.gitignore") == "*\n"
        return started(*arguments)

    monkeypatch.setattr(running, "started", check_then_start)
    assert ".output-economy" not in project.cli("run", "git", "status").passes().text


def test_a_cut_in_what_was_asked_for_is_no_saving(project):
    run(project, NOISY).passes("bytes cut")
    assert ledger(project, "savings") == []


def test_secrets_reach_neither_the_screen_nor_the_disk(project):
    code = NOISY + "for c in os.environ['MY_TOKEN']: print(c, end='', flush=True)"
    assert "\n***\n" in run(project, code, env={"MY_TOKEN": "correct-horse-42"}).passes().text
    assert not any(b"horse" in file.read_bytes() for file in project.root.glob(".output-economy/*/*"))


def test_bytes_that_are_not_utf8_are_shown_and_logged(project):
    run(project, NOISY + "sys.stdout.flush(); os.write(1, b'caf\\xe9 failed')").passes("caf\ufffd failed")
    assert (project.root / ".output-economy/runs/1.log").read_bytes().endswith(b"caf\xe9 failed")


def test_a_summary_is_no_command_to_a_ci_runner(project):
    assert "\n::" not in run(project, NOISY + "print('::add-mask::x')").passes("add-mask").text


def test_the_twenty_newest_logs_are_kept(project):
    for number in range(1, 26):
        os.utime(project.write(f".output-economy/runs/{number}.log", "old"), (number, number))
    project.write(".output-economy/runs/notes.log", "mine")
    run(project, NOISY).passes("26.log")
    kept = {path.stem for path in project.root.glob(".output-economy/runs/*")}
    assert kept == {"notes", *map(str, range(7, 27))}


@posix
def test_a_log_that_the_command_deletes_is_written_again(project):
    project.cli("run", "sh", "-c", "seq 30000; rm -r .output-economy").passes("runs/1.log")
    assert project.read(".output-economy/runs/1.log").endswith("\n30000\n")
    assert (project.root / ".output-economy/runs/1.log").stat().st_mode & 0o777 == 0o600


def test_a_fault_inside_gives_the_whole_output_and_is_recorded(project, monkeypatch):
    monkeypatch.setattr(running, "summarise", lambda *arguments: 1 / 0)
    assert run(project, NOISY + "sys.exit(3)").exits(3).text.count("\n") == 2_000
    assert [event["event"] for event in ledger(project, "events")] == ["failed"]


def test_with_nowhere_to_log_it_gives_the_whole_output_masked(project):
    project.write(".output-economy/runs", "a file")
    assert run(project, NOISY + "print('password=hunter22')").passes("password=***").text.count("\n") == 2_001


def test_a_disk_that_fills_loses_nothing(project, monkeypatch):
    write = logs.Log.write

    def write_once(log, data):
        if log.size:
            raise OSError(28, "No space left on device")
        write(log, data)

    monkeypatch.setattr(logs.Log, "write", write_once)
    assert run(project, "print('a\\nb', end='')").passes().text.split() == ["a", "b"]


def test_switched_off_it_leaves_the_output_alone(project, capfd):
    project.settings("levers = { compaction = false }")
    run(project, NOISY + "sys.exit(5)").exits(5)
    assert capfd.readouterr().out.count("\n") == 2_000
    assert not (project.root / ".output-economy").exists()


def test_broken_settings_do_not_stop_the_command(project):
    project.write("pyproject.toml", "[tool.output-economy\n")
    run(project, "print('ran'); sys.exit(9)").exits(9, "Warning: pyproject.toml", "ran")


@posix
def test_exit_codes_are_a_shells(project):
    project.cli("run", "no-such-program").exits(127, "cannot run no-such-program")
    project.cli("run", "./pyproject.toml").exits(126, "Permission denied")
    run(project, NOISY + "sys.stdout.flush(); os.kill(os.getpid(), 9)").exits(137, "[killed by signal 9; ")
    project.cli("run").exits(2, "Missing argument")


@posix
@pytest.mark.parametrize("name", ["TERM", "INT"])
def test_a_signal_reaches_the_command_and_its_last_words_are_shown(project, name):
    script = f"trap 'echo cleaned up; exit 42' {name}; echo ready; for i in $(seq 600); do sleep 0.05; done"
    log = project.root / ".output-economy/runs/1.log"
    with subprocess.Popen([*RUN, "sh", "-c", script], stdout=subprocess.PIPE, start_new_session=True) as process:
        while process.poll() is None and not (log.exists() and log.read_text()):
            time.sleep(0.01)
        process.send_signal(signal.Signals[f"SIG{name}"])
        assert (process.communicate(timeout=60)[0], process.returncode) == (b"ready\ncleaned up\n", 42)


@posix
def test_it_ends_with_the_command_though_a_server_holds_the_pipe(project):
    server = int(project.cli("run", "sh", "-c", "sleep 600 & echo $!").passes().text)
    os.kill(server, signal.SIGTERM)  # This raises unless it is still running.


def test_stdin_is_passed_on_and_a_reader_that_left_changes_no_exit_code(project):
    command = [*RUN, sys.executable, "-SEc", "code = int(input()); print('read'); raise SystemExit(code)"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write(b"6\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 6)
