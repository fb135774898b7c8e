from difflib import unified_diff

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy.levers.patches import Rewrite, wasteful_patch, wasteful_rewrite

LINES = [f"line {number:04} of the file, at forty bytes..\n" for number in range(100)]
FILE = "".join(LINES)


def edited(numbers):
    return "".join(line.upper() if number in numbers else line for number, line in enumerate(LINES))


def test_a_small_change_reports_the_bytes_wasted():
    assert wasteful_rewrite(FILE, edited({3, 50})) == Rewrite(written=4_000, changed=80, wasted=3_840)


def test_the_change_must_be_under_thirty_percent():
    assert wasteful_rewrite(FILE, edited(range(29))).changed == 1_160
    assert wasteful_rewrite(FILE, edited(range(30))) is None


def test_the_write_must_be_over_2048_bytes():
    assert wasteful_rewrite(FILE[:2_048], FILE[:2_048]) is None
    assert wasteful_rewrite(FILE[:2_049], FILE[:2_049]) == Rewrite(2_049, 0, 2_049)


def test_a_line_inserted_at_the_top_changes_only_that_line():
    assert wasteful_rewrite(FILE, "new\n" + FILE).changed == 4


@pytest.mark.parametrize("before", ["", "".join(reversed(LINES)), FILE + FILE.upper()], ids=["new", "sorted", "halved"])
def test_a_real_rewrite_is_not_waste(before):
    assert wasteful_rewrite(before, FILE) is None


def test_line_endings_and_a_bom_are_no_change():
    assert wasteful_rewrite("\ufeff" + FILE.replace("\n", "\r\n"), edited({0})).changed == 40


def test_changes_among_repeated_lines_are_found():
    before = "first\nsecond line of a pair, which is long\n" * 60
    after = before.replace("first", "FIRST", 1) + "last\n"
    assert wasteful_rewrite(before, after).changed == 11


def test_a_long_file_with_no_unique_line_is_still_compared():
    assert wasteful_rewrite(FILE * 20, "first\n" + FILE * 20 + "last\n").changed == 11


@given(st.sets(st.integers(0, 99), max_size=40))
def test_a_patch_is_judged_as_its_files_are(numbers):
    after = edited(numbers)
    patch = list(unified_diff(FILE.splitlines(), after.splitlines(), lineterm=""))[2:]
    assert wasteful_patch(after, patch) == wasteful_rewrite(FILE, after)
