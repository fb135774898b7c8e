import json
import sys
import time
from subprocess import CompletedProcess

import pytest

from pytest_output_economy import CheckFailed, MeasureError
from pytest_output_economy.recorder import Recorder
from pytest_output_economy.scale.check import check_scale
from pytest_output_economy.settings import Settings


@pytest.fixture
def recorder(tmp_path):
    return Recorder(Settings(tmp_path))


@pytest.fixture
def scale(recorder):
    return lambda function, **options: check_scale(recorder, "issues", function, **options)


def rows(n):
    return [{"id": f"ISS-{number}", "title": "Add more tests", "completed": number % 2} for number in range(n, 0, -1)]


def lines(n):
    return "".join(f"{row['id']} {row['title']}\n" for row in rows(n)[:20])


def test_growth_fails_with_the_bytes_for_an_item_and_where_each_host_cuts(scale, recorder):
    with pytest.raises(CheckFailed) as failure:
        scale(lambda n: "x" * 125 * n)
    assert str(failure.value).startswith(
        "issues grows without bound: 125 bytes an item. Claude Code cuts it at about 400 items, Codex at about 380, "
    )
    assert "Page it, or cap it and say so.\n  125,000 bytes at 1,000 items, 1,250,000 at 10,000." in str(failure.value)
    assert (recorder.pending.records, recorder.pending.refused) == ({}, ["issues"])


def test_a_cut_past_the_largest_size_is_extrapolated_for_the_channel(scale):
    with pytest.raises(CheckFailed, match=r"1 byte an item. Claude Code cuts it at about 30,000 items"):
        scale(lambda n: CompletedProcess([], 0, "x" * n, ""))


def test_a_host_is_not_charged_for_the_copy_that_it_does_not_show(scale):
    def result(n):
        return {"content": [{"type": "text", "text": "x" * 200 * n}], "structuredContent": {"a": "x" * 100 * n}}

    with pytest.raises(CheckFailed, match=r"300 bytes an item. Claude Code .* 500 items, .*Gemini CLI at about 200"):
        scale(result)


def test_media_that_grows_is_growth(scale):
    with pytest.raises(CheckFailed, match=r"grows without bound: 4 bytes an item. Page it"):
        scale(lambda n: {"content": [{"type": "image", "data": "AAAA" * n}]})


@pytest.mark.parametrize(("last", "passes"), [(124, True), (125, False)])
def test_bounded_means_that_the_last_step_adds_under_a_quarter(scale, last, passes):
    def output(n):
        return f"total {n} ".ljust(last if n == 50 else 100, ".")

    if passes:
        assert scale(output, sizes=[5, 50]).bytes == last
    else:
        with pytest.raises(CheckFailed, match="without bound"):
            scale(output, sizes=[5, 50])


@pytest.mark.parametrize(
    "function",
    [
        lambda n: {"items": rows(n)[:20], "total": n},
        lambda n: {"items": rows(n)[:20], "nextCursor": "c2" if n > 20 else None},
        lambda n: {"items": rows(n)[:20], "has_more": n > 20},
        lambda n: json.dumps({"items": rows(n)[:20], "isComplete": n <= 20}, indent=2),
        lambda n: {"items": rows(n)[:500], "truncated": n > 500},
        lambda n: f"{lines(n)}Showing 1-20 of {n:,}",
        lambda n: lines(n) + (f"... and {n - 20} more" if n > 20 else ""),
        lambda n: lines(n) + ("hint: Narrow the search." if n > 20 else ""),
        lambda n: f"{n} issues are open.",
        lambda n: {"items": rows(n)[:20], "pages": n // 20 + 1},
        lambda n: {"items": rows(n)[:20], "after": "t3_x" if n > 20 else None},
        lambda n: json.dumps({"items": rows(n)[:20], "next": {"page": 2} if n > 20 else {}}, indent=2),
        lambda n: lines(n) + (f"[{n - 20} lines skipped]" if n > 20 else ""),
    ],
)
def test_a_cap_that_says_so_passes(scale, recorder, function):
    measurement = scale(function)
    assert measurement.bytes == recorder.measure(function(1000)).bytes == recorder.pending.records["issues"][0]["bytes"]


@pytest.mark.parametrize(
    "function",
    [
        lines,
        lambda n: rows(n)[:20],
        lambda n: {"items": rows(n)[:20], "total": min(n, 20)},
        lambda n: {"items": rows(n)[:20], "nextCursor": None, "has_more": False},
        lambda n: {"items": rows(min(n, 20)), "limit": 1000},
        lambda n: {"ids": list(range(n, 0, -1))[:20]},
        lambda n: f"Showing {min(n, 20)} issues\n{lines(n)}",
        lambda n: json.dumps({"items": rows(n)[:20], "next": {}}, indent=2),
        lambda n: f"{lines(n)}hint: Pass --all for closed ones.",
    ],
)
def test_a_silent_cap_fails(scale, function):
    with pytest.raises(CheckFailed, match="levels off, but does not say that it leaves items out"):
        scale(function)


def test_a_keep_can_name_the_notice(scale):
    def output(n):
        return lines(n) + ("(cut)" if n > 20 else "")

    with pytest.raises(CheckFailed, match="does not say"):
        scale(output, keep={"title": "Add more"})
    assert "cut" in scale(output, keep={"cut": r"\(cut\)"}).keeps


@pytest.mark.parametrize("unbounded", [False, True])
def test_an_output_that_ignores_its_size_guards_nothing(scale, unbounded):
    with pytest.raises(CheckFailed, match="is the same at every size from 1 to 1,000"):
        scale(lambda n: "total: 1000", unbounded=unbounded)


@pytest.mark.parametrize(("function", "largest"), [(lambda n: "x" * n, 10_000), (lambda n: "x" * min(n, 5), 1_000)])
def test_the_largest_size_is_tried_only_while_the_output_grows(scale, function, largest):
    asked = []
    scale(lambda n: asked.append(n) or function(n), unbounded=True)
    assert (asked[:4], asked[-1]) == ([1, 10, 100, 1000], largest)


def test_the_surface_is_the_output_as_it_was_at_its_size(scale):
    store = []

    async def grow(n):
        store.extend([0] * (n - len(store)))
        return store

    assert scale(grow, unbounded=True).bytes == 2001


def test_an_error_at_the_largest_size_is_not_taken_for_levelling_off(scale):
    with pytest.raises(CheckFailed, match="issues: at 10,000 items, it is an error"):
        scale(lambda n: CompletedProcess([], int(n > 1000), f"{n} is too many" if n > 1000 else "x" * n, ""))


def test_an_output_past_the_size_limit_names_the_size(scale, monkeypatch):
    monkeypatch.setattr("pytest_output_economy.metrics.document.MAX_BYTES", 5000)
    with pytest.raises(MeasureError, match="issues: at 10,000 items, the output is over the limit"):
        scale(lambda n: "x" * n)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot interrupt a function")
def test_a_hang_names_the_size_even_in_a_function_that_catches_everything(scale):
    def stubborn(n):
        while n == 100:
            try:
                time.sleep(60)
            except Exception:
                continue
        return "x" * n

    with pytest.raises(CheckFailed, match=r"issues: at 100 items, it did not return in 0.5 s"):
        scale(stubborn, timeout=0.5)


def test_the_functions_own_error_names_the_size(scale):
    with pytest.raises(ZeroDivisionError, match="this happened at 10 items"):
        scale(lambda n: str(1 / (n - 10)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [10, 50]}, "must differ tenfold"),
        ({"sizes": [100, 1, 10]}, "must rise"),
        ({"sizes": [10]}, "two or more whole numbers"),
        ({"timeout": 0}, "timeout is a number of seconds"),
        ({"scrubs": "x"}, "Did you mean 'scrub'"),
    ],
)
def test_bad_arguments_are_named(scale, options, message):
    with pytest.raises(MeasureError, match=message):
        scale(str, **options)
