"""Rule 3 where one waiver's figures are not the whole story: parts, rough counts, and pushes that have merged."""

import pytest

from pytest_output_economy.gate.entry import with_totals
from pytest_output_economy.gate.losses import is_within, named_losses
from pytest_output_economy.gate.waiver_files import Waiver
from pytest_output_economy.gate.waiver_rules import Leeway, judge_changes

BRANCH, MERGED, SUMMED = Leeway(), Leeway(merged=True), Leeway(merged=True, repeatedly=True)


def unwaived(base, head, waivers, leeway=BRANCH):
    waivers = [Waiver("s", "r", **fields) for fields in waivers]
    changes = judge_changes({"version": 2} | base, {"version": 2} | head, waivers, leeway)
    return [name for change in changes if not change.waivers for name in change.names or [change.metric]]


def eager(size, lines=1, words=10, **facts):
    return {"type": "eager file", "bytes": size, "lines": lines, "text_words": words, **facts}


def lazy(words):
    return {"type": "lazy file", "text_words": words}


def files(**parts):
    return with_totals({"version": 2, "parts": parts})


def part(name, start, end):
    return {"parts": {name: (start, end)}}


@pytest.mark.parametrize(
    ("head", "waivers", "leeway", "left"),
    [
        (files(a=eager(120), b=eager(100)), [part("a", 100, 120)], BRANCH, []),
        (files(a=eager(120), b=eager(100)), [part("a", 100, 110), part("a", 110, 120)], BRANCH, []),
        (files(a=eager(120), b=eager(100)), [part("a", 100, 110)], BRANCH, ["bytes"]),
        (files(a=eager(120), b=eager(100)), [part("a", 100, 130)], BRANCH, ["bytes"]),
        (files(a=eager(120), b=eager(100)), [part("a", 100, 130)], MERGED, []),
        (files(a=eager(120), b=eager(100)), [part("b", 100, 120)], BRANCH, ["bytes"]),
        (files(a=eager(120), b=eager(101)), [part("a", 100, 120)], BRANCH, ["bytes"]),
        (files(a=eager(120), b=eager(99), c=eager(1, 0)), [part("a", 100, 120)], BRANCH, []),
        (files(a=eager(100), b=eager(100), c=eager(5)), [part("c", 0, 5)], BRANCH, []),
        (files(a=eager(120, 3), b=eager(100)), [part("a", 100, 120)], BRANCH, []),
        (files(a=eager(120, 3), b=eager(100, 2)), [part("a", 100, 120)], BRANCH, ["lines"]),
        (files(a=eager(120, 3), b=eager(96, 2)), [part("a", 100, 120)], BRANCH, []),
        (files(a=eager(120, 3), b=eager(97, 2)), [part("a", 100, 120)], BRANCH, ["lines"]),
        (files(a=eager(120, 3), b=eager(100)), [{"spans": {"bytes": (200, 220)}}], BRANCH, ["lines"]),
        # One commit moved 10 bytes from b to a, and a later one had them waived back.
        (files(a=eager(110, 2), b=eager(100)), [part("b", 90, 100), {"spans": {"lines": (2, 3)}}], SUMMED, []),
        (files(a=eager(111), b=eager(100)), [part("b", 90, 100)], SUMMED, ["bytes"]),
        (files(a=eager(110), b=eager(100)), [part("b", 90, 100)], MERGED, ["bytes"]),
        (files(a=eager(110, 3), b=eager(100)), [part("a", 105, 115)], SUMMED, []),
    ],
)
def test_a_waiver_covers_its_own_part_with_that_parts_lines(head, waivers, leeway, left):
    assert unwaived(files(a=eager(100), b=eager(100)), head, waivers, leeway) == left


@pytest.mark.parametrize(("lines", "leeway", "left"), [(3, SUMMED, []), (4, SUMMED, ["lines"]), (3, MERGED, ["lines"])])
def test_in_a_sum_waived_growth_does_not_count_against_the_saving_that_pays_for_lines(lines, leeway, left):
    waivers = [{"spans": {"bytes": (92, 150)}}]
    assert unwaived({"bytes": 100, "lines": 1}, {"bytes": 150, "lines": lines}, waivers, leeway) == left


@pytest.mark.parametrize(
    ("spans", "allowed"),
    [
        ([(100, 10)], True),
        ([(50, 20)], True),
        ([(49, 10)], False),
        ([(100, 21)], False),
        ([(100, 5)], True),
        ([(100, 4)], False),
        ([(40, 10), (100, 40)], True),
        ([(10, 100)], False),
    ],
)
def test_a_waiver_of_words_need_only_be_right_within_a_factor_of_two(spans, allowed):
    waivers = [{"spans": {"words": span}} for span in spans]
    assert (unwaived({"bytes": 9, "words": 100}, {"bytes": 9, "words": 10}, waivers) == []) is allowed


def test_the_rules_about_halves_are_not_applied_to_a_sum():
    assert unwaived({"bytes": 9, "words": 100}, {"bytes": 9, "words": 10}, [], MERGED) == ["words"]
    assert unwaived({"bytes": 9, "words": 100}, {"bytes": 9, "words": 10}, [], SUMMED) == []
    assert unwaived(files(a=eager(9)), files(a=eager(9, words=4)), [], MERGED) == ["a words: 4"]
    assert unwaived(files(a=eager(9)), files(a=eager(9, words=4)), [], SUMMED) == []


@pytest.mark.parametrize(
    ("drops", "leeway", "left"),
    [
        (["field a", "field b"], BRANCH, []),
        (["field a"], BRANCH, ["field b"]),
        (["field a", "field b", "field c"], BRANCH, ["field a", "field b"]),
        (["field a", "field b", "field c"], MERGED, []),
        (["field a", "field c"], SUMMED, ["field b"]),
    ],
)
def test_a_waiver_of_losses_lists_nothing_that_stays_unless_it_has_merged(drops, leeway, left):
    base, head = {"bytes": 9, "fields": ["a", "b", "c"]}, {"bytes": 9, "fields": ["c"]}
    assert unwaived(base, head, [{"drops": tuple(drops)}], leeway) == left


def test_in_a_sum_the_waiver_of_a_tool_covers_what_a_later_commit_left_lost():
    base, head = {"bytes": 9, "keeps": ["go(fast)", "stop(now)", "go: 2"]}, {"bytes": 9}
    waivers = [{"drops": ("go()", "go: 1")}]
    assert unwaived(base, head, waivers, SUMMED) == ["stop(now)"]
    assert unwaived(base, head, waivers, MERGED) == ["go(fast)", "go: 2", "stop(now)"]


@pytest.mark.parametrize(
    ("head", "lost"),
    [
        (files(a=eager(9, words=20), b=eager(9, words=40)), []),
        (files(a=eager(9, words=19), b=eager(9, words=40)), ["a words: 19"]),
        (files(a=eager(9, words=10), b=eager(9, words=55)), []),
        (files(a=eager(9, words=10), b=eager(9, words=54)), ["a words: 10"]),
        (files(b=eager(9, words=40), c=lazy(20)), []),
        (files(b=eager(9, words=40), c=lazy(19)), ["file a"]),
        (files(c=lazy(39)), ["file b"]),
        (files(c=lazy(20), d=lazy(20)), []),
        (files(b=eager(9, words=40, dead_imports=["a"]), c=eager(9, words=40)), ["import a"]),
        (files(b=eager(9, words=40, dead_imports=["a", "never"])), ["import a"]),
    ],
)
def test_an_eager_file_may_lose_only_words_that_another_file_gains(head, lost):
    base = files(a=eager(9, words=40), b=eager(9, words=40), notes=lazy(99))
    assert [loss.key for loss in named_losses(base, head)] == lost


def test_each_file_is_held_whatever_comes_before_it():
    base = files(notes=lazy(9), kept=eager(9), cut=eager(9, words=40))
    head = files(notes=lazy(9), kept=eager(9), cut=eager(9, words=2))
    assert [loss.key for loss in named_losses(base, head)] == ["cut words: 2"]


def test_no_change_hides_another():
    base = {"bytes": 99, "lines": 1, "media": 1, "refs": 2, "fields": ["a"]}
    head = {"bytes": 9, "lines": 2, "media": 2, "refs": 1, "definition": {"error": True}}
    assert unwaived(base, head, []) == ["media", "refs", "field a", "error"]


def test_a_waiver_of_one_change_takes_nothing_from_that_of_another():
    waivers = [{"spans": {"bytes": (9, 10)}}, {"drops": ("field a",)}]
    assert unwaived({"bytes": 9, "fields": ["a"]}, {"bytes": 10}, waivers) == []


def test_a_waiver_may_list_what_went_with_a_tool_but_not_what_belongs_to_another():
    base, head = {"bytes": 9, "keeps": ["go()"]}, {"bytes": 9}
    assert unwaived(base, head, [{"drops": ("go()", "go(fast)")}]) == []
    assert unwaived(base, head, [{"drops": ("go()", "stop(now)")}]) == ["go()"]


def test_no_parts_waiver_covers_the_bytes_outside_a_lists_items():
    base, head = (with_totals({"parts": {"a": eager(size)}, "other_bytes": size}) for size in (10, 11))
    assert unwaived(base, head, [part("a", 10, 11)]) == ["bytes"]


def keeping(*keeps, only=(), **selectors):
    return {"bytes": 9, "keeps": list(keeps), "selector_only_keeps": list(only), "definition": {"keep": selectors}}


@pytest.mark.parametrize(
    ("base", "head", "left"),
    [
        (keeping("total", total="a"), keeping("total", total="b"), ["keep total"]),
        (keeping("total", total="a"), keeping("total", "page", total="a", page="b"), []),
        (keeping("total", total="a"), keeping(), ["total"]),
        (keeping("code", code="a"), keeping("code"), ["keep code"]),
        (keeping("code"), keeping("code", only=["code"], code="."), ["keep code"]),
        (keeping("code", code="a"), keeping("code", only=["code"], code="a"), []),
    ],
    ids=["changed", "added", "dropped", "left to the default", "in place of a recovery field", "there all along"],
)
def test_a_keeps_selector_is_part_of_the_definition(base, head, left):
    assert unwaived(base, head, []) == left


@pytest.mark.parametrize(
    ("key", "broader", "within"),
    [
        ("go(fast)", "go()", True),
        ("got(fast)", "go()", False),
        ("go()", "go()", False),
        ("go(by.road)", "go(by)", True),
        ("go(by) required", "go(by)", True),
        ("go(bytes.count)", "go(by)", False),
        ("field a b", "field a", False),
    ],
)
def test_what_goes_with_a_tool_or_a_parameter(key, broader, within):
    assert is_within(key, broader) is within
