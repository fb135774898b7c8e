import base64
import json
import random

import pytest

from pytest_output_economy import measure
from pytest_output_economy.advice.breakdown import break_down
from pytest_output_economy.advice.fixes import WasteFix
from pytest_output_economy.advice.pieces import for_text
from pytest_output_economy.advice.waste import Cutter, top_hint
from pytest_output_economy.metrics.tokens import Tokenizer

ROWS = [{"id": number, "title": "Café 🙂", "owner": None} for number in range(3)]
BLOB = base64.b64encode(random.Random(0).randbytes(400)).decode()
CONSTANT = [{"id": n, "state": "open", "user": {"login": f"u{n}", "kind": "bot"}} for n in range(5)]
TABLE = {
    "columns": ["id", "user.login"],
    "rows": [[n, f"u{n}"] for n in range(5)],
    "same": {"state": "open", "user.kind": "bot"},
}
TEXT = {"type": "string"}


def savings(value, tokenizer=None, **selectors):
    return {waste.kind: waste.bytes for waste in break_down(measure(value, **selectors), tokenizer).waste}


def tradeoffs(value):
    return {waste.kind: waste for waste in reversed(break_down(measure(value), None).tradeoffs)}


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
    return [{"name": "search", "inputSchema": {"type": "object"} | schema, **members}]


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("spacing", json.dumps(ROWS, indent=2) + "\n", json.dumps(ROWS, separators=(",", ":")) + "\n"),
        ("spacing", '{"a": 1.50}\n\n{"b": "x  y"}', '{"a":1.50}\n\n{"b":"x  y"}'),
        ("spacing", 'Found:\n```json\n{\n  "a": 1\n}\n```\n', 'Found:\n```json\n{"a":1}\n```\n'),
        ("repr", repr(ROWS), compact(ROWS)),
        ("strings", {"body": json.dumps(ROWS[0])}, {"body": ROWS[0]}),
        ("table", CONSTANT, TABLE),
        ("table", "".join(compact(row) + "\n" for row in CONSTANT), compact(TABLE) + "\n"),
        ("table", result(*map(compact, CONSTANT)), result(compact(TABLE))),
        ("wrapped-text", result("plain words", structured={"result": "plain words"}), result("plain words")),
        (
            "unused-defs",
            tool(
                {
                    "items": {"$ref": "#/$defs/a"},
                    "$defs": {"a": {"$ref": "#/$defs/b"}, "b": {}, "c": {"$ref": "#/$defs/c"}},
                }
            ),
            tool({"items": {"$ref": "#/$defs/a"}, "$defs": {"a": {"$ref": "#/$defs/b"}, "b": {}}}),
        ),
        (
            "single-defs",
            tool({"properties": {"q": {"$ref": "#/$defs/a~1b", "description": "Words"}}, "$defs": {"a/b": TEXT}}),
            tool({"properties": {"q": {"description": "Words"} | TEXT}}),
        ),
        (
            "keywords",
            tool(
                {"required": [], "properties": {"n": {"minimum": 0, "maximum": 2**53 - 1, "default": {"required": []}}}}
            ),
            tool({"properties": {"n": {"minimum": 0, "default": {"required": []}}}}),
        ),
        (
            "args",
            tool(
                {"properties": {"q": {"description": "The words to find."}, "n": {"description": "How many"}}},
                description="Find.\nArgs:\n  q (str): the words\n    to find\n  n: How many, up to 50\n",
            ),
            tool(
                {"properties": {"q": {"description": "The words to find."}, "n": {"description": "How many"}}},
                description="Find.\nArgs:\n  n: How many, up to 50\n",
            ),
        ),
        ("wrappers", tool({}, outputSchema={"type": "object", "properties": {"result": TEXT}}), tool({})),
        ("doubled-titles", tool({}, title="Find", annotations={"title": "Find"}), tool({}, title="Find")),
        (
            "annotations",
            tool({}, annotations={"readOnlyHint": True, "openWorldHint": True}),
            tool({}, annotations={"readOnlyHint": True}),
        ),
        ("escapes", json.dumps(ROWS), json.dumps(ROWS, ensure_ascii=False)),
        ("nulls", ROWS, without_nulls(ROWS)),
        ("colour", "\x1b[1;31merror\x1b[0m", "error"),
        ("colour", {"log": "\x1b[31mred\x1b[0m"}, {"log": "red"}),
        ("padding", "id      name  \n1234    Bob\t\n\n\n\n    Done\n", "id  name\n1234  Bob\n\n    Done\n"),
        ("padding", "| id       | name |\n| 12345678 | Bob  |", "| id  | name |\n| 12345678 | Bob  |"),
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
                {"title": "In", "properties": {"title": {"title": "Title", "default": {"title": "data"}}}},
                outputSchema={"$defs": {"Row": {"title": "Row", "anyOf": [{"title": "First choice"}]}}},
                title="Search",
            ),
            tool(
                {"properties": {"title": {"default": {"title": "data"}}}},
                outputSchema={"$defs": {"Row": {"anyOf": [{"title": "First choice"}]}}},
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
        ([json.dumps(ROWS)], {"result": ROWS}),
        (list(map(json.dumps, ROWS)), {"result": ROWS}),
        (["Found one:", json.dumps(ROWS[0])], ROWS[0]),
    ],
)
def test_a_copy_is_found_however_an_sdk_wraps_it(texts, structured):
    copied = result(*texts, structured=structured)
    assert tradeoffs(copied)["copy"].bytes == shrinkage(copied, result(*texts))
    assert "copy" not in savings(copied)


def test_base64_and_costly_fields_are_shown_apart():
    value = {"id": "a" * 900, "file": f"icon\n{BLOB}", "size": 400}
    found = tradeoffs(value)
    assert found["base64"].bytes == len(BLOB)
    assert found["field"].fix == "Drop the field file"
    assert found["field"].bytes == shrinkage(value, {"id": value["id"], "size": 400})
    assert savings(value) == {}


def test_a_sentence_in_many_tools_is_shown_apart():
    sentence = "Call this only after you have chosen a workspace."
    tools = [{"name": name, "description": f"Do {name}. {sentence}", "inputSchema": {}} for name in "abcd"]
    found = tradeoffs(tools)["sentences"]
    assert found.bytes == 3 * len(sentence)
    assert f'4 tools say "{sentence}"' in found.fix


def test_a_lists_kinds_add_up_to_its_size():
    schema = {"properties": {"enum": {"enum": ["a"], "description": "Mode"}}, "$defs": {"a": {"enum": [1, 2]}}}
    measured = measure(tool(schema, description="Find", outputSchema=TEXT))
    kinds = {share.where: share.bytes for share in break_down(measured, None).kinds}
    assert kinds["enums"] == len('"enum":["a"],')
    assert kinds["$defs"] == len('"$defs":{"a":{"enum":[1,2]}},')
    assert sum(kinds.values()) == measured.bytes


def test_a_fix_that_the_gate_would_refuse_is_not_offered():
    assert "table" in savings(CONSTANT)
    assert "table" not in savings(CONSTANT, keep={"state": "$[0].state"})
    assert "table" not in savings(CONSTANT, refs="$[*].user.login")


@pytest.mark.parametrize(
    ("value", "old", "new"),
    [
        (tool({"properties": {"mode": {"enum": ["fast", "exact"]}}}), ',"exact"', ""),
        ({"id": 1, "state": "open"}, ',"state":"open"', ""),
        ("one, two, three", ", ", "\n"),
    ],
    ids=["a list's floor", "a result's floor", "the ceiling of lines"],
)
def test_a_fix_is_made_only_if_the_gate_takes_it(value, old, new):
    def replaced(text):
        return text.replace(old, new)

    fix = WasteFix("test", "Replace", for_text(text=replaced, json=replaced, tools=replaced))
    cutter = Cutter.of(measure(value))
    assert cutter.attempt(fix, cutter.original).bytes < cutter.original.bytes
    assert cutter.cut([fix]) is cutter.original


def test_a_fix_that_saves_bytes_and_no_tokens_is_not_offered():
    assert "padding" in savings("a      \nb")
    assert savings("a      \nb", Tokenizer("words", str.split)) == {}


@pytest.mark.parametrize(
    "value",
    [
        "",
        "def f():\n    return '\\u00e9 null'\n",
        "[1] is a note,  not JSON",
        "=" * 500 + "\n" + "0123456789abcdef" * 50,
        [None, {"text": '"a":null', "path": "C:\\u00e9", "src/a.py": None}],
        "@@ -1,2 +1,2 @@\n \n-    return 1 \n+    return 1\n",
        "4 |         return total\n  |                ^^^^^",
        "a.py:11:        x = 1\na.py:12:        y = 2",
        "name    ports    state\nweb     80       up\nqueue            down",
        "import os\n\n\ndef main(): ...",
        {"prompts": [{"name": name, "title": None} for name in "abcdefgh"]},
        {"contents": [{"uri": "app://rows", "text": json.dumps(ROWS)}]},
        '{"a":   1, "a":   2}',
        '{"text": "cut     short',
        "[{'ratio': nan, 'gap': 'a     b'}]",
        '{"ratio":   NaN}',
        {"range": "[1e999]"},
        [{"a.b": number, "state": "open"} for number in range(9)],
        tool({"$schema": "draft-07", "properties": {"pair": {"items": [TEXT, TEXT]}}}),
        tool({"properties": {"a": {"$ref": "#top"}}, "$defs": {"b": {"$anchor": "top"}}}),
        tool({"properties": {"a": {"$ref": "#/$defs/b", "type": "object"}}, "$defs": {"b": TEXT}}),
        tool({"allOf": [{"additionalProperties": True}], "unevaluatedProperties": False}),
        tool({"properties": {"n": {"description": "b before a"}}}, description="Sort.\nArgs:\n  n: a before b"),
        tool({}, outputSchema={"type": "object", "properties": {"id": TEXT}}),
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
