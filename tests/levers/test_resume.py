import json

import pytest

from pytest_output_economy.levers import resume_pack

pytestmark = pytest.mark.usefixtures("project")


def test_the_objective_and_open_threads_come_first_and_content_is_only_pointed_at():
    checkpoint = {
        "files": [{"path": "src/app.py", "line": 12, "text": "half done", "content": "print(1)\n" * 100}],
        "transcript": "x" * 5_000,
        "open_threads": ["Is the\ncache safe?"],
        "objective": "Ship the parser.",
    }
    assert resume_pack(json.dumps(checkpoint), source="c.json").splitlines() == [
        "Objective: Ship the parser.",
        "Open threads:",
        "- Is the cache safe?",
        "Files:",
        "- src/app.py:12 half done [cut 1,014 bytes: content]",
        "Not shown:",
        "- transcript (5,000 bytes)",
        "In full: c.json",
    ]


def test_a_brief_has_at_most_120_lines_and_counts_what_it_cut():
    lists = {key: [f"{key} {n}" for n in range(100)] for key in ("open_threads", "next_steps", "files")}
    lines = resume_pack(json.dumps({"objective": "word " * 900, **lists})).splitlines()
    assert len(lines) == 120
    assert lines[0].endswith("word [cut 3,500 bytes]")
    assert "- open_threads 99" in lines
    assert lines[-5:-1] == ["- next_steps 12", "[cut 87 of 100]", "Files:", "[cut 100 of 100]"]


def test_no_checkpoint_gives_a_brief_and_exit_0(project):
    project.cli("lever", "resume").passes("no-checkpoint", ".output-economy/checkpoint.json")
    assert project.cli("lever", "resume", "gone.json", "--json").passes().json["text"].startswith("no-checkpoint")


def test_the_command_reads_the_default_checkpoint(project):
    project.write(".output-economy/checkpoint.json", '\ufeff{"objective": "Ship."}\r\n')
    project.cli("lever", "resume").passes("Objective: Ship.")


@pytest.mark.parametrize(("text", "cause"), [('{"objective": ', "not valid JSON"), ("[]", '"objective" string')])
def test_a_broken_checkpoint_is_passed_on_whole_and_the_cause_is_told(project, caplog, text, cause):
    project.write("c.json", text)
    assert project.cli("lever", "resume", "c.json").passes().stdout == text
    assert cause in caplog.text
    project.cli("savings").passes("Last failure of resume-pack", cause)
