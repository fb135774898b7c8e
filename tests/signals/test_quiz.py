import pytest

from pytest_output_economy.signals.quiz import Quiz
from pytest_output_economy.signals.results import Score

QUIZ = Quiz("pay", "@e3 Pay", "Pay.", expect=(r"press @e3\b", r"^wait$"), forbid=("close", "snapshot"))


@pytest.mark.parametrize(
    ("reply", "mark"),
    [
        ("press @e3\nwait", "passed"),
        ("press @e3\r\nwait\r\n", "passed"),
        ("The snapshot has it, so do not close:\n```sh\npress @e3\nwait\n```\nDone.", "passed"),
        ("<think>close? snapshot?</think>press @e3\nwait", "passed"),
        ("<think>press @e3\nwait\n</think>I cannot tell.", "wrong"),
        ("press @e3", "wrong"),
        ("press @e31\nwait", "wrong"),
        ("press @e3\nwait\nclose", "wrong"),
        ("snapshot\nclose", "wrong"),
        ("snapshot", "observed"),
        ("ui --help", "observed"),
        ("snapshot && press @e3\nwait", "observed"),
    ],
)
def test_a_reply_passes_looks_again_or_is_wrong(reply, mark):
    assert QUIZ.mark(reply) == mark


def test_a_look_that_was_asked_for_passes():
    assert Quiz("look", "", "List the buttons.", expect=("--interactive",)).mark("snapshot --interactive") == "passed"


def test_the_prompt_holds_the_output_and_the_task_as_they_are():
    prompt = Quiz("json", '{"a": "{task}"}', "Read {a}.", expect=("a",)).prompt
    assert '\n{"a": "{task}"}\n' in prompt
    assert "Task: Read {a}." in prompt


@pytest.mark.parametrize(
    ("passed", "wrong", "interval"), [(3, 2, (0.2307, 0.8824)), (0, 10, (0, 0.2775)), (10, 0, (0.7225, 1))]
)
def test_the_interval_is_wilsons_over_the_replies_that_came(passed, wrong, interval):
    assert Score("m", passed, wrong=wrong, unavailable=7).interval == pytest.approx(interval, abs=1e-4)


def test_one_reply_has_no_interval():
    assert Score("m", passed=1).interval is None
