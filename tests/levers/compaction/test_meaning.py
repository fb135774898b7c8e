"""A cut never changes what a failure says."""

import pytest

from pytest_output_economy.levers.compaction import compact

PADDING = "    pass\n" * 100


def pytest_summary(*tests):
    """Each test is its lines marked E, and what it printed."""
    output = f"{' FAILURES ':=^80}\n"
    for number, (explanation, printed) in enumerate(tests):
        output += f"{f' test_{number} ':_^80}\n{PADDING}"
        output += "".join(f"E       {line}\n" for line in explanation.splitlines())
        output += f"\nt.py:{number + 1}: AssertionError\n{' Captured stdout call ':-^80}\n{printed}"
    summary = compact(f"{output}{len(tests)} failed in 1s\n", "run.log")
    return summary.splitlines()[1:-1]


@pytest.mark.parametrize(
    ("explanation", "kept"),
    [
        pytest.param(
            "assert a == b\n  \n    same\n  - and x\n  +   and x\n  ? ++\n    same\n  + where y\n +  where a = f()",
            ["- and x", "+   and x", "[...]", "+ where y", "where a = f()"],
            id="a diff whose lines start like pytest's own",
        ),
        pytest.param(
            "assert a == b\n  Full diff:\n    {\n        'old': {\n        },\n        'user': {\n"
            "            'id': 1,\n  -         'age': 2,\n  +         'age': 3,\n        },\n    }",
            ["      'user': {", "[...]", "-         'age': 2,", "+         'age': 3,"],
            id="a change keeps the field that holds it",
        ),
        pytest.param(
            "assert a == b\n  Full diff:\n  - 1\n  + 2\nFailing test case: test_0(\n    size=0,\n)",
            ["- 1", "+ 2", "Failing test case: test_0(", "    size=0,", ")"],
            id="a note after the explanation",
        ),
        pytest.param(
            "assert a == b\n  Left has more:\n  {'a': 1,\n      'b': 2}",
            ["Left has more:", "{'a': 1,", "    'b': 2}"],
            id="indented lines that are no diff",
        ),
    ],
)
def test_an_assertion_keeps_its_explanation(explanation, kept):
    assert pytest_summary((explanation, "")) == ["t.py:1 test_0: assert a == b", *(f" {line}" for line in kept)]


def test_a_place_inside_a_message_is_not_taken_for_the_tests():
    summary = pytest_summary(('OSError: the child said\n  File "x.py", line 3\nsee config.py:12', ""))
    assert summary == ["t.py:1 test_0: OSError: the child said", '   File "x.py", line 3', " see config.py:12"]


def test_ten_printed_lines_are_kept_whole_and_more_are_cut_with_a_mark():
    lines = [f"said {number}\n" for number in range(11)]
    assert pytest_summary(("boom", "".join(lines[:10])))[1:] == [f" | said {number}" for number in range(10)]
    assert pytest_summary(("boom", "".join(lines)))[4:7] == [" | said 3", " | [...]", " | said 5"]


def test_one_message_is_two_causes_where_the_tests_printed_different_things():
    summary = pytest_summary(("assert 500 == 200", "no quota\n"), ("assert 500 == 200", "no such table\n"))
    assert summary == [
        *("t.py:1 test_0: assert 500 == 200", " | no quota"),
        *("t.py:2 test_1: assert 500 == 200", " | no such table"),
    ]


def test_an_address_is_dropped_unless_it_is_the_difference():
    summary = pytest_summary(("assert not <A at 0x1f>", ""), ("assert <A at 0x1f> is <A at 0x2f>", ""))
    assert summary == ["t.py:1 test_0: assert not <A>", "t.py:2 test_1: assert <A at 0x1f> is <A at 0x2f>"]


def test_spaces_that_are_the_difference_are_kept():
    stack = "      at run (node_modules/jest/run.js:1:1)\n" * 9
    output = f'  ● pads\n\n    Expected: "a b"\n    Received: "a  b"\n\n{stack}Test Suites: 1 failed\n'
    assert 'pads: Expected: "a b"\n Received: "a  b"\n[' in compact(output, "run.log")


@pytest.mark.parametrize("legend", ["+ expected - actual", "+ actual - expected"])
def test_a_diff_says_which_side_is_which(legend):
    listing = "    ✔ works\n" * 20
    output = f"  a\n{listing}  20 passing (1s)\n  1 failing\n\n  1) a\n       b:\n\n      Error: no\n      {legend}\n\n"
    assert f"a > b: Error: no\n {legend}\n -1\n +2\n[" in compact(f"{output}      -1\n      +2\n", "run.log")


def test_a_tap_failure_is_explained_by_the_comments_below_it_and_a_todo_is_none():
    passes = "".join(f"ok {number} works\n" for number in range(3, 30))
    output = f"1..29\nnot ok 1 later # TODO\nnot ok 2 greets\n# (in file a.bats, line 7)\n#   `hi' failed\n{passes}"
    assert compact(output, "run.log").startswith("1..29\ngreets: (in file a.bats, line 7)\n   `hi' failed\n[")


def test_clang_without_line_numbers_is_read():
    one = "a.c:3:9: error: use of undeclared identifier 'n'\n    return n + a_long_expression(1, 2);\n           ^\n"
    summary = compact(one + one.replace(":3:", ":8:") + "2 errors generated.\n", "run.log")
    assert summary.startswith("2 errors generated.\n2x error: use of undeclared identifier 'n'\n in a.c:3, a.c:8\n[")


def test_a_note_on_a_macro_is_kept_only_where_it_names_another_use():
    output = (
        "a.c:3:9: error: no member\n    3 | GET(x)\n      | ^~~\nb.h:1:2: note: in definition of macro 'CAST'\n"
        "a.c:3:5: note: in expansion of macro 'GET'\na.c:9:5: note: in expansion of macro 'ALL'\n"
    )
    assert compact(output, "run.log").startswith(
        "a.c:3: error: no member\n a.c:9: note: in expansion of macro 'ALL'\n["
    )


def test_the_fix_that_ruff_draws_is_not_taken_for_other_output():
    fix = "help: Remove it\n   |\n9  | import os\n   - import re\n10 + import sys\n   |\n"
    output = f"F401 [*] `re` imported but unused\n  --> a.py:10:8\n   |\n10 | import re\n   |\n{fix}"
    assert compact(output, "run.log").startswith("a.py:10: F401 `re` imported but unused\n[")


def test_a_printed_line_that_stands_out_from_the_chatter_is_kept():
    chatter = "".join(f"step {number} done\n" for number in range(30))
    assert " | quota is 0" in pytest_summary(("boom", f"{chatter}quota is 0\n{chatter}"))


@pytest.mark.parametrize(("expected", "mask"), [("hunter23", "***2"), ("hunter22", "***")])
def test_secrets_that_are_compared_look_alike_only_if_they_are(expected, mask):
    comparison = "{{'password': '{}'}} != {{'password': '{}'}}\n"
    assert compact(comparison.format("hunter22", expected), "run.log") == comparison.format("***", mask)
