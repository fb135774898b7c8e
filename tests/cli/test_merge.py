import json
import os

import pytest

from pytest_output_economy.files import MAX_BYTES
from tests.project import BASELINE

CI = {"CI": "true"}


@pytest.fixture
def gated(project):
    project.surface("left", "one")
    project.surface("right", "two")
    project.adopt()
    return project


def shards(project, *names, options=()):
    """Run one shard for each surface, and return the results files."""
    for name in names:
        project.pytest("-k", name, f"--output-economy-results=../{name}.json", *options, env=CI)
    return [f"../{name}.json" for name in names]


def test_all_the_shards_pass_and_a_missing_one_fails(gated):
    files = shards(gated, "left", "right")
    gated.cli("merge", *files).passes("passed, 2 surfaces checked")
    gated.cli("merge", files[0]).fails("right  no test recorded it", "a shard may be missing")
    gated.cli("merge", files[0], "--partial").passes("not checked (partial run): right")


def test_growth_is_waived_from_the_merge_and_adopted_with_no_local_run(gated):
    gated.surface("left", "one more")
    files = shards(gated, "left", "right")
    gated.cli("merge", *files, "--update").fails("update refused", "left  grew: 3 -> 8 bytes")
    gated.waive("left").passes("3 -> 8 bytes", "Wrote baselines/output-economy.json")
    gated.cli("merge", *files).passes("Waived growth")
    gated.git("restore", BASELINE)
    gated.cli("merge", *files).fails("Lock it in: output-economy merge ../left.json ../right.json --update")
    assert gated.cli("merge", *files, "--update", "--json").passes().json["written"]
    gated.update().passes("nothing to update")


def test_an_update_never_drops_the_entries_of_a_missing_shard(gated):
    gated.surface("extra", "only on this branch")
    gated.update().passes()
    before = gated.read(BASELINE)
    files = shards(gated, "left", "right")
    gated.cli("merge", *files, "--update").fails("no file has extra", "--prune")
    gated.cli("merge", *files, "--update", "--partial").passes("nothing to update")
    assert gated.read(BASELINE) == before
    gated.cli("merge", *files, "--update", "--prune").passes("dropped", "extra")
    assert list(gated.baseline) == ["left", "right"]


def test_a_deleted_test_takes_a_waiver_that_names_it(gated):
    gated.forget("right")
    files = shards(gated, "left")
    gated.cli("merge", *files, "--update", "--prune").fails("right  was removed")
    gated.cli("merge", *files).fails("Not measured")
    gated.waive("--all", "--losses").passes("Nothing needs")
    gated.waive("right", "--losses").passes("right: removed")
    gated.cli("merge", *files, "--update").passes("wrote")
    assert list(gated.baseline) == ["left"]


def test_an_optional_surface_may_be_in_no_shard(project):
    project.settings('optional = ["right"]')
    project.surface("left", "one")
    project.surface("right", "two")
    project.adopt()
    project.cli("merge", *shards(project, "left"), "--update").passes("not checked (optional): right")


def test_a_shard_that_failed_or_ran_nothing_fails_the_merge(gated):
    gated.surface("capped", "too long", max_bytes=1)
    files = shards(gated, "left", "right")
    capped = shards(gated, "capped")
    gated.cli("merge", *files, *capped).fails("Tests failed in the shards: test_surfaces.py::test_surface[capped]")
    gated.cli("merge", *files, *capped, "--update").fails("An update needs passing tests")
    gated.cli("merge", *files, *shards(gated, "capped", options=["--collect-only"])).fails("no test was run")


def test_shards_that_disagree_fail(gated):
    gated.pytest("--output-economy-results=../linux.json")
    gated.surface("left", "on")
    gated.cli("merge", "../linux.json", *shards(gated, "left")).fails("Recorded twice", "in two results files")


def test_a_variant_has_its_own_baseline_and_waivers_from_end_to_end(gated):
    windows = ["--output-economy-variant=win"]
    gated.update(*windows).passes("wrote baselines/output-economy.win.json")
    gated.merge_into()
    gated.branch("next")
    gated.surface("left", "one more")
    gated.check(*windows, "--output-economy-results=../win.json").fails("left grew")

    gated.update().fails("left grew")  # The last run is now another variant's.
    assert gated.waive("left", "--from", "../win.json", "--json").json["waivers"][0]["variant"] == "win"
    gated.cli("merge", "../win.json", "--update").passes("nothing to update", "(variant win)")
    gated.cli("diff", "--variant", "win").passes("(variant win)", "Waived growth")
    gated.update().fails("left grew")
    assert gated.baseline["left"]["bytes"] == 3
    gated.cli("merge", "../win.json", *shards(gated, "left")).exits(2, "win.json is for win", "is for no variant")


def test_bad_input_exits_2_and_loses_nothing(gated):
    (file,) = shards(gated, "left")
    gated.cli("merge", "absent.json").exits(2, "absent.json: cannot be read")
    gated.cli("merge", BASELINE).exits(2, "not a results file")
    gated.cli("merge", file, "--prune").exits(2, "--prune goes with --update")
    gated.cli("merge", file, "--report", file).exits(2, "would overwrite")


def test_results_of_another_commit_are_refused(gated):
    old = shards(gated, "left")
    first = gated.git("rev-parse", "HEAD")
    gated.commit()
    gated.cli("merge", *old, *shards(gated, "right")).exits(2, f"left.json was measured at commit {first[:7]}")


def test_results_that_name_no_commit_still_merge(gated):
    files = shards(gated, "left", "right")
    for file in files:
        results = json.loads(gated.read(file))
        del results["commit"], results["packages"]
        gated.write(file, json.dumps(results))
    gated.commit()
    gated.cli("merge", *files).passes()


@pytest.mark.parametrize("stop", ["-x", "broken settings", "collection error"])
def test_a_run_that_stops_early_leaves_nothing_of_an_earlier_one(gated, stop):
    options = ("-x", "--output-economy-results=../all.json")
    gated.check(*options).passes()
    if stop == "broken settings":
        gated.settings("nonesuch = 1")
    else:
        gated.write("test_0.py", "def test_it(): assert 0" if stop == "-x" else "import nonesuch")
    assert gated.check(*options).code != 0
    gated.cli("merge", "../all.json").exits(2, "cannot be read")
    gated.settings("")
    gated.waive("--all").exits(2, "No run has left results")


def test_a_huge_file_is_refused_unread(gated):
    os.truncate(gated.write("huge.json", ""), MAX_BYTES + 1)
    gated.cli("merge", "huge.json").exits(2, "huge.json: over the limit of 100,000,000 bytes")


def test_verbose_lists_every_surface(project):
    names = [f"page{number:02}" for number in range(12)]
    for name in names:
        project.surface(name, "one")
    project.adopt()
    for name in names:
        project.surface(name, "one more")
    files = shards(project, "page")
    assert "page11" not in project.cli("merge", *files).fails("and 2 more").text
    project.cli("merge", "-v", *files).fails(*(f"{name}  grew" for name in names))


def test_a_shards_skips_are_given_as_a_cause_and_its_deselections_are_not(gated):
    gated.write("test_left.py", "import pytest\ndef test_it(): pytest.skip()")
    assert "deselected" not in gated.cli("merge", *shards(gated, "left")).fails("left.json: 1 skipped").text
