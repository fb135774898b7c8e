import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy import measure
from pytest_output_economy.capture.volatile import MAX_SCRUBS, Difference, find_differences


def differences(*values):
    return find_differences(lambda scrubs: [measure(value, scrub=scrubs).text for value in values])


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("at {}Z, 3 errors", ["2026-01-02T03:04:05.1", "2026-01-02T03:04:06.25", "2027-11-12T13:14:15"]),
        ("[{}] 3 errors", ["03:04:05", "03:04:06", "9:10:11.5"]),
        ("done in {}, 3 errors", ["0.91s", "12ms", "100 s"]),
        ("<object at {}> 3 errors", ["0x7f789a7a4480", "0x7fd7ce06c480", "0x10abcdef"]),
        ("pid {}, 3 errors", ["99", "100", "7"]),
        ("{} files\ndone: 3 errors", ["59346", "114531", "2"]),
        ("{}\n3 errors", ["12", "345", "6"]),
        ("{}MB, 3 errors", ["1.5", "22", "3"]),
        ("sha={} 3 errors", ["9a8f01", "31bc77", "abcdef"]),
        ("in /tmp/{}: 3 errors", ["tmpprk_ls", "tmpiuurqs", "tmp123"]),
    ],
)
def test_a_scrub_hides_the_value_in_a_third_run_too_and_nothing_else(template, values):
    (found,) = differences(*map(template.format, values[:2]))
    assert (found.first, found.second) == tuple(values[:2])
    assert measure(template.format(values[2]), scrub=found.scrub).text == template.format("<000001>")


def test_members_of_json_are_scrubbed_by_key():
    runs = [{"took": took, "id": f"{took * 8:.8}-8883-45d0-a036-2c0c5c2c0c5c", "total": 3} for took in ("1", "20")]
    runs = [run | {"took": int(run["took"])} for run in runs]
    scrubs = [each.scrub for each in differences(*runs)]
    assert measure(runs[0], scrub=scrubs).text == '{"took":"<000001>","id":"<000002>","total":3}'


def test_equal_runs_have_no_difference():
    assert differences("pid 1", "pid 1") == []


@pytest.mark.parametrize(("first", "second"), [("tools: item1 item2", "tools: item2 item1"), ("is ok", "is broken")])
def test_an_order_or_a_word_that_changes_is_shown_and_not_scrubbed(first, second):
    assert differences(first, second) == [Difference(first, second)]


@given(*[st.text('ab019.: \n"\\(<>s', max_size=40)] * 2)
def test_the_search_ends_and_owns_up_to_what_is_left(first, second):
    found = differences(first, second)
    assert bool(found) == (first != second)
    assert len(found) <= MAX_SCRUBS + 1
    assert all(each.scrub for each in found[:-1])
