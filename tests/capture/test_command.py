import json
import os
import sys
import sysconfig

import pytest

from pytest_output_economy import CheckFailed, InputError, measure
from pytest_output_economy.capture.command import run
from pytest_output_economy.capture.environment import steady_environment

posix = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell and process groups")
pytestmark = pytest.mark.filterwarnings("error")


def python(code, *arguments, **options):
    return run([sys.executable, "-S", "-c", code, *arguments], **options)


def test_both_streams_and_the_exit_code_are_the_result():
    done = python("import sys; print('é'); sys.exit('bad')")
    assert (done.returncode, measure(done).text, measure(done).failed) == (1, "é\nbad\n", True)


def test_no_shell_reads_the_words(tmp_path):
    done = python("import sys; print(sys.argv[1:])", "$HOME", "*", "a; b", cwd=tmp_path)
    assert done.stdout.strip() == "['$HOME', '*', 'a; b']"


def test_a_laptop_and_ci_give_the_same_bytes(monkeypatch):
    code = (
        "import os, shutil, time; print(shutil.get_terminal_size(), time.tzname, hash('é'), sorted(os.environ.items()))"
    )
    laptop = {"COLUMNS": "211", "TZ": "Asia/Tokyo", "LC_ALL": "de_DE", "TERM": "xterm", "CLAUDECODE": "1"}
    ci = {"CI": "true", "GITHUB_ACTIONS": "true", "FORCE_COLOR": "1", "UPDATE_OUTPUT_ECONOMY_BASELINE": "1"}
    outputs = set()
    for machine in (laptop, ci, {"GIT_DIR": ".git", "PYTEST_XDIST_WORKER": "gw1", "PYTHONIOENCODING": "latin-1"}):
        with monkeypatch.context() as patch:
            for name, value in machine.items():
                patch.setenv(name, value)
            outputs.add(python(code).stdout)
    assert len(outputs) == 1


def test_env_goes_on_top_and_credentials_stay(monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_TOKEN", "kept")
    done = python("import json, os; print(json.dumps(dict(os.environ)))", env={"CI": "1", "TZ": None, "AT": tmp_path})
    seen = json.loads(done.stdout)
    assert (seen["CI"], seen.get("TZ"), seen["AT"], seen["GITHUB_TOKEN"]) == ("1", None, str(tmp_path), "kept")


def test_this_pythons_programs_come_first_unless_another_environment_is_active(monkeypatch):
    own = sysconfig.get_path("scripts")
    monkeypatch.setenv("PATH", "elsewhere")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    assert steady_environment()["PATH"].split(os.pathsep) == [own, "elsewhere"]
    monkeypatch.setenv("VIRTUAL_ENV", "elsewhere")
    assert steady_environment()["PATH"].split(os.pathsep) == ["elsewhere", own]


@pytest.mark.parametrize(("stdin", "size"), [(None, 0), ("é" * 500_000, 1_000_000), (b"\xff", 1)], ids=range(3))
def test_stdin_is_what_was_given_and_otherwise_empty(stdin, size):
    assert int(python("import sys; print(len(sys.stdin.buffer.read()))", stdin=stdin).stdout) == size


def test_a_command_need_not_read_its_input_or_print_utf8():
    assert python("import os; os.write(1, b'a\\xff')", stdin="x" * 1_000_000).stdout == "a\ufffd"


@posix
@pytest.mark.parametrize(
    ("ending", "message"), [("wait", "did not finish in 1 s"), ("exit", "still held its output open after 1 s")]
)
def test_a_timeout_ends_the_whole_group_and_shows_stderr(pids, ending, message):
    with pytest.raises(CheckFailed, match=message) as failure:
        run(["sh", "-c", f'sleep 60 & echo $$ $! > "$0"; echo waiting for a lock >&2; {ending}', pids], timeout=1)
    assert str(failure.value).endswith("waiting for a lock")


@posix
def test_ctrl_c_ends_the_whole_group(pids):
    with pytest.raises(KeyboardInterrupt):
        run(["sh", "-c", 'sleep 60 & echo $$ $! > "$0"; cat; kill -INT $PPID; wait', pids], stdin="started")


@posix
def test_endless_output_is_refused_at_the_limit(pids, monkeypatch):
    monkeypatch.setattr("pytest_output_economy.capture.command.MAX_BYTES", 100_000)
    with pytest.raises(CheckFailed, match="more than the limit of 100,000 bytes"):
        run(["sh", "-c", 'echo $$ > "$0"; yes', pids])


@pytest.mark.parametrize(
    ("argv", "options", "message"),
    [
        ("ruff --help", {}, "as a list of strings"),
        ([], {}, "as a list of strings"),
        (["ruff", 3], {}, "as a list of strings"),
        (["ruff --help"], {}, "Give each word separately"),
        (["no-such-tool"], {}, "not on PATH"),
        (["dist/tool"], {}, "no such file. Build it"),
        (["ruff"], {"cwd": "no-such-folder"}, "no such folder"),
        ([sys.executable, "a\0b"], {}, "null"),
    ],
)
def test_a_command_that_cannot_start_says_why(argv, options, message):
    with pytest.raises(InputError, match=message):
        run(argv, **options)


@posix
def test_a_script_that_cannot_start_says_why(tmp_path):
    script = tmp_path / "tool"
    script.write_text("#!/no/such/interpreter\n")
    with pytest.raises(InputError, match="Permission denied"):
        run(["./tool"], cwd=tmp_path)
    script.chmod(0o755)
    with pytest.raises(InputError, match="the interpreter on its #! line"):
        run(["./tool"], cwd=tmp_path)
