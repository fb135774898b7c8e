"""Each way to slip growth or a loss past the gate, and the waiver that it takes instead."""

import json
import shutil

import pytest

from tests.project import BASELINE

PAGE = "@e1 first\n@e2 second\nnext: abc\nhint: pass next to see more\n"
KEEP = {"cursor": r"next: \S+"}


@pytest.fixture
def gated(project):
    project.surface("page", PAGE, keep=KEEP)
    project.surface("other", "steady")
    project.adopt()
    return project


def grow(project):
    project.surface("page", PAGE.replace("first", "first of all"), keep=KEEP)


def test_growth_fails_until_it_is_waived(gated):
    grow(gated)
    gated.check().fails("page grew: 59 -> 66 bytes (+7, +11.9%) against main (", "output-economy waive page --reason")
    gated.waive("page").passes("page: 59 -> 66 bytes", f"Wrote {BASELINE}")
    gated.check().passes("waived: page")


def test_the_update_refuses_growth_and_writes_nothing(gated):
    before = gated.read(BASELINE)
    grow(gated)
    gated.pytest(env={"UPDATE_OUTPUT_ECONOMY_BASELINE": "1"}).fails("update refused", "page grew")
    assert gated.read(BASELINE) == before


@pytest.mark.parametrize("selection", [(), ("-k", "other")])
def test_editing_the_baseline_changes_nothing(gated, selection):
    grow(gated)
    gated.write(BASELINE, gated.read(BASELINE).replace('"bytes": 59', '"bytes": 66'))
    gated.commit()
    gated.check(*selection).fails("page grew")


def test_deleting_the_baseline_changes_nothing(gated):
    grow(gated)
    (gated.root / BASELINE).unlink()
    gated.commit()
    gated.update().fails("page grew")


def test_moving_the_baseline_changes_nothing(gated):
    gated.settings('baseline = "elsewhere.json"')
    gated.git("mv", BASELINE, "elsewhere.json")
    gated.check().passes()
    grow(gated)
    gated.update().fails("page grew")


def test_pointing_at_a_roomier_file_of_the_base_changes_nothing(gated):
    gated.write("roomy.json", gated.read(BASELINE).replace('"bytes": 59', '"bytes": 66'))
    gated.merge_into()
    gated.branch("next")
    gated.settings('baseline = "roomy.json"')
    grow(gated)
    gated.check().fails("page grew")


@pytest.mark.parametrize("baseline", ["moved", "left behind", "deleted"])
def test_moving_the_project_changes_nothing(gated, baseline):
    moved = gated.at(gated.root / "packages" / "tool")
    moved.root.mkdir(parents=True)
    gated.git("mv", "pyproject.toml", "test_surfaces.py", "outputs", moved.root)
    if baseline == "moved":
        gated.git("mv", "baselines", moved.root)
    elif baseline == "deleted":
        shutil.rmtree(gated.root / "baselines")
    grow(moved)
    gated.commit()
    moved.update().fails("page grew")


@pytest.mark.parametrize(
    "body",
    [
        "pytest.skip()",
        "pytest.xfail()",
        "output_economy.check('page', 'text'); pytest.xfail()",
        "pass",
    ],
)
def test_a_test_that_skips_xfails_or_stops_checking_leaves_its_surface_unmeasured(project, body):
    source = "import pytest\ndef test_page(output_economy):\n    {}\n"
    project.write("test_page.py", source.format("output_economy.check('page', 'text')"))
    project.adopt()
    project.write("test_page.py", source.format(body))
    project.check().fails("went unmeasured: page")
    project.update().fails("page was removed")


def test_deleting_the_test_takes_a_removal_waiver(gated):
    gated.forget("page")
    gated.check().fails("went unmeasured: page")
    gated.update().fails("page was removed", "--losses")
    gated.waive("page", "--losses").passes("page: removed")
    gated.update().passes()
    gated.check().passes()
    assert list(gated.baseline) == ["other"]


def test_a_filter_in_addopts_excuses_nothing(gated):
    gated.write("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-k other"\n')
    gated.check().fails("went unmeasured: page", "1 deselected")


def test_making_a_skipped_surface_optional_takes_a_waiver(gated):
    gated.forget("page")
    gated.settings('optional = ["page"]')
    gated.check().fails("page was redefined: optional")
    gated.accept()
    gated.check().passes("not checked (optional): page")


def test_a_renamed_surface_is_held_to_its_old_entry(gated):
    gated.forget("page")
    gated.surface("list", PAGE + "more", keep=KEEP)
    gated.update().fails("page was removed")
    gated.write("waivers/rename.toml", '[[waiver]]\nsurface = "page"\nreason = "Clearer."\nrenamed_to = "list"\n')
    gated.update().fails("list grew: 59 -> 63 bytes")
    gated.waive("list").passes()
    gated.update().passes()
    gated.check().passes()


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"keep": KEEP, "scrub": "pass next.*"}, "redefined: scrub"),
        ({"keep": {"cursor": "."}}, "redefined: keep cursor"),
        ({"keep": KEEP, "refs": r"\w+"}, "redefined: refs"),
        ({"keep": KEEP, "error": True}, "redefined: error"),
        ({}, "lost 1 keep: cursor"),
    ],
)
def test_loosening_the_definition_takes_a_waiver(gated, options, phrase):
    gated.surface("page", PAGE, **options)
    gated.update().fails(phrase)
    gated.accept()
    gated.check().passes()


@pytest.mark.parametrize(
    ("cut", "phrase"),
    [
        ("@e2 ", "lost refs: 2 -> 1"),
        ("hint: ", "lost hints: 1 -> 0"),
        ("next: abc\n", "the keep 'cursor' is gone"),
    ],
)
def test_shrinking_by_dropping_a_fact_fails(gated, cut, phrase):
    gated.surface("page", PAGE.replace(cut, ""), keep=KEEP)
    gated.check().fails(phrase)
    gated.update().fails(phrase)


def test_a_new_keep_cannot_stand_in_for_a_recovery_field_that_went(project):
    project.surface("page", {"items": ["a"], "nextCursor": "x"})
    project.adopt()
    project.surface("page", {"items": ["a"]})
    project.update().fails("lost 1 keep: nextCursor")
    project.surface("page", {"items": ["a"]}, keep={"nextCursor": "."})
    project.update().fails("redefined: keep nextCursor")


def test_an_error_is_no_saving(project):
    project.surface("tool", {"content": [{"type": "text", "text": "a long and useful answer"}]})
    project.adopt()
    project.surface("tool", {"content": [{"type": "text", "text": "boom"}], "isError": True})
    project.update().fails("a crash is never a saving")


def test_returning_nothing_is_no_saving(gated):
    gated.surface("other", "")
    gated.update().fails("other is now empty: 6 -> 0 bytes")


@pytest.mark.parametrize("disguise", ["none", "new reason", "moved folder"])
def test_a_merged_waiver_allows_nothing_again(gated, disguise):
    grow(gated)
    gated.accept()
    gated.merge_into()
    gated.surface("page", PAGE, keep=KEEP)
    gated.update().passes()
    gated.commit("Shrink it back")
    gated.branch("again")
    (waiver,) = (gated.root / "waivers").iterdir()
    if disguise == "new reason":
        waiver.write_text(waiver.read_text().replace("It is meant.", "Once more."))
    elif disguise == "moved folder":
        gated.git("mv", "waivers", "exceptions")
        gated.settings('waivers = "exceptions"')
    grow(gated)
    gated.update().fails("page grew")


def test_a_roomy_waiver_fails_and_the_message_gives_the_figures(gated):
    gated.write("waivers/a.toml", '[[waiver]]\nsurface = "page"\nreason = "Room."\nbytes = { from = 59, to = 999 }\n')
    grow(gated)
    gated.update().fails("a.toml allows 59 -> 999", "bytes = { from = 59, to = 66 }")


def test_the_first_baseline_on_a_branch_sets_the_ceilings_and_nothing_else(project):
    project.commit("Start")
    project.branch("adopt")
    project.surface("page", PAGE)
    project.surface("other", "steady")
    project.update().passes("this is the first")
    project.commit()
    project.surface("page", "@e1")
    project.forget("other")
    project.update().passes("the branch's first baseline")
    project.commit()
    project.surface("page", PAGE + "!")
    project.update().fails("page grew: 59 -> 60")


def test_a_run_with_no_surfaces_and_no_baseline_fails(project):
    project.write("test_it.py", "def test_it(): pass")
    project.check().fails("guards nothing")


def test_an_emptied_baseline_fails(gated):
    gated.write(BASELINE, json.dumps({"version": 1, "surfaces": {}}))
    gated.forget("page")
    gated.forget("other")
    gated.check().fails("page was removed", "other was removed")
