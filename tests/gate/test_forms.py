"""The same rows say the same in every form."""

import csv
import io
import json
import pprint

from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy import measure
from pytest_output_economy.gate.losses import losses_between


def separated(rows, delimiter):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def markdown(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join("| " + " | ".join(map(str, cells)) + " |\n" for cells in lines)


def named_lines(rows):
    return "\n".join("".join(f"{name}: {value}\n" for name, value in row.items()) for row in rows)


FORMS = {
    "value": lambda rows: rows,
    "wrapped": lambda rows: {"data": {"items": rows}},
    "indented JSON": lambda rows: json.dumps(rows, indent=2),
    "JSON Lines": lambda rows: "\n".join(map(json.dumps, rows)),
    "fenced": lambda rows: f"Found:\n```json\n{json.dumps(rows)}\n```\n",
    "repr": repr,
    "pprint": lambda rows: pprint.pformat(rows, width=60),
    "JSON table": lambda rows: {"columns": list(rows[0]), "rows": [list(row.values()) for row in rows]},
    "CSV": lambda rows: separated(rows, ","),
    "TSV": lambda rows: separated(rows, "\t"),
    "Markdown": markdown,
    "named lines": named_lines,
    "MCP text": lambda rows: {"content": [{"type": "text", "text": json.dumps(rows)}]},
}
NAMES = ["title", "state", "createdAt", "due_date", "owner", "size", "html_url", "is_draft", "p95", "Priority"]
WORDS = st.lists(st.sampled_from(["red", "slow,", "it's", '"so"', "a:b", "naïve", "x-1"]), min_size=1, max_size=3)
VALUES = st.one_of(WORDS.map(" ".join), st.integers(0, 10**6), st.booleans())
ANY_FORM = st.sampled_from(sorted(FORMS))


@st.composite
def rows(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    numbers = range(draw(st.integers(1, 5)))
    return [{"id": f"ISS-{number}", **{name: draw(VALUES) for name in names}} for number in numbers]


def lost(before, after):
    return [loss.key for loss in losses_between(measure(before), measure(after))]


@given(rows())
def test_a_change_of_form_loses_nothing(table):
    for form, render in FORMS.items():
        assert lost(table, render(table)) == [], form
        assert lost(render(table), table) == [], form


@given(rows(), ANY_FORM, st.data())
def test_dropping_any_one_field_is_a_loss_that_names_it(table, first_form, data):
    name = data.draw(st.sampled_from(list(table[0])))
    fewer = [{key: value for key, value in row.items() if key != name} for row in table]
    for form, render in FORMS.items():
        fields = [key for key in lost(FORMS[first_form](table), render(fewer)) if key.startswith("field ")]
        assert fields == [f"field {name}"], form
