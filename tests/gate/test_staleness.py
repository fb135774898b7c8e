"""Rule 1: which differences make a stored entry stale."""

import pytest

from pytest_output_economy import measure
from pytest_output_economy.gate.entry import entry_of
from pytest_output_economy.gate.staleness import as_version_1, is_same_output, settled
from tests.outputs import tool

ENTRY = {"version": 2, "bytes": 9, "words": 24, "fields": ["id"], "recorded_on": "here", "checksum": "a"}


def tools(*names, **descriptions):
    return entry_of(measure([tool(name, descriptions.get(name, "Find things.")) for name in names]))


def context(**files):
    """Each file is its bytes and words. A lazy one has no bytes."""
    parts = {name: {"text_words": words, "bytes": size} for name, (size, words) in files.items()}
    parts |= {name: {"text_words": words} for name, (size, words) in files.items() if size is None}
    return {"version": 2, "parts": parts}


@pytest.mark.parametrize(
    ("stored", "measured", "stands"),
    [
        ({}, {"recorded_on": "there", "checksum": "b"}, True),
        ({}, {"words": 12}, True),
        ({}, {"words": 11}, False),
        ({}, {"words": 48}, True),
        ({}, {"words": 49}, False),
        ({"words": 11}, {"words": 1}, True),
        ({"words": 12}, {"words": 1}, False),
        ({}, {"bytes": 10}, False),
        ({}, {"fields": ["id", "title"]}, False),
        ({}, {"help": ["-q"]}, False),
        ({"help": ["-q"]}, {}, False),
        ({"views": {"text": {"words": 20}}}, {"views": {"text": {"words": 20}, "structured": {"words": 21}}}, True),
        ({"views": {"text": {"words": 20}, "structured": {"words": 21}}}, {"views": {"text": {"words": 20}}}, True),
        ({"views": {"text": {"refs": 2}}}, {"views": {"text": {"refs": 2}, "structured": {"refs": 1}}}, False),
        ({"views": {"text": {"refs": 2}, "structured": {"refs": 1}}}, {"views": {"text": {"refs": 2}}}, False),
    ],
)
def test_only_rough_counts_and_notes_may_differ(stored, measured, stands):
    stored, measured = ENTRY | stored, ENTRY | measured
    assert settled(stored, measured) is (stored if stands else measured)
    assert is_same_output(stored, measured) is stands


def test_a_new_tool_leaves_the_part_that_follows_it_alone():
    parts = settled(tools("a", "c"), tools("a", "b", "c"))["parts"]
    assert {name: part.get("follows") for name, part in parts.items()} == {"a": None, "b": "a", "c": "a"}


def test_a_part_is_stale_once_the_one_that_it_follows_comes_later():
    parts = settled(tools("a", "b", "c"), tools("b", "a", "c"))["parts"]
    assert {name: part.get("follows") for name, part in parts.items()} == {"a": None, "b": None, "c": "b"}


def test_a_tool_that_changed_is_written_anew():
    measured = tools("a", "b", b="Find more things.")
    assert settled(tools("a", "b"), measured) == measured
    assert not is_same_output(tools("a", "b"), measured)


def test_a_lazy_file_asks_for_no_update_but_is_counted_anew_with_the_rest():
    stored = context(rules=(90, 20), notes=(None, 20))
    assert settled(stored, context(rules=(90, 20), notes=(None, 900))) is stored
    measured = context(rules=(80, 19), notes=(None, 21))
    assert settled(stored, measured) == measured


def test_an_entry_is_the_same_output_as_its_own_version_1():
    new = entry_of(measure("id,title\nA-1,Crash\n  hint: see @e1"))
    old = {"bytes": 34, "lines": 3, "media": 0, "refs": 1, "hints": 0, "keeps": []}
    assert (new["refs"], new["hints"]) == (2, 1)
    assert is_same_output(old, new)
    assert is_same_output(new, old)
    assert not is_same_output(old | {"refs": 2}, new)
    assert not is_same_output(new, old | {"refs": 2})
    assert not is_same_output(None, new)


def test_a_tool_list_has_those_keeps_of_version_1_that_it_still_offers():
    new = entry_of(measure([tool("find(all)", query={"type": "string"}), tool("close", description="")]))
    offered = ["close()", "find(all)()", "find(all)() description", "find(all)(query)"]
    gone = ["close() description", "find(all)(limit)", "open()"]
    assert as_version_1(new, like={"keeps": offered + gone})["keeps"] == offered


def test_a_list_of_version_1_counted_the_members_that_say_how_to_cache_it():
    listing = {"prompts": [{"name": "triage"}], "ttlMs": 0}
    new = entry_of(measure(listing))
    old = as_version_1(new, like={"shape": {"$": 1}})
    assert (new["bytes"], old["bytes"], old["shape"]) == (31, 41, {"$": 1})


def test_version_1_calls_the_keeps_that_only_a_selector_found_stand_ins():
    new = entry_of(measure("Try again.", keep={"hint": "Try"}))
    assert as_version_1(new, like={})["stand_ins"] == ["hint"]
