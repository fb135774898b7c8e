import pytest

from pytest_output_economy.levers.loops import Loop, current_loop, find_loops, signature


@pytest.mark.parametrize(
    ("calls", "loops"),
    [
        ("", []),
        ("AA", []),
        ("AAA", [Loop(0, 1, 3)]),
        ("xAAAAAAy", [Loop(1, 1, 6)]),
        ("ABABA", []),
        ("ABABAB", [Loop(0, 2, 3)]),
        ("xABCABCABCA", [Loop(1, 3, 3)]),
        ("AABAABAAB", [Loop(0, 3, 3)]),
        ("AxAyAzA", []),
        ("AAAxBBB", [Loop(0, 1, 3), Loop(4, 1, 3)]),
    ],
)
def test_loops_are_found(calls, loops):
    assert find_loops(calls) == loops


def test_the_current_loop_ends_at_the_latest_call():
    assert current_loop("xABABABA") == Loop(2, 2, 3)
    assert current_loop("AAAB") is None
    assert current_loop("") is None


def test_three_different_edits_to_one_file_are_no_loop():
    edits = [signature("Edit", {"file_path": "a.py", "new_string": text}, "Done.") for text in "xyz"]
    assert find_loops(edits) == []


@pytest.mark.parametrize(
    "result", ["{} failed in 0.1s", "Found 2 errors in {} files", "{}s left", "hash 0xabcdef0{}", "a.py:{}: error"]
)
def test_a_result_that_changes_is_no_loop(result):
    assert find_loops([signature("Bash", {"command": "make"}, result.format(n)) for n in range(3)]) == []


@pytest.mark.parametrize(
    "result",
    [
        "1 failed in 0.1{}s",
        "1 failed in 6{0}.1s (0:01:0{0})",
        "Time:   1.{} s",
        "Wall time: 0.{} seconds",
        "Chunk ID: a{}",
        "3 passing (1{}ms)",
        "FAIL\tshop\t0.00{}s",
        "# duration_ms 18.{}",
        "real\t0m1.{}s",
        "took {}.5s",
        "self = <Cart object at 0x7f3a1b34ad{}0>",
        "assert <shop.Ca...7f3a1b34ad{}0> is None",
        "/tmp/pytest-of-me/pytest-{}/test_a0",
        "[exit 2; 1,09{0} bytes cut: .output-economy/runs/{0}.log]",
        '{{\n  "log": "runs/{0}.log",\n  "log_bytes": 10{0}\n}}',
    ],
)
def test_a_new_duration_address_log_or_caption_does_not_hide_a_loop(result):
    for as_sent in (str, lambda text: {"stdout": text}):
        results = [as_sent(result.format(n)) for n in range(3)]
        calls = [signature("Bash", {"command": "make", "description": f"Try {n}"}, results[n]) for n in range(3)]
        assert find_loops(calls) == [Loop(0, 1, 3)]


@pytest.mark.parametrize("field", ["durationMs", "durationSeconds", "totalDurationMs"])
def test_the_time_that_a_host_adds_to_a_result_does_not_hide_a_loop(field):
    assert len({signature("Glob", {"pattern": "*.x"}, {field: n + 0.5, "filenames": []}) for n in range(3)}) == 1
