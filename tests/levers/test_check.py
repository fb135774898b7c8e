import itertools
import json
import re
import subprocess
import sys
from contextlib import ExitStack
from functools import cache

import pytest

from pytest_output_economy.errors import CheckFailed, MeasureError
from pytest_output_economy.plugin.fixture import OutputEconomy
from pytest_output_economy.recorder import Recorder, RunOptions
from pytest_output_economy.settings import Settings

PAGE = "@e1 button    Save\n@e2 link      Home\n@e3 textbox   Name\nnext: abcdef\n"
CURSOR = {"cursor": r"next: (\S+)"}


def squeeze(text):
    return "\n".join(" ".join(line.split()) for line in text.splitlines())


@pytest.fixture
def lever(tmp_path):
    """The method on a fixture of its own, so that these surfaces stay out of our baseline."""
    return OutputEconomy(cache(lambda: Recorder(Settings(tmp_path), RunOptions(tmp_path))), ExitStack(), tmp_path).lever


def test_a_safe_lever_passes_and_reports_its_saving(lever):
    proof = lever("squeeze", squeeze, PAGE, keep=CURSOR, min_saving=0.1)
    assert (proof.before.bytes, proof.after.bytes, proof.after.refs) == (70, 59, 3)
    assert proof.saving == 11 / 70


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda text: text + "!", "larger: 70 -> 71 bytes"),
        (lambda text: text.replace("@e2", "@e9"), "loses 1 of 3 refs: @e2$"),
        (lambda text: text.replace("next: abcdef", ""), "loses keeps: cursor"),
        (lambda text: text.replace("abcdef", "abc"), "changes the keep 'cursor': 'abcdef' became 'abc'"),
        (lambda text: " ", "the result is empty"),
        (lambda text: 1 / 0, "raised ZeroDivisionError"),
        (lambda text: sys.exit(0), "raised SystemExit"),
        (lambda text, calls=itertools.count(): f"{squeeze(text)} {next(calls)}", "not the same twice"),  # noqa: B008
    ],
)
def test_an_unsafe_lever_fails_and_says_why(lever, function, message):
    with pytest.raises(CheckFailed, match=message):
        lever("unsafe", function, PAGE, keep=CURSOR)


def test_too_small_a_saving_fails(lever):
    with pytest.raises(CheckFailed, match=r"saves 15.7% \(70 -> 59 bytes\), under min_saving of 16.0%"):
        lever("squeeze", squeeze, PAGE, min_saving=0.16)


def test_a_ref_may_be_written_another_way(lever):
    assert lever("short", lambda text: "@e3 @e4", "[ref=e3] and @e4~s12").after.refs == 2


@pytest.mark.parametrize("key", ["padding", "_meta"])
def test_a_lever_that_changes_its_input_fails(lever, key):
    def trim(value):
        value.pop(key, None)
        return value

    with pytest.raises(CheckFailed, match="changed its input"):
        lever("trim", trim, {"content": [{"type": "text", "text": "@e1"}], key: {"a": 1}})


def test_recovery_fields_need_no_selector(lever):
    page = {"items": [{"id": 7, "body": "long"}], "nextCursor": "abcdef", "hint": "Pass the cursor."}
    with pytest.raises(CheckFailed, match="loses keeps: hint\nit changes the keep 'nextCursor'"):
        lever("slim", lambda page: {"items": [{"id": 7}], "nextCursor": "abc"}, page)


def test_a_keep_that_selects_a_container_lets_its_contents_shrink(lever):
    page = {"items": [{"id": 7, "body": "long"}]}
    assert lever("slim", lambda page: {"items": [{"id": 7}]}, page, keep={"items": "$.items"}).saving > 0


def test_channels_count_only_between_mcp_results(lever):
    data = {"nextCursor": "abc"}
    result = {"content": [{"type": "text", "text": json.dumps(data)}], "structuredContent": data}
    assert lever("unwrap", lambda result: result["structuredContent"], result).after.keeps == ("nextCursor",)
    assert lever("one-copy", lambda result: {"content": result["content"]}, result).saving > 0
    with pytest.raises(CheckFailed, match="loses keeps: structured:nextCursor"):
        lever("hollow", lambda result: result | {"structuredContent": {"page": 1}}, result)


def tool_list(**parameter):
    schema = {"type": "object", "properties": {"state": {"type": "string", **parameter}}}
    return {"tools": [{"name": "search", "description": "Find issues.", "inputSchema": schema}]}


def test_a_tool_list_may_lose_only_what_means_nothing(lever):
    states = ["open", "closed"]
    tools = tool_list(title="State", enum=states)
    assert lever("titles", lambda _: tool_list(enum=states), tools).losses == ()
    with pytest.raises(CheckFailed, match=r'search\(state\) no longer accepts "closed"'):
        lever("values", lambda _: tool_list(enum=["open"]), tools)


def test_losing_all_media_fails(lever):
    caption, image = {"type": "text", "text": "The page."}, {"type": "image", "data": "AAAA", "mimeType": "image/png"}
    with pytest.raises(CheckFailed, match="media bytes fell from 4 to 0"):
        lever("blind", lambda _: {"content": [caption]}, {"content": [caption, image]})


def test_a_result_that_starts_to_read_as_an_error_fails(lever):
    with pytest.raises(CheckFailed, match="it now reads as an error"):
        lever("swallowed", lambda _: "Error: too long", "Three issues are open, and two are closed.")


@pytest.mark.parametrize(
    ("value", "result", "loss"),
    [
        ({"title": "Login fails", "body": "On Safari."}, {"title": "Login fails"}, "field.*body"),
        ("one two three four five six seven eight nine ten eleven twelve", "one two", "from 12 to 2"),
    ],
)
def test_lost_fields_and_words_are_reported_and_fail_only_a_lossless_lever(lever, value, result, loss):
    [reported] = lever("filter", lambda _: result, value).losses
    assert re.search(loss, reported)
    with pytest.raises(CheckFailed, match=loss):
        lever("strict", lambda _: result, value, lossless=True)


def test_more_media_is_larger(lever):
    def image(data):
        return {"content": [{"type": "image", "data": data, "mimeType": "image/png"}]}

    with pytest.raises(CheckFailed, match="4 -> 8 media bytes"):
        lever("image", lambda result: image("AAAAAAAA"), image("AAAA"))


def test_an_error_must_be_declared_and_stay_an_error(lever):
    def done(code, text):
        return subprocess.CompletedProcess([], code, text)

    failure, options = done(1, "error:   disk full"), {"keep": {"cause": "disk full"}, "error": True}
    assert lever("error", lambda _: done(1, "disk full"), failure, **options).saving == 0.5
    with pytest.raises(CheckFailed, match="the input: it is an error"):
        lever("undeclared", lambda _: "disk full", failure)
    with pytest.raises(CheckFailed, match="but it succeeded"):
        lever("hidden", lambda _: done(0, "disk full"), failure, **options)
    with pytest.raises(CheckFailed, match="a crash is never a saving"):
        lever("crash", lambda _: done(1, "oops"), done(0, "all is well"))


def test_scrub_lets_a_volatile_part_differ(lever):
    calls = itertools.count()
    assert lever("stamp", lambda text: f"log {next(calls)}", "a long log of things", scrub=r"\d+").saving > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [({"refs": r"ISS-\d+"}, "refs matches nothing in the input"), ({"keep": {"total": "total"}}, "lacks the keeps")],
)
def test_a_selector_that_guards_nothing_fails(lever, options, message):
    with pytest.raises(CheckFailed, match=message):
        lever("squeeze", squeeze, PAGE, **options)


@pytest.mark.parametrize(
    ("name", "function", "options", "message"),
    [
        ("a", squeeze, {"min_saving": 40}, "0.4 for 40%"),
        ("a", "squeezed", {}, "a function of one argument"),
        ("a", lambda text: None, {}, "the lever's result: cannot measure a value of type NoneType"),
        ("", squeeze, {}, "non-empty printable"),
    ],
)
def test_bad_arguments_are_named(lever, name, function, options, message):
    with pytest.raises(MeasureError, match=message):
        lever(name, function, PAGE, **options)


def test_the_gate_holds_the_saving_and_caps_spare_the_input(project):
    def write(function):
        test = f"def test_it(output_economy):\n    output_economy.lever('trim', {function}, '   @e1   ')\n"
        project.write("test_lever.py", test)

    project.settings('caps = { "*" = { bytes = 8 } }')
    write("str.strip")
    project.adopt()
    assert {name: entry["bytes"] for name, entry in project.baseline.items()} == {
        "lever.trim.before": 9,
        "lever.trim.after": 3,
    }
    write("str.lstrip")
    project.update().fails("lever.trim.after grew: 3 -> 6 bytes")
    write("str")
    project.check().fails("over the cap of 8")


def test_a_lever_can_be_declared(project):
    def declare(keys):
        project.write("page.economy.toml", f'[[lever]]\nname = "page"\nfile = "page.txt"\n{keys}')

    project.write("page.txt", PAGE)
    project.write("shrink.py", "def squeeze(text): return ' '.join(text.split())\ndef head(text): return text[:20]\n")
    declare('function = "shrink:squeeze"\nmin_saving = 0.1\nkeep = { cursor = "next: .+" }')
    project.update().passes()
    assert project.baseline["lever.page.after"]["keeps"] == ["cursor"]
    declare('function = "shrink:head"')
    project.check().fails("page.economy.toml:1", "loses 2 of 3 refs: @e2, @e3")
    declare('function = "shrink:squeeze"\nmin_saving = 40')
    project.check().exits(4, "0.4 for 40%")


def test_what_a_declared_lever_drops_is_reported_until_it_is_lossless(project):
    declaration = '[[lever]]\nname = "slim"\nfile = "issue.json"\nfunction = "shrink:slim"\n'
    project.write("issue.json", '{"title": "Login fails", "body": "On Safari."}')
    project.write("shrink.py", "def slim(text): return {'title': 'Login fails'}\n")
    project.write("issue.economy.toml", declaration)
    project.update().passes("what levers drop", "body")
    project.write("issue.economy.toml", declaration + "lossless = true\n")
    project.check().fails("body")
