import copy
import json
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp.types import CallToolResult, ListToolsResult, TextContent

from pytest_output_economy import measure
from pytest_output_economy.advice.applying import apply_fixes
from pytest_output_economy.gate.losses import losses_between
from pytest_output_economy.levers import shrink
from pytest_output_economy.metrics.definition import define
from pytest_output_economy.metrics.tokens import load_tokenizer
from pytest_output_economy.settings import Settings

TOKENIZER = load_tokenizer("o200k_base", Path())
SEEDED = settings(derandomize=True, max_examples=80, deadline=None)
ROWS = [{"id": n, "state": "open", "url": f"https://tracker.example/api/v2/shop/issues/{n}"} for n in range(9)]

URLS = st.builds(
    "{}{}".format,
    st.sampled_from(["https://tracker.example/api/v2/projects/shop", "arn:aws:iam::123456789012:role"]),
    st.sampled_from(["", "/", "/1", "/1/labels", "s/2", "?page=2", ":x"]),
)
TRICKY = st.sampled_from(["null", ":null", '"a":null', "\\u00e9", "é🙂", "a    b", "", "$5", "{", "x\r\ny"])
SCALARS = st.none() | st.booleans() | st.sampled_from([0, 1, 1.0, 2**70]) | TRICKY | URLS
KEYS = st.sampled_from(["id", "display_name", "value", "prefixes", "same", "a.b", "", "owner"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3), max_leaves=8
)


@st.composite
def rows(draw):
    """Rows that are much alike, as real ones are."""
    model = draw(st.dictionaries(KEYS, VALUES, min_size=1, max_size=5))
    changes = draw(st.lists(st.dictionaries(KEYS.filter(str.isidentifier), VALUES, max_size=2), min_size=3, max_size=6))
    return [model | change | {"author": {"login": n, "groups": changes[:n]}} for n, change in enumerate(changes)]


def restored(value, legend=None):
    """Read tables and prefixes back, from their description in the manual."""
    if isinstance(value, str) and (short := re.match(r"\$[a-z]+", value)) and legend:
        return legend[short[0]] + value[short.end() :]
    if isinstance(value, list):
        return [restored(item, legend) for item in value]
    if not isinstance(value, dict):
        return value
    if "columns" not in value:
        return {key: restored(item, legend) for key, item in value.items()}
    objects = []
    for row in value["rows"]:
        objects.append({})
        for name, cell in [*zip(value["columns"], row, strict=True), *value.get("same", {}).items()]:
            *path, last = name.split(".")
            if cell is not None:
                target = objects[-1]
                for step in path:
                    target = target.setdefault(step, {})
                target[last] = restored(cell, legend)
    return objects


def canonical(value):
    """As text, so that true is not 1. A null member is the same as none."""

    def bare(value):
        if isinstance(value, dict):
            return {key: bare(item) for key, item in value.items() if item is not None}
        return list(map(bare, value)) if isinstance(value, list) else value

    return json.dumps(bare(value), sort_keys=True)


@SEEDED
@given(rows() | st.dictionaries(KEYS, rows() | VALUES, max_size=2), st.sampled_from([None, 2]), st.booleans())
def test_a_rewritten_result_reads_back_as_its_value_and_passes_the_gate(value, indent, prefixes):
    text = json.dumps(value, indent=indent)
    fixed = apply_fixes(text, define(), TOKENIZER, prefixes)
    body, legend = json.loads(fixed), None
    if fixed.startswith('{"prefixes":{"$a"'):
        legend = body.pop("prefixes")
        body = body["value"] if body.keys() == {"value"} else body
    assert canonical(restored(body, legend)) == canonical(value)
    assert len(fixed.encode()) <= len(text.encode())
    assert TOKENIZER.count(fixed) <= TOKENIZER.count(text)
    assert losses_between(measure(text), measure(fixed)) == []


NAMES = st.sampled_from(["a", "title", "default"])
KEYWORDS = {
    "type": st.sampled_from(["object", "string", "integer", "array"]),
    "title": st.sampled_from(["A", "Title"]),
    "default": st.none(),
    "required": st.lists(NAMES, max_size=1),
    "minLength": st.integers(0, 1),
    "maximum": st.sampled_from([0, 2**53 - 1]),
    "uniqueItems": st.booleans(),
    "additionalProperties": st.booleans(),
    "unevaluatedProperties": st.just(False),
    "const": st.sampled_from([None, {"title": "A"}]),
}


def schemas(refs):
    keywords = KEYWORDS | ({"$ref": st.sampled_from([f"#/$defs/{name}" for name in refs])} if refs else {})
    pairs = st.one_of([st.tuples(st.just(name), values) for name, values in keywords.items()])
    leaves = st.lists(pairs, max_size=2).map(dict)
    if refs:
        leaves |= st.fixed_dictionaries({"$ref": keywords["$ref"]})

    def nest(inner):
        members = {
            "properties": st.dictionaries(NAMES, inner, max_size=2),
            "anyOf": st.lists(inner, min_size=1, max_size=2),
        }
        return st.builds(dict.__or__, leaves, st.fixed_dictionaries({}, optional=members | {"items": inner}))

    return st.recursive(leaves, nest, max_leaves=3)


ROOTS = st.fixed_dictionaries(
    {
        "type": st.just("object"),
        "$schema": st.sampled_from([jsonschema.Draft7Validator, jsonschema.Draft202012Validator]).map(
            lambda draft: draft.META_SCHEMA["$schema"]
        ),
        "properties": st.fixed_dictionaries({"a": schemas("XY"), "title": schemas("XYZ")}),
        "$defs": st.fixed_dictionaries({"X": schemas("YZ"), "Y": schemas("Z"), "Z": schemas("")}),
    }
)
ARGUMENTS = [None, "", "x", 0, 7, [], [1, 1], ["x"], [{}], {}, {"a": 1}, {"a": "", "z": 1}, {"title": "A"}]


@SEEDED
@given(ROOTS)
def test_a_rewritten_schema_accepts_the_same_calls_and_passes_the_gate(schema):
    before = [{"name": "search", "inputSchema": schema}]
    after = json.loads(apply_fixes(json.dumps(before), define(), None))

    def verdicts(schema):
        validator = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)(schema)
        return [validator.is_valid({name: argument}) for name in ("a", "title", "z") for argument in ARGUMENTS]

    assert verdicts(after[0]["inputSchema"]) == verdicts(schema)
    assert losses_between(measure(before), measure(after)) == []


def test_numbers_are_written_as_they_came():
    text = '[{"amount": 0.10000000000000000001, "count": 1e400}, {"amount": 1.50, "count": 123456789012345678901234}]'
    fixed = apply_fixes(text, define(), None)
    assert sorted(re.findall(r"\d[\d.e]*", fixed)) == sorted(re.findall(r"\d[\d.e]*", text))


def test_a_result_keeps_its_envelope_its_media_and_its_annotations():
    image = {"type": "image", "data": "QUJD" * 100, "mimeType": "image/png"}
    note = {"type": "text", "text": '{"id":"note"}', "annotations": {"audience": ["user"]}}
    blocks = [{"type": "text", "text": json.dumps(row, indent=2)} for row in ROWS]
    result = {"content": [image, *blocks, note], "structuredContent": {"result": ROWS}, "_meta": {"trace": None}}
    response = {"jsonrpc": "2.0", "id": 7, "result": result}
    untouched = copy.deepcopy(response)
    shrunk = shrink(response)
    assert response == untouched
    CallToolResult.model_validate(shrunk["result"])
    first, table, last = shrunk["result"]["content"]
    assert (shrunk["id"], shrunk["result"]["_meta"], first, last) == (7, {"trace": None}, image, note)
    assert restored(json.loads(table["text"])) == restored(shrunk["result"]["structuredContent"]["result"]) == ROWS


def test_a_page_of_a_tool_list_stays_one():
    page = {
        "tools": [{"name": n, "inputSchema": {"type": "object", "title": "In"}} for n in "abcde"],
        "nextCursor": "2",
    }
    shrunk = ListToolsResult.model_validate(shrink(page))
    assert (shrunk.next_cursor, [tool.input_schema for tool in shrunk.tools]) == ("2", [{"type": "object"}] * 5)


def test_shrink_takes_text_and_an_sdks_objects():
    assert shrink('{\n  "a": 1\n}\n') == '{"a":1}\n'
    result = CallToolResult(content=[TextContent(text=repr(ROWS))])
    assert restored(json.loads(CallToolResult.model_validate(shrink(result)).content[0].text)) == ROWS


def test_prefixes_are_written_once_only_when_asked_for():
    assert "prefixes" not in shrink(ROWS)
    assert shrink(ROWS, prefixes=True)["prefixes"] == {"$a": "https://tracker.example/api/v2/shop/issues"}
    assert "prefixes" not in shrink({"rows": ROWS, "script": "$a/bin"}, prefixes=True)


@pytest.mark.parametrize("value", [object(), 7, None, {"a": 1}, [{"a": float("nan")}, {"a": 1}], "[" * 5_000], ids=type)
def test_what_shrink_cannot_improve_comes_back_as_it_is(value, tmp_path):
    assert shrink(value, settings=Settings(tmp_path)) is value


def test_shrink_obeys_the_switch(tmp_path):
    assert shrink(ROWS, settings=Settings(tmp_path, table={"levers": {"enabled": False}})) is ROWS
