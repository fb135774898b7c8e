import pytest

from pytest_output_economy.capture.excerpt import SEARCHED_BYTES, tail

LOG = [f"loaded plugin {number}, 0 errors" for number in range(40)]
FRAMES = [f"    at step{number} (app.js:{number})" for number in range(40)]
PYTHON_FRAMES = ['  File "app.py", line 1, in step', "    step()"] * 20


@pytest.mark.parametrize(
    ("before", "cause", "after"),
    [
        (["node:internal/modules:1"], "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'x'", [*FRAMES, "}", "Node"]),
        (["Traceback (most recent call last):", *PYTHON_FRAMES], "KeyError: 'x'", []),
        ([], "panic: no config", ["goroutine 1 [running]:", *["main.step()", "\t/app/main.go:1 +0x1d"] * 20]),
        (["thread 'main' panicked at src/main.rs:2:5:"], "no config", [f"  {n}: step" for n in range(40)]),
        (["java.lang.RuntimeException: outer", *FRAMES], "Caused by: java.io.IOException: no disk", FRAMES),
        ([], "app.rb:1:in 'step': no config (Oops)", ["\tfrom app.rb:2:in 'main'"] * 40),
    ],
    ids=["node", "python", "go", "rust", "java", "ruby"],
)
@pytest.mark.parametrize(("first", "last"), [([], []), (LOG, []), (LOG, LOG)], ids=["alone", "after logs", "amid logs"])
def test_the_cause_of_a_crash_is_kept(before, cause, after, first, last):
    excerpt = tail("stderr", "\n".join([*first, *before, cause, *after, *last]).encode())
    assert cause in excerpt
    assert len(excerpt.splitlines()) < 30


def test_short_output_is_whole_and_none_is_nothing():
    assert tail("stderr", b"one\r\n\ntwo\n") == "\nIts stderr ends:\n  one\n  two"
    assert tail("stderr", b" \n") == ""


def test_a_cause_is_found_before_a_flood_and_beside_a_huge_line():
    assert "cannot open" in tail("stderr", b"ok\n" * 9 + b"cannot open notes.db\n" + b"retry\n" * SEARCHED_BYTES)
    excerpt = tail("stderr", b"TypeError: no config " + b"x " * 50_000 + b"the end")
    assert ("TypeError: no config" in excerpt, "the end" in excerpt, len(excerpt) < 500) == (True, True, True)


def test_no_part_of_a_secret_is_left_by_a_cut():
    key = ["-----BEGIN PRIVATE KEY-----", *["Ab1" * 20] * 30, "-----END PRIVATE KEY-----"]
    assert "Ab1" not in tail("stderr", "\n".join([*LOG, *key]).encode())
