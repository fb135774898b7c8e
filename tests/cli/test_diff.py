import pytest

from tests.project import BASELINE


@pytest.fixture
def gated(project):
    project.surface("page", "one")
    project.adopt()
    return project


def test_a_hand_edited_baseline_fails_in_every_format_with_no_test_run(gated):
    gated.cli("diff").passes("passed", "1 surface unchanged")
    gated.write(BASELINE, gated.read(BASELINE).replace('"bytes": 3', '"bytes": 8'))
    gated.write("conftest.py", "raise SystemExit('a test ran')")
    gated.cli("diff").fails("page  grew: 3 -> 8 bytes", "output-economy waive page")
    gated.cli("diff", "--format", "markdown").fails("| `page` | grew: 3 -> 8 bytes")
    gated.cli("diff", "--format", "html").fails("<!doctype html>", "grew: 3 -&gt; 8 bytes", "Adopt the gate")
    assert gated.cli("diff", "--json").fails().json["groups"] == {"growth": ["page"]}


def test_a_waiver_passes_and_shows_its_reason_until_the_base_holds_it(gated):
    gated.surface("page", "one more")
    gated.accept()
    gated.commit()
    gated.cli("diff").passes("Waived growth (1)", "reason: It is meant.")
    assert gated.cli("diff", "--base", "HEAD", "--json").passes().json["groups"] == {}


def test_a_deleted_baseline_is_a_loss(gated):
    (gated.root / BASELINE).unlink()
    gated.cli("diff").fails("Losses with no waiver (1)", "page  was removed")


def test_no_base_in_ci_fails_and_calls_nothing_new(gated):
    gated.git("branch", "--delete", "--force", "main")
    report = gated.cli("diff", "--json", env={"CI": "true"}).fails("No base").json
    assert report["groups"] == {}


def test_bad_usage_exits_2(gated):
    gated.cli("diff", "--json", "--format", "html").exits(2, "different formats")
    gated.cli("diff", "--base", "nowhere").exits(2, "'nowhere' is not a branch")
