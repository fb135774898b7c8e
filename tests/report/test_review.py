import json

import pytest

from pytest_output_economy.gate.baseline_history import BaselineHistory
from pytest_output_economy.gate.waiver_files import Waiver
from pytest_output_economy.report.formats import html, markdown, text
from pytest_output_economy.report.formats import json as json_format

BASE = {
    "a.same": {"bytes": 5},
    "b.other": {"bytes": 5, "refs": 1},
    "c.saved": {"bytes": 50},
    "e.old": {"bytes": 7},
    "f.removed": {"bytes": 9},
    "g.redefined": {"bytes": 5},
    "h.waived": {"bytes": 100},
    "i.waived-loss": {"bytes": 5, "keeps": ["cursor"]},
    "j.grew": {"bytes": 10, "shape": {"$.a": 10}},
    "k.lost": {"bytes": 10, "refs": 3},
}
HEAD = {
    "a.same": {"bytes": 5},
    "b.other": {"bytes": 5, "refs": 2},
    "c.saved": {"bytes": 20},
    "d.new": {"bytes": 11},
    "e.renamed": {"bytes": 7},
    "g.redefined": {"bytes": 5, "definition": {"scrub": ["x+"]}},
    "h.waived": {"bytes": 130},
    "i.waived-loss": {"bytes": 5},
    "j.grew": {"bytes": 14, "shape": {"$.a": 10, "$.b": 4}},
    "k.lost": {"bytes": 10, "refs": 2},
}
WAIVERS = [
    Waiver("e.old", "A clearer name.", renamed_to="e.renamed", file="w.toml"),
    Waiver("f.removed", "The command is gone.", removed=True, file="w.toml"),
    Waiver("g.redefined", "Hashes vary.", redefined=True, file="w.toml"),
    Waiver("h.waived", "Rows show the assignee.", {"bytes": (1, 130)}, file="w.toml"),
    Waiver("i.waived-loss", "There is one page.", drops=("cursor",), file="w.toml"),
]
FOR_PEOPLE = pytest.mark.parametrize(
    "render",
    [text.render, markdown.render, lambda review: html.render(review, BaselineHistory())],
    ids=["text", "md", "html"],
)


def test_each_kind_of_change_has_its_group_and_losses_come_first(reviewed):
    report = json.loads(json_format.render(reviewed(BASE, HEAD, WAIVERS)))
    assert list(report["groups"].items()) == [
        ("losses", ["k.lost"]),
        ("growth", ["j.grew"]),
        ("waived_losses", ["i.waived-loss"]),
        ("waived_growth", ["h.waived"]),
        ("redefined", ["g.redefined"]),
        ("removed", ["f.removed"]),
        ("renamed", ["e.renamed"]),
        ("new", ["d.new"]),
        ("savings", ["c.saved"]),
        ("other", ["b.other"]),
    ]
    assert (report["passed"], report["unchanged"], report["bytes"]) == (False, 1, {"base": 206, "head": 212})
    waivers = [{"file": "w.toml", "reason": "Rows show the assignee."}]
    assert report["surfaces"]["h.waived"]["changes"] == [
        {"kind": "grew", "metric": "bytes", "before": 100, "after": 130, "waivers": waivers}
    ]


@FOR_PEOPLE
def test_a_report_keeps_that_order_and_gives_reasons_with_the_true_figures(reviewed, render):
    report = render(reviewed(BASE, HEAD, WAIVERS)).replace("&gt;", ">")
    places = [report.index(name) for name in sorted({*HEAD, "f.removed"} - {"a.same"}, reverse=True)]
    assert places == sorted(places)
    for phrase in ("failed, 2 surfaces", "100 -> 130 bytes", "$.b", "x+", *(waiver.reason for waiver in WAIVERS)):
        assert phrase in report


def test_a_waiver_with_other_figures_is_pointed_out_and_a_partial_one_is_marked(reviewed):
    waivers = [Waiver("page", "Meant.", {"bytes": (10, 15), "lines": (1, 2)}, file="w.toml")]
    report = text.render(reviewed({"page": {"bytes": 10, "lines": 1}}, {"page": {"bytes": 20, "lines": 2}}, waivers))
    assert "grew: 10 -> 20 bytes (+10, +100.0%); grew: 1 -> 2 lines (+1) (waived)" in report
    assert "w.toml allows 10 -> 15, but a waiver is exact" in report


@FOR_PEOPLE
def test_a_report_says_what_is_wrong_with_the_run_itself(reviewed, render):
    committed = {"gone": {"bytes": 1}, "page": {"bytes": 9}}
    report = render(
        reviewed(committed, {"page": {"bytes": 8}}, committed=committed, gaps=("1 skipped",), variant="win")
    )
    for phrase in ("Not measured (1)", "1 skipped", "Out of date", "-update --output-economy-variant=win"):
        assert phrase in report


def test_a_passing_verdict_does_not_hide_a_failed_test(reviewed):
    entries = {"page": {"bytes": 1}}
    report = markdown.render(reviewed(entries, entries, failed=("test_b.py::test_b",), refused=("huge",)))
    assert report.startswith("## ❌ output-economy: passed, 1 surface checked, but 1 test failed")
    assert "failed their own check: huge" in report


@FOR_PEOPLE
def test_a_report_shows_the_extras_of_a_run(reviewed, render):
    extras = {"tokens": 1234, "tokenizer": "o200k", "hint": "drop nulls", "shown_bytes": 17, "unchecked": ["a limit"]}
    report = render(reviewed({"tools": {"bytes": 10}}, {"tools": {"bytes": 20}}, extras={"tools": extras}))
    for phrase in ("1,234 tokens (o200k)", "hint: drop nulls", "17 bytes in names", "not checked (a limit): tools"):
        assert phrase in report


def test_a_total_of_tokens_is_shown_only_when_every_surface_has_a_count(reviewed):
    entries, counted = {"a": {"bytes": 9}, "b": {"bytes": 9}}, {"tokens": 4, "tokenizer": "o200k"}
    assert "<dt>Tokens" not in html.render(reviewed(entries, entries, extras={"a": counted}), BaselineHistory())
    page = html.render(reviewed(entries, entries, extras={"a": counted, "b": counted}), BaselineHistory())
    assert "<dt>Tokens (o200k)</dt><dd>8</dd>" in page


def test_a_workflow_counts_once_and_its_context_adds_up_step_by_step(reviewed):
    whole = {"bytes": 30, "steps": ["z", "a"], "shape": {"a": 20, "z": 10}, "definition": {"workflow": True}}
    entries = {"workflow.w": whole, "workflow.w.z": {"bytes": 10}, "workflow.w.a": {"bytes": 20}}
    review = reviewed(entries, entries)
    assert review.after == 30
    assert '<td>a</td><td class="number">20</td><td class="number">30</td>' in html.render(review, BaselineHistory())


def test_with_no_base_the_comparison_is_unavailable(reviewed):
    review = reviewed({}, {"empty": {"bytes": 0}})
    assert "<dd>unavailable</dd>" in html.render(review, BaselineHistory())
    assert json.loads(json_format.render(review))["bytes"]["base"] is None
