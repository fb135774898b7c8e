"""Every kind of waiver against every kind of change: each allows its own, and no other."""

import json
from importlib.resources import files
from pathlib import Path

import pytest

from pytest_output_economy.gate.base import Base
from pytest_output_economy.gate.judge import GateInputs, judge
from pytest_output_economy.gate.run import Record, Run
from pytest_output_economy.gate.verdict import Mode
from pytest_output_economy.gate.waiver_files import Waiver
from pytest_output_economy.metrics.table import WAIVABLE
from pytest_output_economy.settings import Settings

CEILINGS = ("bytes", "lines", "media", "commands", "fallbacks", "retries")
ENTRY = dict.fromkeys((*CEILINGS, "refs", "hints"), 10) | {"keeps": ["code", "hint"]}
REDEFINED = {"definition": {"scrub": ["x"]}}

# For each kind: the surfaces after the change, and the fields of the waiver that allows it.
KINDS = {
    **{metric: ({"page": ENTRY | {metric: 11}}, {"spans": {metric: (10, 11)}}) for metric in CEILINGS},
    **{metric: ({"page": ENTRY | {metric: 9}}, {"spans": {metric: (10, 9)}}) for metric in ("refs", "hints")},
    "emptied": ({"page": ENTRY | {"bytes": 0}}, {"spans": {"bytes": (10, 0)}}),
    "dropped": ({"page": ENTRY | {"keeps": ["code"]}}, {"drops": ("hint",)}),
    "redefined": ({"page": ENTRY | REDEFINED}, {"redefined": True}),
    "removed": ({"other": ENTRY}, {"removed": True}),
    "renamed": ({"list": ENTRY}, {"renamed_to": "list"}),
}


def passes(surfaces, *waivers, merged=False):
    base = Base("main", "merge-base", entries={"page": ENTRY}, merged=merged)
    unspent = tuple(Waiver("page", "It is meant.", **fields) for fields in waivers)
    inputs = GateInputs(Settings(Path()), base, base.entries, unspent)
    return judge(inputs, Run(tuple(Record(*each) for each in surfaces.items())), Mode.UPDATE).passed


@pytest.mark.parametrize("change", KINDS)
def test_no_change_passes_without_a_waiver(change):
    assert not passes(KINDS[change][0])
    assert not passes(KINDS[change][0], merged=True)


@pytest.mark.parametrize("waiver", KINDS)
@pytest.mark.parametrize("change", KINDS)
def test_a_waiver_allows_its_own_kind_of_change_and_no_other(change, waiver):
    # Without its own waiver, a rename is a removal and a new surface.
    allowed = change == waiver or (change, waiver) == ("renamed", "removed")
    assert passes(KINDS[change][0], KINDS[waiver][1]) is allowed


def test_growth_does_not_hide_behind_a_redefinition():
    surfaces = {"page": ENTRY | REDEFINED | {"bytes": 11}}
    assert not passes(surfaces, {"redefined": True})
    assert not passes(surfaces, {"spans": {"bytes": (10, 11)}})
    assert passes(surfaces, {"redefined": True}, {"spans": {"bytes": (10, 11)}})


def test_growth_does_not_hide_behind_a_rename():
    surfaces = {"list": ENTRY | {"bytes": 11}}
    assert not passes(surfaces, {"renamed_to": "list"})
    assert passes(surfaces, {"renamed_to": "list"}, {"spans": {"bytes": (10, 11)}})


def test_a_merged_push_may_remove_a_surface_and_add_it_anew():
    surfaces = {"page": ENTRY | {"bytes": 11}}
    assert passes(surfaces, {"removed": True}, merged=True)
    assert not passes(surfaces, {"redefined": True}, merged=True)


def test_the_schema_of_waivers_has_a_span_for_each_metric_that_can_be_waived():
    schema = json.loads(files("pytest_output_economy").joinpath("schemas/waivers.json").read_text())
    keys = schema["properties"]["waiver"]["items"]["properties"]
    assert {key for key, rule in keys.items() if rule == {"$ref": "#/$defs/span"}} == set(WAIVABLE)
