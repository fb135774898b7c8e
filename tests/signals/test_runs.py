"""Signals through pytest and the command."""

import json
import re
import sys
from pathlib import Path

import mcp  # noqa: F401  (pytester would forget it after each run)
import pytest

from tests.project import BASELINE

PYTHON = json.dumps(sys.executable)
WIRE_SERVER = json.dumps(str(Path(__file__).parents[1] / "capture" / "wire_server.py"))
SIGNALS = "--output-economy-signals"

# It takes the ref beside "Pay", and looks again if there is none.
READER = r"""
import re, sys
open("asked", "w").close()
prompt = sys.stdin.read()
found = re.search(r"(@e\d+) Pay", prompt)
print("RETRY" if "RETRY" in prompt else f"press {found[1]}" if found else "snapshot")
"""

TEST = """
def test_screen(output_economy):
    screen = output_economy.check("screen", {shown!r})
    output_economy.quiz("pay", shown=screen, task="Pay.", expect=["press @e2"])
    output_economy.probe("flaky", lambda: open("probed", "x").close(), runs=4, target_p95=600)
"""


@pytest.fixture
def project(project):
    project.write("reader.py", READER)
    project.settings(f'models.reader = {{ command = [{PYTHON}, "-S", "reader.py"] }}')
    project.write("test_screen.py", TEST.format(shown="@e1 Back\n@e2 Pay"))
    return project


def rows(outcome):
    return [re.split(r" {2,}", line.strip()) for line in outcome.text.splitlines()]


def signals(project, *arguments):
    """Return each signal of a run that passes, by name."""
    project.pytest(*arguments, "--output-economy-results=run.json").passes()
    return {each["name"]: each for each in project.cli("signals", "run.json", "--json").json["runs"][0]["signals"]}


def test_nothing_is_asked_or_probed_without_the_option(project):
    assert "quizzes" not in project.update().passes().text
    assert not (project.root / "asked").exists()
    assert not (project.root / "probed").exists()


def test_a_dry_run_prints_the_prompts_and_calls_nothing(project):
    project.pytest("--output-economy-signals-dry-run").passes("<output>\n@e1 Back\n@e2 Pay\n</output>\n\nTask: Pay.")
    assert not (project.root / "asked").exists()
    assert not (project.root / "probed").exists()


def test_bad_signals_change_neither_the_exit_code_nor_the_baseline(project):
    project.write("test_screen.py", TEST.format(shown="Back, Pay"))
    project.adopt()
    before = project.read(BASELINE)
    outcome = project.update(SIGNALS).passes("nothing to update", "600.00 s, met  3/4 (75%)  3 x FileExistsError")
    assert ["pay", "9", "reader", "0/1", "1", "0", "replied: snapshot"] in rows(outcome)
    assert project.read(BASELINE) == before


def test_a_model_that_cannot_answer_is_unavailable_not_a_zero(project):
    project.write("reader.py", "raise SystemExit('no weights')")
    outcome = project.pytest(SIGNALS).passes()
    assert ["pay", "16", "reader", "unavailable", "-", "-", "exit code 1: no weights"] in rows(outcome)
    project.settings("")
    project.pytest(SIGNALS).passes("no model is named in the `models` setting")


def test_two_wordings_are_compared_beside_their_bytes(project):
    project.settings(f'models.reader.command = [{PYTHON}, "-S", "reader.py"]\nsignals.repeats = 2')
    project.pytest(SIGNALS, "-n", "1", "--output-economy-results=full.json").passes()
    project.write("test_screen.py", TEST.format(shown="Back, Pay"))
    project.pytest(SIGNALS, "--output-economy-results=terse.json").passes()
    assert rows(project.cli("signals", "full.json", "terse.json").passes())[2:4] == [
        ["pay", "full.json", "16", "reader", "2/2", "34% to 100%", "0", "0"],
        ["pay", "terse.json", "9", "reader", "0/2", "0% to 66%", "2", "0", "replied: snapshot"],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 1, "records": []}', "run.json: has no signals"),
        ('{"version": 1, "records": [], "attachments": {"signal": [{"kind": "quiz"}]}}', "a signal is malformed"),
        ("[]", "not a results file"),
    ],
)
def test_the_command_refuses_a_file_without_signals(project, content, message):
    project.write("run.json", content)
    project.cli("signals", "run.json").exits(2, message)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('quiz("q", shown="", task="Pay.", expect=["("])', "is not a valid regular expression"),
        ('quiz("q", shown="", task="Pay.", expect=[])', "A quiz needs something to expect"),
        ('probe("p", "ls -l")', "Give the command as a list"),
    ],
)
def test_a_mistake_in_the_arguments_fails_even_without_the_option(project, call, message):
    project.write("test_screen.py", f"def test_it(output_economy): output_economy.{call}")
    project.pytest().fails(message)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ('model = "small"', "give a model a command, or both a url and a model"),
        ('url = "http://127.0.0.1/v1", model = "small", key = "sk-secret"', "unknown key 'key'"),
        ('url = "http://127.0.0.1/v1", model = "small", key_env = "sk-secret"', "never the key"),
        ('url = "http://me:sk-secret@127.0.0.1/v1", model = "small"', "with no password in it"),
    ],
)
def test_a_bad_model_is_refused_without_printing_a_key(project, model, message):
    project.settings(f"models.small = {{ {model} }}")
    assert "sk-secret" not in project.pytest(SIGNALS).exits(4, message).text


def test_a_workflow_yields_a_quiz_for_each_step_that_uses_a_ref_or_retries(project):
    project.write(
        "test_screen.py",
        r"""
        def test_session(output_economy):
            with output_economy.workflow("w", recovery="code", help="press REF", refs=r"@e\d+|job-\d+") as flow:
                flow.step("orient", "@e1 Back\n@e2~s1 Pay\n@e2 Pay job-7", scrub=r"job-\d+")
                flow.step("pay", "code: LATE", uses="@e2~s1", error=True)
                flow.step("again", "paid", retry_of="pay")
                flow.step("back", "ok", uses="@e1", task="Go back.")
                flow.step("hold", "ok", uses="@e2", expect="--hold")
                flow.step("poll", "ok", uses="job-7")
        """,
    )
    found = signals(project, SIGNALS)
    assert found.pop("workflow.w.poll")["why"] == "a scrub hides a ref that the step uses"
    passed = {name.removeprefix("workflow.w."): each["scores"][0]["passed"] for name, each in found.items()}
    assert passed == {"pay": 1, "again": 1, "back": 0, "hold": 0}

    prompt = signals(project, "--output-economy-signals-dry-run")["workflow.w.back"]["prompt"]
    assert "<output>\npress REF\n\n[orient]\n@e1 Back\n" in prompt
    assert "[again]\npaid\n</output>\n\nTask: Go back." in prompt

    project.write("reader.py", "print('press @e1 @e2')")
    assert signals(project, SIGNALS)["workflow.w.pay"]["scores"][0]["wrong"] == 1


def test_declared_signals_are_skipped_until_asked_for_and_never_fail(project):
    project.write("test_screen.py", "")
    project.write("screen.txt", "@e2 Pay")
    project.write(
        "signals.economy.toml",
        f"""
        quiz = [
            {{ name = "pay", file = "screen.txt", task = "Pay.", expect = "press @e2" }},
            {{ name = "lost", file = "absent.txt", task = "Pay.", expect = "press @e2" }},
        ]
        probe = [
            {{ name = "exits", run = [{PYTHON}, "-Sc", "raise SystemExit(3)"], runs = 2 }},
            {{ name = "absent", run = ["no-such-tool"] }},
            {{ name = "unset", run = ["tool", "{{env:UNSET_FOR_THIS_TEST}}"] }},
            {{ name = "function", call = "html:escape", input = "screen.txt", target_p95 = 1e-12 }},
            {{ name = "tool", command = [{PYTHON}, {WIRE_SERVER}], tool = "fail", runs = 3 }},
        ]
        """,
    )
    project.pytest().passes("7 skipped")
    found = signals(project, SIGNALS)
    assert found["pay"]["scores"][0]["passed"] == 1
    assert "absent.txt: cannot be read" in found["lost"]["why"]
    assert found["exits"]["failures"] == {"exit code 3": 2}
    assert "it is not on PATH" in found["absent"]["why"]
    assert "UNSET_FOR_THIS_TEST is not set" in found["unset"]["why"]
    assert (found["function"]["runs"], found["function"]["bytes"]) == (20, 7)
    assert found["tool"]["failures"] == {"error code E_STALE": 3}
    project.cli("signals", "run.json").passes(", missed")


def test_a_secret_in_a_prompt_stays_out_of_the_results(project):
    project.write("a.economy.toml", '[[quiz]]\nname = "q"\nfile = "out.txt"\ntask = "Log in."\nexpect = "login"\n')
    project.write("out.txt", "password=Zq9Zq9\n")
    project.pytest("--output-economy-signals-dry-run", "--output-economy-results=results.json").passes("password=***")
    assert "password=***" in (project.root / "results.json").read_text()
