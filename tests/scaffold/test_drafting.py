import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy.metrics.measuring import measure
from pytest_output_economy.scaffold.drafting import version_scrub
from pytest_output_economy.scaffold.error_keeps import error_keeps


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Error: not signed in.\nRun `shop login`, then retry.", ["Error: not signed in", "shop login"]),
        ("No such order; try shop list", ["No such order", "try shop list"]),
        (
            "usage: shop [-h]\n  [--mode M]\nshop: error: invalid choice: 'c' (choose from 'a', 'b')",
            ["shop: error: invalid choice: 'c'", "choose from 'a', 'b'"],
        ),
        ("fatal: no remote\nTo add one, run:\n\n    shop remote add", ["fatal: no remote", "shop remote add"]),
        ('Traceback (most recent call last):\n  File "a.py"\n    use(x)\nKeyError: 1', ["KeyError: 1"]),
        ("\x1b[31merror\x1b[0m: the disk is full\nhint: free some", [": the disk is full", "hint: free some"]),
        ('{"message": "No such order", "next": "Use shop list"}', ["No such order", "Use shop list"]),
        ("$5 is too little. Please add more.", ["$5 is too little", "Please add more"]),
        ("usage: shop ORDER", ["usage: shop ORDER"]),
        ("404", ["4"]),
    ],
)
def test_an_error_keeps_its_cause_and_its_remedy(text, kept):
    keeps = error_keeps(measure(text))
    assert [re.search(selector, text)[0] for selector in keeps.values()] == kept
    assert not measure(text, keep=keeps).missing


PIECES = [
    "Error: ",
    "usage: ",
    "try ",
    "run:",
    "`",
    "'",
    "\n",
    "\n  ",
    ". ",
    " (",
    ")",
    "$",
    "\\",
    "***",
    "\x1b[1m",
    "né",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_the_keeps_of_any_error_match_it(text, as_json):
    output = json.dumps({"message": text}) if as_json else f"{text}!"
    assert not measure(output, keep=error_keeps(measure(output))).missing


@pytest.mark.parametrize(
    ("text", "release"),
    [
        ("shop v1.9.0.", "shop v1.10.0rc1."),
        ("Shop (0.1.dev3) or 2.0.1-beta.2+abc", "Shop (0.1.dev3) or 2.0.1"),
        ("shop 1.9\nUsage", "shop 1.10\nUsage"),
        ("Usage: shop\nVersion: 9.9", "Usage: shop\nVersion: 10.0.1"),
    ],
)
def test_a_version_scrub_fits_the_next_release_too(text, release):
    scrub = version_scrub(text)
    assert measure(text, scrub=scrub).text == measure(release, scrub=scrub).text


def test_an_address_or_a_default_is_no_version():
    assert version_scrub("Usage: shop\n--host  127.0.10.1\n--wait  2.5 seconds") is None
