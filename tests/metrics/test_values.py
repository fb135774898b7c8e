import enum
import subprocess
import sys
from collections import OrderedDict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import click
import click.testing
import pydantic
import pytest
import typer
import typer.testing

from pytest_output_economy import MeasureError, measure
from pytest_output_economy.metrics.expectations import unmet_expectations


class State(enum.StrEnum):
    OPEN = "open"


@dataclass
class Row:
    id: str
    state: State = State.OPEN


class Page(pydantic.BaseModel):
    rows: list[Row]
    next_cursor: str = pydantic.Field("abc", alias="nextCursor")


@pytest.mark.parametrize(
    "value", ["Café\n", "Café\r\n", "\ufeffCafé\n", "Café\n".encode(), "Café\r\n".encode("utf-8-sig")]
)
def test_text_is_utf_8_however_it_was_saved(value):
    page = measure(value)
    assert (page.text, page.bytes, page.lines, page.failed) == ("Café\n", 6, 1, None)


@pytest.mark.parametrize(
    ("text", "lines"), [("", 0), ("\n", 1), ("a", 1), ("a\n", 1), ("a\n\n", 2), ("a\nb", 2), ("a\rb\x0c\u2028c", 1)]
)
def test_lines_are_counted_as_an_editor_counts_them(text, lines):
    assert measure(text).lines == lines


def test_colour_and_padding_are_paid_for():
    assert measure("\x1b[31mno\x1b[0m  ").bytes == 13


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"b": "é\n", "a": [1, None]}, '{"b":"é\\n","a":[1,null]}'),
        ([], "[]"),
        (Row("ISS-1"), '{"id":"ISS-1","state":"open"}'),
        (Page(rows=[Row("a")]), '{"rows":[{"id":"a","state":"open"}],"nextCursor":"abc"}'),
        ([Page(rows=[])], '[{"rows":[],"nextCursor":"abc"}]'),
        (OrderedDict(due=date(2026, 1, 2), pair=(1, 2)), '{"due":"2026-01-02","pair":[1,2]}'),
        ({7: "seven"}, '{"7":"seven"}'),
    ],
)
def test_a_structure_is_compact_json_in_its_own_order(value, text):
    page = measure(value)
    assert (page.text, page.bytes, page.lines) == (text, len(text.encode()), 1)
    assert sum(page.shape.values()) == page.bytes


def test_selectors_and_defaults_see_into_models():
    page = measure(Page(rows=[Row("a"), Row("b")]), keep={"state": "$.rows[0].state"})
    assert (page.handles, page.keeps) == (("a", "b"), ("nextCursor", "state"))


@pytest.mark.parametrize("value", [{"log": "a\r\nb", "path": "c:\\r\\n"}, '{"log":"a\\r\\nb","path":"c:\\\\r\\\\n"}'])
def test_crlf_within_json_strings_becomes_lf(value):
    assert measure(value).text == '{"log":"a\\nb","path":"c:\\\\r\\\\n"}'


@pytest.mark.parametrize("text", [False, True])
def test_a_process_is_stdout_then_stderr(text):
    script = "import sys; sys.stderr.write('err\\n'); sys.stderr.flush(); print('out', end=''); sys.exit(3)"
    page = measure(subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, text=text))
    assert (page.text, page.lines, page.failed, page.shape) == ("outerr\n", 1, True, {"stdout": 3, "stderr": 4})


def test_a_process_whose_output_was_not_captured_is_not_zero_bytes():
    with pytest.raises(MeasureError, match="capture_output=True"):
        measure(subprocess.CompletedProcess([], 0))


def greet(name: str):
    print("careful", file=sys.stderr)
    print(f"hello {name}")
    if name == "crash":
        raise ValueError


def run_click(name):
    return click.testing.CliRunner().invoke(click.command()(click.argument("name")(lambda name: greet(name))), [name])


def run_typer(name):
    app = typer.Typer()
    app.command()(greet)
    return typer.testing.CliRunner().invoke(app, [name])


@pytest.mark.parametrize("run", [run_click, run_typer])
def test_a_runner_result_is_stdout_then_stderr_and_a_crash_is_an_error(run):
    page = measure(run("Bob"))
    assert (page.text, page.failed) == ("hello Bob\ncareful\n", False)
    assert measure(run("crash")).failed


@pytest.mark.parametrize("fixture", ["capsys", "capsysbinary"])
def test_captured_streams_are_stdout_then_stderr(request, fixture):
    capture = request.getfixturevalue(fixture)
    greet("Bob")
    assert measure(capture.readouterr()).text == "hello Bob\ncareful\n"


@pytest.mark.parametrize(("value", "name"), [(None, "NoneType"), (3, "int"), ((1, 2), "tuple"), (Row, "type")])
def test_another_value_is_an_error_that_names_its_type_and_the_hook(value, name):
    with pytest.raises(MeasureError, match=f"type {name}.*pytest_output_economy_sample"):
        measure(value)


def test_a_member_that_is_not_json_is_named():
    with pytest.raises(MeasureError, match="Path, which is not JSON"):
        measure({"file": Path("a")})


@pytest.mark.parametrize(
    ("value", "options", "problem"),
    [
        (subprocess.CompletedProcess([], 1, "boom"), {}, "a crash is never a saving"),
        (subprocess.CompletedProcess([], 0, "fine"), {"error": True, "keep": {"a": "fine"}}, "but it succeeded"),
        ("boom", {"error": True}, "must tell the agent something"),
        ("boom", {"keep": {"cause": "E_STALE"}}, "the keep 'cause' is gone"),
        (subprocess.CompletedProcess([], 1, "boom"), {"error": True, "keep": {"cause": "boom"}}, None),
        ({"code": "E_STALE"}, {"error": True}, None),
    ],
)
def test_an_error_must_be_expected_and_tell_something(value, options, problem):
    problems = unmet_expectations(measure(value, **options))
    assert problem in problems[0] if problem else problems == []
