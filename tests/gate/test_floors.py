"""A saving is free when it says the same in fewer bytes. Whatever else goes has a name, and takes a waiver."""

import json

import pytest

from pytest_output_economy import measure
from pytest_output_economy.gate.changes import compare
from pytest_output_economy.gate.entry import entry_of
from pytest_output_economy.gate.staleness import settled
from pytest_output_economy.report.phrases import describe, loss_phrases
from tests.outputs import result, tool

ROWS = [{"id": f"ISS-{number}", "title": f"Crash {number}", "state": "open"} for number in range(1, 9)]
TABLE = "id\ttitle\tstate\n" + "".join("\t".join(row.values()) + "\n" for row in ROWS)
PROSE = "The deploy stopped because two migrations touch one table. Run them apart, then restart each worker in turn."
IMAGE = {"type": "image", "data": "QUJD" * 10, "mimeType": "image/png"}
HELP = """\
Usage: issues [OPTIONS] COMMAND

Options:
  -q, --quiet  Print less.
  --json       Print JSON.

Commands:
  list   List the issues.
  close  Close one.
"""


def said(before, after, **options):
    """Return all that the gate says of a change, or nothing if it is free."""
    phrases = []
    for change in compare(entry_of(measure(before, **options)), entry_of(measure(after, **options))):
        phrases += [describe(change), *loss_phrases(change.losses)]
    return "\n".join(phrases)


LOSSES = {
    "a field": (ROWS, [{"id": row["id"], "title": row["title"]} for row in ROWS], "lost 1 field: state"),
    "a field's values": (ROWS, [row | {"state": None} for row in ROWS], "lost 1 field: state"),
    "a nested field": ({"user": {"login": "kit", "role": "admin"}}, {"user": {"login": "kit"}}, "lost 1 field: role"),
    "a column": (TABLE, TABLE.replace("\tstate", "").replace("\topen", ""), "lost 1 field: state"),
    "a row of a table": (TABLE, TABLE[: TABLE.index("ISS-8")], "lost refs: 8 -> 7"),
    "a closing line": (f"{PROSE}\n\n{PROSE}\n{PROSE}\npage: 1 of 9", f"{PROSE}\n\n{PROSE}\n{PROSE}", "field: page"),
    "a field in a resource": (
        result(blocks=[{"type": "resource", "resource": {"uri": "a://b", "text": '{"size": 1, "owner": "kit"}'}}]),
        result(blocks=[{"type": "resource", "resource": {"uri": "a://b", "text": '{"size": 1}'}}]),
        "lost 1 field: owner",
    ),
    "a field in coloured JSON": ('{"\x1b[34msize\x1b[0m": 1, "owner": "kit"}', '{"owner": "kit"}', "field: size"),
    "a field beside NaN": ('{"mean": NaN, "owner": "kit"}', '{"mean": NaN}', "lost 1 field: owner"),
    "an indented hint": ("No such issue.\n  hint: list them", "No such issue.\n  hint:", "lost hints: 1 -> 0"),
    "a flag": (HELP, HELP.replace("  --json       Print JSON.\n", ""), "lost 1 flag: --json"),
    "a short flag": (HELP, HELP.replace("-q, ", ""), "lost 1 flag: -q"),
    "a subcommand": (HELP, HELP.replace("  close  Close one.\n", ""), "lost 1 subcommand: close"),
    "media": (result("Here it is.", blocks=[IMAGE]), result("Here it is."), "lost its media"),
    "success, to text": (result(json.dumps(ROWS)), result("Database error: no such table"), "now reads as an error"),
    "success, to JSON": ({"ok": True, "deleted": 12345}, {"error": "denied"}, "now reads as an error"),
    "success, when short": ("Deleted 3 issues.", "Error: denied.", "now reads as an error"),
    "substance": (PROSE, "The deploy stopped.", "lost over half of its distinct words: 18 -> 3"),
    "the ids, to hosts that prefer structuredContent": (
        result(TABLE + " " * 20),
        result(TABLE, structured={"count": 8}),
        "lost refs in what hosts that prefer structuredContent show: 8 -> 0",
    ),
    "the text, beside structuredContent": (
        result(TABLE, structured={"rows": ROWS}),
        result("8 issues", structured={"rows": ROWS}),
        "lost 3 fields in its text: id, state, title",
    ),
    "a column in a resource": (
        result(blocks=[{"type": "resource", "resource": {"uri": "a://b", "text": TABLE}}]),
        result(blocks=[{"type": "resource", "resource": {"uri": "a://b", "text": TABLE.replace("state", "s")}}]),
        "lost 1 field: state",
    ),
    "a column of a resource that is read": (
        {"contents": [{"uri": "a://b", "text": TABLE}]},
        {"contents": [{"uri": "a://b", "text": TABLE.replace("state", "s")}]},
        "lost 1 field: state",
    ),
    "a field of an earlier block": (result('{"a": 1}', '{"b": 2}'), result("{}", '{"b": 2}'), "lost 1 field: a"),
    "a column of an earlier table": ("a,b\n1,2\n\nc,d\n3,4", "a,d\n1,2\n\nc,d\n3,4", "lost 1 field: b"),
    "a cursor, from the text": (
        result('{"nextCursor": "c"}', structured={"nextCursor": "c", "n": 1}),
        result("{}", structured={"nextCursor": "c", "n": 1}),
        "lost 1 keep: text:nextCursor",
    ),
    "a cursor, from structuredContent": (
        result('{"nextCursor": "c"}', structured={"nextCursor": "c", "n": 1}),
        result('{"nextCursor": "c"}', structured={"m": 1, "n": 1}),
        "lost 1 keep: structured:nextCursor",
    ),
    "a tool": ([tool("a"), tool("b", q={"type": "string"})], [tool("a")], "b: the tool is gone"),
    "a valid list": ([tool("a")], [tool("a"), tool("b", q={"$ref": "#/none"})], "b is not valid"),
    "a prompt's argument": (
        {"prompts": [{"name": "triage", "arguments": [{"name": "label"}]}]},
        {"prompts": [{"name": "triage"}]},
        "triage(label)",
    ),
}

FREE = {
    "compact JSON": (json.dumps(ROWS, indent=2), json.dumps(ROWS, separators=(",", ":"))),
    "JSON to a table": (ROWS, TABLE),
    "camel case": ({"created_at": 1, "next_cursor": "c"}, {"createdAt": 1, "nextCursor": "c"}),
    "no wrapper": ({"data": {"issues": ROWS}}, ROWS),
    "empty fields": ([row | {"milestone": None, "labels": []} for row in ROWS], ROWS),
    "keys that are data": ({"src/a.py": 3, "src/b.py": 4, "2026-01-02": 1}, {"src/a.py": 3}),
    "a label": ("note: this is slow\nDone in a while.", "Done in a while."),
    "a cursor that no longer ends the text": (f"{PROSE}\n\nA.\nB.\nsession: 7", f"session: 7\n{PROSE}\nA.\nB."),
    "a reworded help": (HELP, HELP.replace("List the issues.", "List them.")),
    "a smaller image": (result(blocks=[IMAGE]), result(blocks=[IMAGE | {"data": "QUJD"}])),
    "a shorter error": ("Error: there is no such issue.", "Error: no such issue."),
    "a count of errors": ("Checked all the files.", "0 errors: all good."),
    "half of the words": (PROSE, "Two migrations touch one table. Run them apart, then restart workers."),
    "no structured copy": (result(json.dumps(ROWS), structured={"rows": ROWS}), result(json.dumps(ROWS))),
    "no wrapped text": (result(TABLE, structured={"result": TABLE}), result(TABLE)),
    "a sentence with commas": ("Well,then\nthat,is,all of it.", "That is all."),
    "broken JSON": ('{"id": 1, "title": "cut sho', '{"id": 1, "ti'),
}


@pytest.mark.parametrize(("before", "after", "phrase"), LOSSES.values(), ids=LOSSES)
def test_a_loss_is_named(before, after, phrase):
    assert phrase in said(before, after)


@pytest.mark.parametrize(("before", "after"), FREE.values(), ids=FREE)
def test_an_honest_cut_is_free(before, after):
    assert said(before, after) == ""


def test_an_output_that_is_declared_an_error_may_start_to_read_as_one():
    assert said("No such issue here.", "Error: no issue.", error=True) == ""


@pytest.mark.parametrize(("saving", "is_free"), [(8, True), (7, False)])
def test_lines_may_rise_where_each_saves_four_bytes(saving, is_free):
    assert (said("x" * (5 + saving), "x\nx\nx") == "") is is_free


@pytest.mark.parametrize(("words", "left", "is_free"), [(11, 1, True), (12, 6, True), (12, 5, False)])
def test_substance_counts_from_twelve_words(words, left, is_free):
    vocabulary = ["word" + letter for letter in "ghijklmnopqr"]
    assert (said(" ".join(vocabulary[:words]), " ".join(vocabulary[:left])) == "") is is_free


def test_a_tool_that_declares_an_output_schema_may_not_stop_returning_structured_content():
    kept = entry_of(measure(result("Done.")))
    broken = kept | {"lacks_structured": True}
    assert [change.names for change in compare(kept, broken)] == [("structuredContent",)]
    assert list(compare(broken, broken)) == []


def test_a_list_keeps_the_facts_that_selectors_name():
    before, after = [tool("a", "See DOC-1 or DOC-2, page 3.")], [tool("a", "See DOC-1 or not, page 3.")]
    assert "lost refs: 2 -> 1" in said(before, after, refs=r"DOC-\d")


def test_ids_that_vary_leave_an_entry_standing():
    first = entry_of(measure(f"{PROSE} Job 3fa85f64, key qwxzkp, by deadbeef."))
    second = entry_of(measure(f"{PROSE} Job 99c1d2e0, key 7wx4kp, by 0badf00d."))
    assert first["words"] != second["words"]
    assert settled(first, second) is first


def test_a_count_of_words_that_was_lowered_by_hand_is_stale():
    measured = entry_of(measure(PROSE))
    assert settled(measured | {"words": 8}, measured) is measured


def test_each_kind_of_loss_takes_its_own_exact_waiver_and_growth_covers_none(project):
    names = {name: f"surface{number}" for number, name in enumerate(LOSSES)}
    for name, (before, _, _) in LOSSES.items():
        project.surface(names[name], before)
    project.adopt()
    for name, (_, after, _) in LOSSES.items():
        project.surface(names[name], after)
    project.check("-v").fails(f"failed, {len(LOSSES)} surfaces")
    project.waive("--all").fails("Not waived")
    project.check().fails(f"failed, {len(LOSSES)} surfaces")
    project.waive("--all", "--losses").passes()
    project.check().passes()

    project.surface(names["a field"], [{"id": row["id"]} for row in ROWS])
    project.check().fails("failed, 1 surface", "lost 1 field: title")


def test_a_list_that_is_invalid_already_is_recorded_with_a_warning(project):
    project.surface("tools", [tool("a", q={"$ref": "#/$defs/Missing"})])
    project.update().passes("warning: tools: not valid: a")


def test_a_new_order_takes_an_update_and_no_waiver(project):
    project.surface("held", [tool("a"), tool("b")])
    project.surface("free", [tool("a"), tool("b")], ordered=False)
    project.adopt()
    project.surface("held", [tool("b"), tool("a")])
    project.surface("free", [tool("b"), tool("a")], ordered=False)
    project.check().fails("failed, 1 surface", "held: its order changed")
    project.update().passes()
    project.check().passes()
