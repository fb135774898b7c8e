"""Samples explain, and never judge."""

import pytest

from pytest_output_economy.gate.samples import MAX_SAMPLE_BYTES
from tests.outputs import tool

PAGE = "Open issues\nISS-1 Crash on start\nISS-2 Slow search\n"
SAMPLE = "baselines/samples/page.sample.txt"


def samples(project):
    return sorted(path.name for path in (project.root / "baselines/samples").glob("*"))


@pytest.fixture
def sampled(project):
    project.surface("page", PAGE, sample=True)
    project.adopt()
    return project


def test_only_lists_have_a_sample_unless_one_is_asked_for(project):
    project.settings('samples = ["help.*"]')
    for name in ("private", "help.main"):
        project.surface(name, PAGE)
    project.surface("asked", PAGE, sample=True)
    project.surface("tools", [tool("a")])
    project.surface("refused", [tool("a")], sample=False)
    project.surface("huge", "x" * (MAX_SAMPLE_BYTES + 1), sample=True)
    project.update("--output-economy-results=../results.json").passes()
    assert samples(project) == ["asked.sample.txt", "help.main.sample.txt", "tools.sample.txt"]
    assert "Crash on start" not in project.read("../results.json")


def test_a_check_writes_none_and_an_update_rewrites_the_one_that_changed(sampled):
    sampled.surface("page", PAGE.replace("Slow search", "Slow"), sample=True)
    sampled.check().fails("out of date")
    assert "Slow search" in sampled.read(SAMPLE)
    sampled.update().passes()
    assert "Slow search" not in sampled.read(SAMPLE)


@pytest.mark.parametrize("damage", [lambda text: "", lambda text: text.replace("Slow", "Fast"), None])
def test_a_missing_or_stale_sample_fails_nothing_and_is_not_used(sampled, damage):
    if damage:
        sampled.write(SAMPLE, damage(sampled.read(SAMPLE)).encode())
    else:
        (sampled.root / SAMPLE).unlink()
    sampled.check().passes()
    sampled.merge_into()
    sampled.branch("next")
    sampled.surface("page", PAGE.replace("Slow", "Very slow"), sample=True)
    assert "Very slow" not in sampled.check().fails("page grew").text


def test_a_sample_saved_on_windows_still_explains(sampled):
    sampled.write(SAMPLE, b"\xef\xbb\xbf" + sampled.read(SAMPLE).replace("\n", "\r\n").encode())
    sampled.merge_into()
    sampled.branch("next")
    sampled.surface("page", PAGE.replace("Slow", "Very slow"), sample=True)
    sampled.check().fails('line 3: "Slow" -> "Very slow"')


def test_an_update_removes_the_sample_of_a_surface_that_has_gone_and_no_other_file(sampled):
    sampled.write("baselines/samples/notes.sample.txt", "Mine.")
    sampled.surface("other", "stays")
    sampled.forget("page")
    sampled.update().fails()
    sampled.waive("page", "--losses").passes()
    assert samples(sampled) == ["notes.sample.txt"]


def test_a_sample_holds_no_secret(project):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    project.surface("page", {"note": f"use {token}", token: 1}, sample=True)
    project.update().passes()
    assert "use ***" in project.read(SAMPLE)
    assert token not in project.read(SAMPLE)
