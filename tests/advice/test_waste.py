import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy import measure
from pytest_output_economy.advice.waste import find_waste, joint_saving, top_hint

ROWS = [{"id": number, "title": "Café 🙂", "owner": None} for number in range(3)]
BLOB = base64.b64encode(random.Random(0).randbytes(400)).decode()
TRICKY_TEXT = st.text('a ,:{"\\\né🙂\x1b', max_size=6) | st.sampled_from(["null", ":null", '"a":null', "\\u00e9"])
JSON = st.recursive(
    st.none() | st.integers() | TRICKY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY_TEXT, inner, max_size=3),
    max_leaves=10,
).map(lambda value: [value])


def savings(value):
    return {waste.kind: waste.bytes for waste in find_waste(measure(value))}


def shrinkage(before, after):
    return measure(before).bytes - measure(after).bytes


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def result(*texts, structured=None):
    return {"content": [{"type": "text", "text": text} for text in texts], "structuredContent": structured}


def tool(schema, **members):
    return [{"name": "search", "inputSchema": schema, **members}]


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("spacing", json.dumps(ROWS, indent=2) + "\n", json.dumps(ROWS, separators=(",", ":")) + "\n"),
        ("spacing", '{"a": 1.50}\n\n{"b": "x  y"}', '{"a":1.50}\n{"b":"x  y"}'),
        ("escapes", json.dumps(ROWS), json.dumps(ROWS, ensure_ascii=False)),
        ("nulls", ROWS, without_nulls(ROWS)),
        ("colour", "\x1b[1;31merror\x1b[0m", "error"),
        ("colour", {"log": "\x1b[31mred\x1b[0m"}, {"log": "red"}),
        ("padding", "id      name  \n\n\n\n    7   Bob\t\n", "id  name\n\n    7  Bob\n"),
        ("base64", f"data:image/png;base64,{BLOB} end", "data:image/png;base64, end"),
        ("base64", {"file": f"icon\n{BLOB}"}, {"file": "icon\n"}),
        ("$schema", tool({"$schema": "draft-07", "type": "object"}), tool({"type": "object"})),
        (
            "padding",
            tool({}, description="\n    Find.\n\n    Then read.\n    "),
            tool({}, description="Find.\n\nThen read."),
        ),
        (
            "nulls",
            tool({"default": None, "const": None}, title=None, annotations={"title": None}),
            tool({"const": None}, annotations={}),
        ),
        (
            "titles",
            tool(
                {"title": "In", "properties": {"title": {"title": "T", "default": {"title": "data"}}}},
                outputSchema={"$defs": {"Row": {"anyOf": [{"items": {"title": "Row"}}]}}},
                title="Search",
            ),
            tool(
                {"properties": {"title": {"default": {"title": "data"}}}},
                outputSchema={"$defs": {"Row": {"anyOf": [{"items": {}}]}}},
                title="Search",
            ),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
def test_a_fix_saves_what_it_promises_and_leaves_nothing_to_fix(kind, before, after):
    assert savings(before)[kind] == shrinkage(before, after)
    assert kind not in savings(after)


@pytest.mark.parametrize(
    ("texts", "structured"),
    [
        ([json.dumps(ROWS[0], indent=2)], ROWS[0]),
        (["plain words"], {"result": "plain words"}),
        ([json.dumps(ROWS)], {"result": ROWS}),
        (list(map(json.dumps, ROWS)), {"result": ROWS}),
        (["Found one:", json.dumps(ROWS[0])], ROWS[0]),
    ],
)
def test_a_copy_is_found_however_an_sdk_wraps_it(texts, structured):
    copied = result(*texts, structured=structured)
    assert savings(copied)["copy"] == shrinkage(copied, result(*texts))


@pytest.mark.parametrize(
    "value",
    [
        "",
        "def f():\n    return '\\u00e9 null'\n",
        "[1] is a note,  not JSON",
        "=" * 500 + "\n" + "0123456789abcdef" * 50,
        [None, {"text": '{"a":null}', "path": "C:\\u00e9"}],
        '["\\u0000","\\u001b"]',
        result("3 rows", structured={"rows": [1, 2, 3]}),
        result(structured={"rows": []}),
    ],
)
def test_what_only_looks_like_waste_is_not_reported(value):
    assert savings(value) == {}
    assert top_hint(measure(value)) is None


def test_the_hint_is_the_largest_saving():
    assert top_hint(measure('{\n  "a": 1,\n  "b": "\\u00e9"\n}')) == (
        "Write JSON without indentation or spaces to save 9 of 29 bytes."
    )


@given(JSON, st.sampled_from([None, 0, 2]))
def test_the_savings_in_json_text_equal_those_of_writing_it_again(value, indent):
    text = json.dumps(value, indent=indent)
    found = savings(text)
    assert found.get("spacing", 0) == shrinkage(text, json.dumps(value, separators=(",", ":")))
    assert found.get("escapes", 0) == shrinkage(text, json.dumps(value, indent=indent, ensure_ascii=False))
    assert savings(value).get("nulls", 0) == shrinkage(value, without_nulls(value))
    assert joint_saving(measure(text)) == shrinkage(text, compact(without_nulls(value)))
