import json

from pytest_output_economy.git import Repository
from tests.project import BASELINE


def commit(project, subject, sizes, waiver=None, path=BASELINE):
    surfaces = {name: {"bytes": size} for name, size in sizes.items()}
    project.write(path, json.dumps({"version": 1, "surfaces": surfaces}, indent=1))
    if waiver:
        project.write(f"waivers/{subject}.toml", f'[[waiver]]\nreason = "Why {subject}."\n{waiver}')
    project.commit(subject)


def growth(start, end):
    return f'surface = "page"\nbytes = {{ from = {start}, to = {end} }}'


def sizes(project, *arguments):
    return [(each["subject"], each["after"]) for each in project.cli("history", "--json", *arguments).json["commits"]]


def test_each_rise_has_the_waiver_that_came_with_it_and_never_a_spent_one(project):
    commit(project, "adopt", {"page": 100, "other": 5})
    commit(project, "rise", {"page": 120, "other": 5}, growth(100, 120))
    commit(project, "elsewhere", {"page": 120, "other": 4})
    commit(project, "shrink", {"page": 100, "other": 4})
    commit(project, "sneak", {"page": 120, "other": 4})
    assert sizes(project, "page") == [("sneak", 120), ("shrink", 100), ("rise", 120), ("adopt", 100)]
    assert sizes(project) == [("sneak", 124), ("shrink", 104), ("elsewhere", 124), ("rise", 125), ("adopt", 105)]
    assert sizes(project, "o*") == [("elsewhere", 4), ("adopt", 5)]
    lines = project.cli("history", "page").passes().text.splitlines()
    assert lines[3].strip() == "no waiver came with it: page"
    assert lines[8].strip() == "reason: Why rise. (rise.toml)"
    assert "older commits" in project.cli("history", "--limit", "2").text


def test_a_merged_branch_is_one_step_and_a_tidied_waiver_is_still_found(project):
    commit(project, "adopt", {"page": 100})
    project.branch("change")
    commit(project, "first", {"page": 110}, growth(100, 110))
    commit(project, "second", {"page": 120}, growth(110, 120))
    project.merge_into()
    project.git("rm", "-r", "waivers")
    project.commit("tidy")
    assert sizes(project, "page") == [("Merge branch 'change'", 120), ("adopt", 100)]
    project.cli("history", "page").passes("Why first.", "Why second.")


def test_history_follows_a_renamed_surface_and_a_moved_project(project):
    commit(project, "adopt", {"page": 100})
    commit(project, "rise", {"page": 120}, growth(100, 120))
    commit(project, "rename", {"list": 120}, 'surface = "page"\nrenamed_to = "list"')
    (project.root / "app").mkdir()
    project.git("mv", "baselines", "waivers", "pyproject.toml", "app")
    project.commit("move")
    moved = project.at(project.root / "app")
    assert sizes(moved, "list") == [("rename", 120), ("rise", 120), ("adopt", 100)]
    assert sizes(moved, "page")[0] == ("rename", None)
    moved.cli("history", "list").passes("was renamed from page", "Why rise.")


def test_a_broken_or_resaved_version_is_no_step(project):
    commit(project, "adopt", {"page": 100})
    project.write(BASELINE, b"\xef\xbb\xbf" + project.read(BASELINE).replace("\n", "\r\n").encode())
    project.commit("resave")
    project.write(BASELINE, "<<<<<<< HEAD\n")
    project.commit("break")
    commit(project, "mend", {"page": 90})
    (project.root / BASELINE).unlink()
    project.commit("delete")
    assert sizes(project) == [("delete", None), ("mend", 90), ("adopt", 100)]


def test_a_variant_does_not_inherit_the_history_of_the_file_it_resembles(project):
    commit(project, "adopt", {"page": 100})
    commit(project, "windows", {"page": 100}, path="baselines/output-economy.win.json")
    assert sizes(project, "--variant", "win") == [("windows", 100)]


def test_a_shallow_clone_says_so(project):
    commit(project, "adopt", {"page": 100})
    commit(project, "shrink", {"page": 90})
    project.git("clone", "--quiet", "--depth=1", project.root.as_uri(), "../clone")
    project.at(project.root / "../clone").cli("history").passes("This clone is shallow")


def test_nothing_to_show_is_an_error_that_says_why(project):
    project.cli("history").exits(2, "Commit the baseline first")
    commit(project, "adopt", {"page": 100})
    project.cli("history", "pgae").exits(2, "Did you mean 'page'?")


def test_waivers_that_pile_up_are_not_read_again_at_each_commit(project, monkeypatch):
    for size in range(10, 40):
        project.write("baselines/output-economy.json", f'{{"version": 1, "surfaces": {{"s": {{"bytes": {size}}}}}}}')
        waiver = f'[[waiver]]\nsurface = "s"\nreason = "Step {size}."\nbytes = {{ from = {size - 1}, to = {size} }}'
        project.write(f"waivers/{size}.toml", waiver)
        project.commit()
    asked, read = [], Repository.read_files_and_folders

    def counting(repository, objects):
        objects = list(objects)
        asked.extend(objects)
        return read(repository, objects)

    monkeypatch.setattr(Repository, "read_files_and_folders", counting)
    project.cli("history", "s", "--limit", "30").passes("Step 11.", "Step 39.")
    assert len(asked) <= 3 * 30
