"""An output that is exactly as at the base is not read again, and nothing else gets by that way."""

import json

import pytest

from pytest_output_economy import measure
from pytest_output_economy.gate.checksums import with_checksum
from tests.project import BASELINE

PAGE = "id: A-1\nstate: open\n"
SPY = """
import pytest
from pytest_output_economy.metrics import floors


@pytest.fixture(autouse=True)
def no_reading(monkeypatch):
    monkeypatch.setattr(floors, "read_floors", None)
"""


@pytest.fixture
def gated(project):
    project.surface("page", PAGE)
    project.adopt()
    return project


def store(project, entry):
    project.write(BASELINE, json.dumps({"version": 2, "surfaces": {"page": entry}}))


@pytest.mark.parametrize("options", [(), ("-n", "1")], ids=["serial", "xdist"])
def test_the_floors_of_an_unchanged_output_are_not_read(gated, options):
    gated.write("conftest.py", SPY)
    gated.check(*options).passes()


def test_a_change_of_the_same_size_is_measured(gated):
    gated.surface("page", PAGE.replace("state", "phase"))
    gated.check().fails("lost 1 field: state")


def test_a_new_selector_is_measured(gated):
    gated.surface("page", PAGE, keep={"total": "total"})
    gated.check().fails("the keep 'total' is gone")


def test_a_value_that_can_no_longer_be_measured_gets_its_usual_error(gated):
    gated.write("test_surfaces.py", "def test(output_economy): output_economy.check('page', [object()])")
    gated.check().fails("a value of type object, which is not JSON")


def test_an_entry_that_was_edited_on_main_is_out_of_date(gated):
    store(gated, gated.baseline["page"] | {"fields": ["id"]})
    gated.merge_into()
    gated.check().fails("out of date")


def test_a_checksum_that_a_branch_wrote_is_not_believed(gated):
    renamed = PAGE.replace("state", "phase")
    store(gated, with_checksum(gated.baseline["page"], measure(renamed), None))
    gated.surface("page", renamed)
    gated.check().fails("lost 1 field: state")


def test_an_id_that_varies_asks_for_no_update(gated):
    gated.surface("page", PAGE.replace("A-1", "B-2"))
    gated.check().passes()
    gated.update().passes("nothing to update")


def test_what_is_scrubbed_or_secret_gets_no_checksum(project):
    project.surface("scrubbed", PAGE, scrub="A-1")
    project.surface("secret", "password=hunter2hunter2")
    project.surface("plain", PAGE)
    project.update().passes()
    assert [name for name, entry in project.baseline.items() if "checksum" in entry] == ["plain"]


def test_the_measurement_stays_true_after_the_value_changes(project):
    project.write(
        "test_rows.py",
        """
        def test_rows(output_economy):
            rows = [{"id": "A-1", "hint": "Open it."}]
            page = output_economy.check("page", rows)
            rows.clear()
            assert (page.handles, page.hints, page.keeps) == (("A-1",), 1, ("hint",))
        """,
    )
    project.adopt()
    project.check().passes()
