"""Ordinary work that the gate must let through."""

import codecs

import pytest

from tests.project import BASELINE


@pytest.fixture
def gated(project):
    project.surface("a", "x" * 100)
    project.surface("b", "x" * 100)
    project.adopt()
    return project


def land(project, branch, name, size):
    project.switch("main")
    project.branch(branch)
    project.surface(name, "x" * size)
    project.accept()
    return project.merge_into()


def test_a_saving_needs_an_update_and_no_waiver(gated):
    gated.surface("a", "x" * 60)
    gated.check().fails("a: 100 -> 60 bytes (-40, -40.0%)", "Lock it in")
    gated.update().passes()
    gated.check().passes("passed, 2 surfaces checked")


def test_a_new_surface_and_a_new_keep_need_an_update_and_no_waiver(gated):
    gated.surface("a", "x" * 100, keep={"mark": "x"})
    gated.surface("c", "new")
    gated.check().fails("c: new, 3 bytes")
    gated.update().passes()
    gated.check().passes()


@pytest.mark.parametrize("size", [50, 150])
def test_main_moved_after_the_branch_began(gated, size):
    gated.surface("b", "x" * 90)
    gated.update().passes()
    gated.commit()
    land(gated, "other", "a", size)
    gated.switch("change")
    gated.check().passes()


def test_the_change_after_one_with_a_waiver(gated):
    land(gated, "first", "a", 150)
    gated.branch("second")
    gated.surface("a", "x" * 120)
    gated.update().passes()
    gated.check().passes()


def test_branches_that_change_neighbouring_surfaces_merge_cleanly(gated):
    gated.surface("b", "x" * 120)
    gated.accept()
    gated.commit()
    land(gated, "other", "a", 150)
    gated.switch("change")
    gated.merge_into()
    gated.check().passes()


def test_an_update_in_the_middle_of_a_merge(gated):
    gated.surface("a", "x" * 90)
    gated.update().passes()
    gated.commit()
    land(gated, "other", "a", 150)
    gated.switch("change")
    gated.git("merge", "main", check=False)
    gated.surface("a", "x" * 140)
    gated.check().exits(4, f"{BASELINE}:", "conflict markers", "pytest --output-economy-update")
    gated.update().passes("starts from the changes of both sides")
    gated.check().passes()
    assert gated.baseline["a"]["bytes"] == 140


def test_a_conflict_is_resolved_even_when_the_result_equals_the_base(gated):
    whole = gated.read(BASELINE)
    gated.write(BASELINE, "<<<<<<< ours\n" + whole)
    gated.update().passes("wrote")
    assert gated.read(BASELINE) == whole


def test_a_broken_baseline_on_main_can_be_mended(gated):
    whole = gated.read(BASELINE)
    gated.write(BASELINE, "<<<<<<< ours\n" + whole)
    gated.merge_into()
    gated.branch("mend")
    gated.surface("a", "x" * 101)
    gated.update().fails("a grew: 100 -> 101", "the last whole one")
    gated.surface("a", "x" * 100)
    gated.update().passes()


@pytest.mark.parametrize(
    "selection",
    [("-k", "not b"), ("test_surfaces.py::test_surface[a]",), ("--deselect=test_surfaces.py::test_surface[b]",)],
)
def test_a_narrowed_run_passes_on_a_laptop_and_keeps_the_other_entries(gated, selection):
    gated.check(*selection).passes("not checked (narrowed by", "): b")
    gated.surface("a", "x" * 60)
    gated.update(*selection).passes()
    assert {name: entry["bytes"] for name, entry in gated.baseline.items()} == {"a": 60, "b": 100}


def test_in_ci_a_narrowed_run_must_say_that_it_is_partial(gated):
    gated.check("-k", "not b", env={"CI": "true"}).fails("went unmeasured: b", "--output-economy-partial")
    gated.check("-k", "not b", "--output-economy-partial", env={"CI": "true"}).passes("not checked (partial run): b")


def test_a_whole_update_drops_an_entry_that_the_base_lacks_and_says_so(gated):
    gated.surface("c", "new")
    gated.update().passes()
    gated.forget("c")
    gated.update().passes("dropped, since nothing measures them and the base lacks them: c")
    assert list(gated.baseline) == ["a", "b"]


def test_an_optional_surface_survives_an_update_that_skips_it(project):
    project.settings('optional = ["gpu.*"]')
    project.surface("gpu.list", "cards")
    project.surface("cpu.list", "cores")
    project.adopt()
    project.forget("gpu.list")
    project.update().passes("nothing to update")
    project.check(env={"CI": "1"}).passes("not checked (optional): gpu.list")


def test_files_saved_on_windows(gated):
    gated.surface("a", "x" * 120)
    gated.accept()
    for path in (gated.root / BASELINE, gated.root / "pyproject.toml", *(gated.root / "waivers").iterdir()):
        # pytest reads pyproject.toml first, and refuses a BOM there.
        bom = codecs.BOM_UTF8 * (path.name != "pyproject.toml")
        path.write_bytes(bom + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    gated.check().passes("waived: a")
    gated.update().passes("nothing to update")
    gated.merge_into()
    gated.cli("doctor").passes("0 unspent, 1 spent")


def test_a_new_project_beside_another_is_not_held_to_its_baseline(gated):
    sibling = gated.at(gated.root / "sibling")
    sibling.settings("")
    sibling.surface("a", "x" * 500)
    sibling.update().passes("this is the first")


def test_an_unneeded_waiver_fails_nothing(gated):
    gated.write("waivers/a.toml", '[[waiver]]\nsurface = "gone"\nreason = "Old."\nbytes = { from = 1, to = 2 }\n')
    gated.check().passes()


def test_a_reverted_saving_is_growth_and_a_waiver_repairs_it(gated):
    merge = land(gated, "saving", "a", 60)
    gated.branch("revert")
    gated.git("revert", "--no-edit", "-m", "1", merge)
    gated.check().fails("a grew: 60 -> 100")
    gated.waive("a").passes()
    gated.check().passes()
