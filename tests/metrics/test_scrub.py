import json
from pathlib import Path

import pytest

from pytest_output_economy import measure
from pytest_output_economy.metrics.definition import Definition
from pytest_output_economy.metrics.measuring import measure_sample
from pytest_output_economy.metrics.path_placeholders import PathPlaceholders
from pytest_output_economy.metrics.sample import Part, Sample

PLACES = PathPlaceholders(Path("/home/zoë/my app"), Path("/var/pytest-of-zoe/pytest-1"), Path("/home/zoë"))


@pytest.mark.parametrize(
    ("value", "scrub", "text"),
    [
        ("9 ms, 1200 ms, 9 ms", r"\d+", "<000001> ms, <000002> ms, <000001> ms"),
        ("took 9 ms of 9", r"took (\d+)", "took <000001> ms of 9"),
        ("abc123", [r"[a-c]+1", r"\d+"], "<000001>"),
        ("nothing", r"\d*", "nothing"),
        ({"at": "t=1", "n": 2}, r"t=\S+", '{"at":"<000001>","n":2}'),
        ({"ms": 1.25, "total": 7}, r'"ms":(.+)', '{"ms":"<000001>","total":7}'),
        ({"at": "noon", "by": "noon"}, r'"at":"(.+)"', '{"at":"<000001>","by":"noon"}'),
        ({"run-1": True, "run-22": None}, r"run-\d+", '{"<000001>":true,"<000002>":null}'),
    ],
)
def test_volatile_parts_become_placeholders_of_one_width(value, scrub, text):
    page = measure(value, scrub=scrub)
    assert (page.text, page.bytes) == (text, len(text))


def test_selectors_see_what_a_scrub_hides():
    page = measure({"rows": [{"id": "a1f"}, {"id": "b2e"}]}, scrub=r"[a-f]\d[a-f]", keep={"first": "a1f"})
    assert (page.handles, page.keeps) == (("a1f", "b2e"), ("first",))
    assert sum(page.shape.values()) == page.bytes


def test_one_value_has_one_placeholder_in_both_channels():
    value = {"content": [{"type": "text", "text": "s1 s2"}], "structuredContent": {"last": "s2"}}
    assert measure(value, scrub=r"s\d").text == '<000001> <000002>{"last":"<000002>"}'


def test_a_scrub_may_match_a_tools_own_keys():
    assert measure([{"name": "get", "inputSchema": {}}], scrub="name").keeps == ("get()",)


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("/home/zoë/my app/a.py", "<root>/a.py"),
        ("file:///home/zo%C3%AB/my%20app/a.py", "file://<root>/a.py"),
        ("/home/zoë/.cache /home/zoëlle", "<home>/.cache /home/zoëlle"),
        ("/var/pytest-of-zoe/pytest-1/test_page0/v1.txt", "<tmp>/v1.txt"),
        ("/var/pytest-of-zoe/pytest-1/popen-gw3/test_page12/v1.txt", "<tmp>/v1.txt"),
    ],
)
def test_this_machines_folders_become_placeholders(text, hidden):
    assert PLACES.hide(text) == hidden


def test_a_folder_is_found_in_json_with_escapes():
    assert PLACES.hide(json.dumps(str(Path("/home/zoë/my app")))) == '"<root>"'


def test_a_one_word_folder_is_not_found_within_an_address():
    text = "/app/a.py https://example.invalid/app/a src/app/a"
    assert PathPlaceholders(Path("/app"), home=Path("/")).hide(text) == text.replace("/app", "<root>", 1)


def test_measure_takes_the_working_directory_for_the_root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = measure({"file": str(tmp_path)}, keep={"file": "^<root>$"})
    assert (page.text, page.keeps, sum(page.shape.values())) == ('{"file":"<root>"}', ("file",), 17)


def test_context_files_are_measured_as_committed_with_one_row_each():
    files = (Part("See /home/zoë/notes", label="AGENTS.md"), Part('{"id": 1}', label="rules.json"))
    page = measure_sample(Sample(files, "files"), Definition(), PLACES)
    assert (page.shape, page.refs) == ({"AGENTS.md": 20, "rules.json": 9}, 0)


def test_a_match_inside_another_does_not_cut_it_short():
    assert measure("at 2031-05-06 12:30 sharp", scrub=[r"\d+-\d+-\d+ \d+:\d+", r"-05-"]).text == "at <000001> sharp"
