import json
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_output_economy import MeasureError, measure
from pytest_output_economy.metrics import time_limit

PAGE = {"rows": [{"key": "ISS-1", "note": "see\nISS-2"}, {"key": "ISS-1"}], "total": 0}


def matches(value, selector):
    return measure(value, keep={"fact": selector}).missing == ()


@pytest.mark.parametrize(
    ("value", "selector", "refs"),
    [
        ("ISS-1 ISS-2 ISS-1", r"ISS-\d", ("ISS-1", "ISS-2")),
        ("id=7 id=8", r"id=(\d)", ("7", "8")),
        ("a: 1\nb: 2\n", r"^\w", ("a", "b")),
        (PAGE, r"^ISS-\d", ("ISS-1", "ISS-2")),
        (PAGE, "$.rows[*].key", ("ISS-1",)),
        (json.dumps(PAGE, indent=2), "$..key", ("ISS-1",)),
        ({"ids": [1, 2, None]}, "$.ids", ("1", "2")),
        ({"id": 1, "sha": "abc", "n": 2}, ["$.sha", "$.n"], ("abc", "2")),
        ({"id": 1}, [], ()),
        ("not JSON", "$.id", ()),
    ],
)
def test_refs_are_the_distinct_values_that_the_selectors_find(value, selector, refs):
    page = measure(value, refs=selector)
    assert (sorted(page.handles), page.refs) == (sorted(refs), len(refs))


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize(("value", "found"), [(None, 0), ("", 0), ([], 0), ({}, 0), (False, 1), (0, 1), (0.0, 1)])
def test_an_empty_value_is_no_match_and_a_false_one_is(form, value, found):
    assert matches(form({"total": value}), "$.total") == bool(found)


def test_an_empty_group_is_no_match():
    assert not matches("next: ", r"next: (\S*)")


def test_a_regex_on_json_searches_its_strings_and_not_its_keys():
    assert matches(PAGE, "see\nISS")
    assert not matches(PAGE, "total")


@pytest.mark.parametrize(
    ("value", "refs"),
    [
        ("@e1 button, @e12~s3 link [ref=e7]", 3),
        ("@e3 @e3~s14 [ref=e3]", 1),
        ("\x1b[1m@e1\x1b[0m", 1),
        ("bob@e1.example @e2x e3", 0),
        ({"ref": "e3", "text": "press @e3~s14"}, 1),
        ({"rows": [{"id": 0}, {"id": "0"}, {"id": None}, {"id": {"uri": "a://b"}}, {"ref": ""}]}, 2),
        ('{"id": 1, "text": "a\\n@e2"}', 2),
        ({"ISS-1": {"id": "a"}, "ISS-2": {"id": "b"}}, 2),
    ],
)
def test_the_default_refs(value, refs):
    assert measure(value).refs == refs


@pytest.mark.parametrize(
    ("value", "hints", "keeps"),
    [
        ("Hint: a\nHINT: b\nno hint: here\n", 2, ("hint",)),
        ("\x1b[33mwarning\x1b[0m: stale", 0, ("warning",)),
        ({"rows": [{"hint": "a"}, {"hint": ""}, {"hint": None}]}, 1, ("hint",)),
        ({"log": "failed\nhint: retry"}, 1, ("hint",)),
        ({"error": {"code": 0, "retriable": False, "session": ""}}, 0, ("code", "retriable")),
        ('{"next_cursor": "a", "refs_generation": 2}', 0, ("nextCursor", "refsGeneration")),
        ({f"key{number}": 1 for number in range(100)} | {"code": "E"}, 0, ("code",)),
    ],
)
def test_the_default_hints_and_keeps(value, hints, keeps):
    page = measure(value)
    assert (page.hints, page.keeps) == (hints, keeps)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"refs": "("}, "not a valid regular expression"),
        ({"refs": "a{99999999999999999999}"}, "not a valid regular expression"),
        ({"refs": "$["}, "not valid JSONPath"),
        ({"refs": "$[?@ == 1e999]"}, "not valid JSONPath"),
        ({"refs": f"$[{'9' * 5000}]"}, "not valid JSONPath"),
        ({"refs": re.compile("a")}, "refs takes non-empty strings"),
        ({"keep": {"total": ""}}, "keep takes non-empty strings"),
        ({"keep": ["$.total"]}, "keep maps a name to a selector"),
        ({"scrub": "$.time"}, "scrub takes regular expressions"),
    ],
)
def test_a_bad_selector_is_an_error_whatever_the_output(options, message):
    with pytest.raises(MeasureError, match=message):
        measure("", **options)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no timer that interrupts a search")
@pytest.mark.parametrize("options", [{"refs": "(a+)+$"}, {"keep": {"a": "(a+)+$"}}, {"scrub": "(a+)+$"}])
def test_a_regex_that_backtracks_without_end_is_stopped(monkeypatch, options):
    monkeypatch.setattr(time_limit, "SECONDS", 0.02)
    with pytest.raises(MeasureError, match="still searching"):
        measure("a" * 60 + "!", **options)
    assert signal.getsignal(signal.SIGVTALRM) is signal.SIG_DFL
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_selectors_work_outside_the_main_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(matches, "a", "a").result()


@pytest.mark.parametrize("text", ["@e3 and [ref=e3]", "[ref=e3] and [ref=e3] and @e3", "@e3 and @e3~s14"])
def test_two_spellings_of_one_ref_count_once(text):
    assert measure(text).refs == 1


def test_a_keep_that_only_a_selector_finds_is_told_from_the_recovery_field_of_its_name():
    assert measure("Try again.", keep={"hint": "Try"}).floors.selector_only_keeps == ("hint",)
    assert measure("hint: Try again.", keep={"hint": "Try"}).floors.selector_only_keeps == ()


def test_the_order_of_selectors_is_no_part_of_the_definition():
    one, other = (measure("a b", refs=order, scrub=order).definition for order in (["a", "b"], ["b", "a"]))
    assert one.stored() == other.stored() == {"refs": ["a", "b"], "scrub": ["a", "b"]}
