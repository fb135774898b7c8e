import io
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy.levers.compaction import compact
from pytest_output_economy.levers.compaction.summary import LIMIT, summarise
from pytest_output_economy.settings import Settings
from pytest_output_economy.wording import escape_controls


def chatter(count):
    return "".join(f"copied item {number}\n" for number in range(count))


def word(number):
    """A distinct word for each number, since lines that differ only in digits count as one."""
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


@pytest.fixture(autouse=True, scope="module")
def _no_failing_open():
    """A fault must fail these tests, where a user would get the input back."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pytest_output_economy.levers.fail_open.record_failure", lambda *why: pytest.fail(repr(why[-1])))
        yield


def test_with_its_switch_off_the_output_is_untouched(tmp_path):
    output = "ok\n" * 5_000
    assert compact(output, "run.log", settings=Settings(tmp_path, table={"levers": {"compaction": False}})) == output
    assert compact(output, "run.log", settings=Settings(tmp_path)) != output


def summary_of(output):
    summary = compact(output, "run.log")
    assert len(summary) < LIMIT
    assert len(summary.encode()) <= len(output.encode())
    return summary


def test_unknown_output_that_fits_is_left_as_it_is():
    output = "a\tb\n\n" + "é" * 5_000 + chatter(300)
    assert summary_of(output) == output


FAILED_RUN = f"{' FAILURES ':=^80}\n{' test_a ':_^80}\nE   boom\n\nt.py:3: Error\n1 failed in 1s\n"
PASSED_RUN = "t.py::test_a PASSED [ 1%]\n" * 20 + "20 passed in 1s\n"
BUILT = "   Compiling app v0.1.0\n    Finished `dev` profile in 1s\n     Running `target/debug/app`\n"


@pytest.mark.parametrize(
    ("output", "returncode", "is_whole"),
    [
        pytest.param(chatter(1_500), 0, True, id="a host shows more of a success"),
        pytest.param(chatter(1_500), 1, False, id="than of a failure"),
        pytest.param(FAILED_RUN, 0, True, id="reading a log"),
        pytest.param(FAILED_RUN, 1, False, id="running the tests"),
        pytest.param(chatter(50) + PASSED_RUN, 0, True, id="a page that quotes a run"),
        pytest.param(f"{BUILT}{list(range(700))}\n", 0, True, id="a long line from a program that was just built"),
        pytest.param(PASSED_RUN, 0, False, id="tests that pass"),
    ],
)
def test_what_was_asked_for_is_not_cut(output, returncode, is_whole):
    assert (summarise(io.BytesIO(output.encode()), "run.log", None, returncode).text is None) == is_whole


def test_lines_that_no_reader_knows_stay_whole_and_in_their_place():
    summary = summary_of(f"testing api\n{PASSED_RUN}{chatter(100)}testing web\n{FAILED_RUN}")
    assert summary.startswith(f"testing api\n20 passed\n{chatter(100)}testing web\nt.py:3 test_a: boom\n1 failed\n[")


def test_a_line_that_no_reader_knows_keeps_its_tabs():
    assert "\nname\tsize\n" in summary_of(f"{PASSED_RUN}name\tsize\n")


def test_a_secret_of_the_environment_is_masked(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "correct-horse-42")
    assert summary_of("sent correct-horse-42\n") == "sent ***\n"


def test_unknown_output_keeps_its_head_its_errors_and_its_tail():
    output = chatter(30_000) + "ld: cannot find -lssl\n  wanted by net.o\n" + chatter(30_000) + "done"
    summary = summary_of(output)
    assert summary.startswith("copied item 0\n")
    assert "[lines 11-29997 cut]\ncopied item 29997\n" in summary
    assert "ld: cannot find -lssl\n  wanted by net.o\n" in summary
    body, cut = re.fullmatch(r"(.*done\n)\[([\d,]+) bytes cut: run.log\]\n", summary, re.DOTALL).groups()
    assert len(body) + int(cut.replace(",", "")) == len(output)


def test_errors_that_look_alike_keep_their_own_details_and_the_rest_are_counted():
    summary = summary_of("".join(f"{chatter(9)}ERROR job {n}\n  host: {word(n)}\n" for n in range(400)))
    assert "ERROR job 3\n  host: j\n" in summary
    hidden = sum(map(int, re.findall(r"with (\d+) lines? like an error", summary)))
    assert hidden + summary.count("ERROR job") == 400


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("Changes in {}:", "\tmodified: {}"),
        ("src/{}.js", "12: {}"),
        ("diff --git a/{0} b/{0}\n@@ -1 +1 @@", "+{}"),
        ("==> {} <==", "{}"),
        ("make[1]: Entering directory '{}'", "{}"),
    ],
)
def test_a_line_that_is_kept_keeps_its_heading(heading, line):
    filler = (line.format("nothing to see") + "\n") * 20_000
    parts = [heading.format("first"), filler, heading.format("second"), filler + line.format("it failed"), filler]
    above, found, _ = summary_of("\n".join(parts)).partition("it failed")
    assert found
    assert re.findall("first|second", above)[-1] == "second"


def test_a_lone_cr_ends_the_lines_of_a_log_that_has_no_lf():
    output = chatter(900) + "error: disk full\n" + chatter(900)
    assert summary_of(output.replace("\n", "\r")) == summary_of(output)


def test_a_flood_of_mild_lines_does_not_hide_a_grave_one():
    flood = "".join(f"warning: {word(n)} is old\ncould not cache {word(n)}\n" for n in range(1_000))
    assert "FATAL: disk is full" in summary_of(flood + "FATAL: disk is full\n" + flood)


def test_an_error_inside_a_very_long_line_is_kept():
    summary = summary_of("start " + "a " * 200_000 + "TypeError: not a list " + "b " * 200_000 + "end")
    assert re.match(r"start .*\[\.\.\.\].*TypeError: not a list .*\[\.\.\.\].* end\n", summary)


def test_a_progress_bar_leaves_its_last_frame_and_an_error_that_it_overwrote():
    frames = [f"{done}% |{'#' * done}|" for done in range(101)]
    frames[40] = "error: mirror is down"
    assert summary_of("\r".join(frames * 2) + "\n").startswith(f"error: mirror is down [...] {frames[-1]}\n[")


def test_a_common_finding_does_not_hide_a_rare_one():
    common = [f"m{n}.py:1:8: F401 [*] `{word(n)}` imported but unused\n" for n in range(3_000)]
    summary = summary_of("".join([*common, "z.py:9:1: F821 Undefined name `x`\n", *common[:1], "Found 3002 errors.\n"]))
    assert "z.py:9: F821 Undefined name `x`" in summary
    left = int(re.search(r"\+([\d,]+) more, with \1 F401", summary)[1].replace(",", ""))
    assert left + summary.count("imported but unused") + 1 == 3_001


def summary_of_cases(messages):
    tests = [f"{f' test_it[{n}] ':_^80}\nt.py:2: in test_it\nE   {text}\n" for n, text in enumerate(messages)]
    return summary_of(f"{' FAILURES ':=^80}\n{''.join(tests)}{len(tests)} failed in 0.1s\n")


@pytest.mark.parametrize(("tests", "last_named"), [(10, "test_9\n"), (11, "test_3, +7 more\n")])
def test_of_very_many_tests_that_fail_on_one_line_a_few_are_named(tests, last_named):
    failures = [f"{f' test_{n} ':_^80}\nt.py:{n}: in test\napp.py:7: in load\nE   boom\n" for n in range(tests)]
    summary = summary_of(f"{' FAILURES ':=^80}\n{''.join(failures)}")
    assert summary.startswith(f"{tests}x boom (at app.py:7)\n in t.py:0 test_0, ")
    assert last_named in summary


def test_failures_that_differ_only_in_numbers_are_counted():
    summary = summary_of_cases(f"assert {n} == 100" for n in range(50))
    assert "t.py:2 test_it[3]: assert 3 == 100\n +46 more here, with other numbers\n" in summary


@pytest.mark.parametrize("message", ["OSError: [Errno {}] '{}'", "job {} failed\nE   because of a {}"])
def test_a_failure_that_differs_in_a_word_is_not_counted_among_the_others(message):
    messages = [message.format(n, "timeout") for n in range(9)] + [message.format(9, "full disk")]
    assert "full disk" in summary_of_cases(messages)


@pytest.mark.parametrize(
    ("output", "facts"),
    [
        pytest.param(
            f"{' test session starts ':=^80}\nt.py::test_a FAILED [ 1%]\n" + "t.py::test_b PASSED [ 2%]\n" * 500,
            ["t.py::test_a FAILED"],
            id="pytest is killed",
        ),
        pytest.param(
            f"{'.' * 900}F\n{' short test summary info ':=^80}\nFAILED t.py::T::test_a[x - y] - boom\n1 failed in 1s\n",
            ["t.py T.test_a[x - y]: boom"],
            id="--tb=no",
        ),
        pytest.param(
            f"{'.' * 900}F\n{' FAILURES ':=^80}\n/a/t.py:7: assert 1 == 2\n1 failed in 1s\n",
            ["/a/t.py:7: assert 1 == 2"],
            id="--tb=line",
        ),
        pytest.param(
            f"{' FAILURES ':=^80}\n{' test_a ':_^80}\nTraceback (most recent call last):\n"
            '  File "t.py", line 3, in test_a\n    load()\n  File "app.py", line 9, in load\n    raise OSError(1)\n'
            "OSError: 1\n1 failed in 1s\n",
            ["t.py:3 test_a: OSError: 1 (at app.py:9)\n["],
            id="--tb=native",
        ),
        pytest.param(
            f"{' FAILURES ':=^80}\n{' test_a ':_^80}\nE   boom\n\nt.py:3: Error\n{' Captured stdout call ':-^80}\n"
            f"{' mine ':=^80}\n{' test_b ':_^80}\nE   bang\n\nt.py:6: Error\nbudget exceeded\n2 failed in 1s\n",
            ["t.py:3 test_a: boom", "t.py:6 test_b: bang", "budget exceeded"],
            id="a test and a plugin print",
        ),
        pytest.param(
            "".join(f"a.ts({n},7): error TS2304: Cannot find name 'x'.\n" for n in range(1, 9)),
            ["8x TS2304 Cannot find name 'x'.\n in a.ts:1, a.ts:2, ", "a.ts:8"],
            id="tsc without --pretty",
        ),
        pytest.param(
            "running 99 tests\n" + "test a ... ok\n" * 97 + "test b ... FAILED\nfatal runtime error: stack overflow\n",
            ["b: failed", "stack overflow"],
            id="a cargo test aborts",
        ),
    ],
)
def test_other_forms_of_the_tools_output_are_read(output, facts):
    summary = summary_of(output)
    assert len(summary) < len(output)
    assert [fact for fact in facts if fact not in summary] == []


def test_the_short_summary_of_a_run_in_ci_is_not_repeated():
    failures = f"{' FAILURES ':=^80}\n{' test_a ':_^80}\nE   boom\nE   bang\n\nt.py:3: Error\n"
    short = f"{' short test summary info ':=^80}\nFAILED t.py::test_a - boom\nbang\n1 failed in 1s\n"
    assert summary_of(failures + short).startswith("1 failed\nt.py:3 test_a: boom\n bang\n[")


def test_the_limit_holds_after_escaping():
    output = "".join(f"error: {word(n)} " + "\u202e" * 300 + "\n" for n in range(200))
    text = summarise(io.BytesIO(output.encode()), "run.log", None, escape=escape_controls).text
    assert "\u202e" not in text
    assert len(text) < LIMIT


def test_memory_does_not_grow_with_the_log(tmp_path):
    def peak(megabytes):
        with (tmp_path / "log").open("w+b") as log:
            log.write((b"x" * 255 + b"\n") * 4_096 * megabytes)
            tracemalloc.start()
            summarise(log, "run.log", None)
            _, highest = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        return highest

    assert peak(8) < 1.2 * peak(1)


PIECES = [
    *(f"{' FAILURES ':=^80}", f"{' test_a ':_^80}", "E   boom", "t.py:3: Error", "1 failed in 1s", "  ● a", " FAIL  a"),
    *(
        "--- FAIL: TestA (0s)",
        "panic: no",
        "error[E1]: no",
        " --> a.rs:1:1",
        "a.py:1: error: no",
        "",
        "é" * 3_000,
        *("TAP version 13", "not ok 1 a", "  ---", "  error: |-", "  1 passing (1s)", "  1 failing", "  1) a"),
        *("=" * 70, "ERROR: a (b)", "-" * 70, "Ran 1 test in 1s", "a.c:1:1: error: no", "  1:1  error  no", "^"),
        "\r",
    ),
]


@given(st.lists(st.sampled_from(PIECES) | st.text("a1 :.\t\r\x00\x1b[é"), max_size=60))
def test_any_output_gives_a_bounded_summary_that_is_never_longer(lines):
    summary_of("\n".join(lines))
