import json
import tomllib

import jsonschema
import pytest


@pytest.fixture
def gated(project):
    project.surface("list.a", "@e1 one")
    project.surface("list.b", "@e1 @e2")
    project.surface("other", "same")
    project.adopt()
    return project


def waivers(project):
    files = sorted((project.root / "waivers").glob("*.toml"))
    tables = [table for path in files for table in tomllib.loads(path.read_text(encoding="utf-8"))["waiver"]]
    return sorted(tables, key=lambda table: (table["surface"], table["reason"]))


def test_a_bulk_waiver_waves_no_loss_through(gated):
    gated.surface("list.a", "@e1 one more")
    gated.surface("list.b", "@e1")
    gated.check().fails()
    gated.waive("--all").fails("Not waived: list.b lost refs: 2 -> 1", "--losses")
    assert waivers(gated) == [{"surface": "list.a", "reason": "It is meant.", "bytes": {"from": 7, "to": 12}}]
    gated.waive("list.b").fails("Not waived")
    gated.update().fails("list.b lost refs")
    assert gated.waive("list.*", "--losses", "--json").passes().json["unwaived_losses"] == []
    gated.update().passes()


def test_waiving_again_replaces_the_branchs_own_waiver_and_keeps_the_rest_of_its_file(gated):
    gated.write(
        "waivers/mine.toml",
        """
        # About this change.

        # The first try.
        [[waiver]]
        surface = "list.a"
        reason = "Old."
        bytes = { from = 7, to = 8 }

        # Agreed in review.
        [[waiver]]
        surface = "other"
        reason = "Stays."
        bytes = { from = 4, to = 5 }
        """,
    )
    gated.surface("list.a", "@e1 one more")
    gated.check().fails()
    gated.waive("list.a").passes("Took out 1 earlier waiver")
    assert [(each["surface"], each["bytes"]["to"]) for each in waivers(gated)] == [("list.a", 12), ("other", 5)]
    comments = [line for line in gated.read("waivers/mine.toml").splitlines() if line.startswith("#")]
    assert comments == ["# About this change.", "# Agreed in review."]
    gated.waive("list.a").passes("Nothing needs a new waiver")


def test_waiving_growth_later_keeps_a_waived_loss_and_its_reason(gated):
    gated.surface("list.b", "@e1")
    gated.accept("--reason", "One is enough.")
    gated.surface("list.b", "@e1 and more")
    gated.check().fails()
    gated.waive("list.b").passes()
    assert [each["reason"] for each in waivers(gated)] == ["It is meant.", "One is enough."]
    gated.update().passes()


def test_a_rename_with_growth_is_waived_in_one_step(gated):
    gated.forget("other")
    gated.surface("another", "same but longer")
    gated.check().fails()
    gated.waive("other", "--renamed-to", "nonesuch").exits(2, "did not measure 'nonesuch'")
    gated.waive("other", "--renamed-to", "another").passes("renamed to another", "another: 4 -> 15 bytes")
    gated.update("-k", "another").passes()
    gated.check().passes()


def test_a_narrowed_run_is_no_evidence_of_a_removal(gated):
    gated.check("-k", "other").passes()
    gated.waive("--all", "--losses").passes("Nothing needs a new waiver")
    assert waivers(gated) == []


def test_any_name_and_reason_survive_the_file(project):
    name, reason = "-a[0] 'é' \"q\" \\", 'Line one.\n"Two" \\ [[waiver]]'
    project.surface(name, "x")
    project.adopt()
    project.surface(name, "xx")
    project.check().fails('output-economy waive --reason "..." -- \'-a[0]')
    project.waive("--reason", reason, "--", name).passes()
    assert waivers(project) == [{"surface": name, "reason": reason, "bytes": {"from": 1, "to": 2}}]
    project.update().passes()


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [((), "or give --all"), (("list.c",), "Did you mean"), (("other", "--reason", "..."), "tell the reviewer why")],
)
def test_bad_usage_exits_2(gated, arguments, phrase):
    gated.waive(*arguments).exits(2, phrase)


def test_with_no_run_it_says_what_to_run(project):
    project.waive("--all").exits(2, "pytest --output-economy")


def test_tidy_deletes_only_what_the_default_branch_holds(gated):
    gated.surface("list.a", "@e1 one more")
    gated.accept()
    gated.merge_into()
    gated.branch("next")
    gated.surface("other", "longer")
    gated.accept()
    states = {each["surface"]: each["state"] for each in gated.cli("doctor", "--json").json["waivers"]}
    assert states == {"list.a": "spent", "other": "in use"}
    gated.cli("tidy", "--dry-run").passes("Would delete 1 spent waiver")
    gated.cli("tidy").passes("Deleted 1 spent waiver", "kept 1")
    assert [each["surface"] for each in waivers(gated)] == ["other"]
    gated.check().passes()


def test_doctor_says_what_is_missing(project):
    project.write(".gitignore", "baselines/\n")
    project.commit()
    project.cli("doctor").passes("base: main (", "There is no baseline", "git ignores baselines/output-economy.json")


def grow_and_commit(project, text, reason):
    project.surface("list.a", text)
    project.check().fails()
    project.waive("list.a", "--reason", reason).passes()
    project.commit()


def spans(project):
    return [(each["reason"], each["bytes"]["from"], each["bytes"]["to"]) for each in waivers(project)]


def test_further_growth_is_chained_on_to_a_committed_waiver(gated):
    grow_and_commit(gated, "@e1 one more", "First.")
    grow_and_commit(gated, "@e1 one more, and more", "Second.")
    assert spans(gated) == [("First.", 7, 12), ("Second.", 12, 22)]
    gated.check().passes()


def test_a_committed_waiver_that_overshoots_is_corrected_in_place(gated):
    grow_and_commit(gated, "@e1 one more", "First.")
    grow_and_commit(gated, "@e1 one mo", "Second.")
    assert spans(gated) == [("First.", 7, 10)]
    gated.check().passes()


def test_on_a_stacked_branch_it_works_against_the_base_of_the_run(gated):
    grow_and_commit(gated, "@e1 one more", "Lower.")
    gated.branch("upper")
    gated.surface("list.a", "@e1 one more, and more")
    gated.check("--output-economy-base=change").fails("grew: 12 -> 22")
    gated.waive("list.a", "--reason", "Upper.").passes()
    assert spans(gated) == [("Lower.", 7, 12), ("Upper.", 12, 22)]
    gated.check("--output-economy-base=change").passes()
    gated.check().passes()


def test_a_run_of_another_commit_writes_no_baseline(gated):
    gated.surface("list.a", "@e1 one more")
    gated.check().fails()
    gated.commit()
    gated.waive("list.a").passes("pytest --output-economy-update")
    assert gated.baseline["list.a"]["bytes"] == 7


def test_on_a_terminal_it_shows_each_change_and_asks(gated, monkeypatch):
    gated.surface("list.a", "@e1 one more")
    gated.surface("list.b", "@e1")
    gated.check().fails()
    gated.cli("waive", "--all").exits(2, "--reason")
    monkeypatch.setattr("pytest_output_economy.cli.waive._is_on_terminal", lambda: True)
    gated.cli("waive", stdin="Worth it.\n\n").fails("list.a grew: 7 -> 12", "list.b lost refs", "Not waived: list.b")
    assert spans(gated) == [("Worth it.", 7, 12)]


def test_a_waiver_file_gives_editors_its_schema(gated):
    grow_and_commit(gated, "@e1 one more", "First.")
    (path,) = (gated.root / "waivers").iterdir()
    schema = path.parent / path.read_text(encoding="utf-8").splitlines()[0].removeprefix("#:schema ")
    jsonschema.validate(tomllib.loads(path.read_text(encoding="utf-8")), json.loads(schema.read_text(encoding="utf-8")))
