import json
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy import MeasureError, measure
from pytest_output_economy.metrics import columns

TEXT = st.text('a1 ./@"\\\n\x00\x7fé\u2028🙂', max_size=5)
KEYS = TEXT | st.sampled_from(["id", "hint", "code", "a", "b", "ISS-1", "ISS-2"])
# Python writes an exponent as 1e+21, where the compact form is 1e21.
SCALARS = st.none() | st.booleans() | st.integers() | st.integers(-(10**6), 10**6).map(lambda n: n / 8) | TEXT
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4), max_leaves=20
).map(lambda value: [value])


@dataclass
class Node:
    child: object = None


def nested(depth):
    value = 1
    for _ in range(depth):
        value = {"a": value}
    return value


def tree(depth):
    return {"id": depth, "left": tree(depth - 1), "right": tree(depth - 1)} if depth else {"hint": "leaf"}


@given(JSON)
def test_the_text_is_compact_json_and_the_rows_add_up_to_its_bytes(value):
    page = measure(value)
    assert page.text == json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    assert sum(page.shape.values()) == page.bytes == len(page.text.encode())
    assert "(spacing and escapes)" not in page.shape


@given(JSON)
def test_json_as_text_has_the_same_rows_and_floors_and_a_row_for_its_spacing(value):
    page, text = measure(value), measure(json.dumps(value, indent=1))
    assert text.shape == page.shape | {"(spacing and escapes)": text.bytes - page.bytes}
    assert (text.refs, text.hints, text.keeps) == (page.refs, page.hints, page.keeps)


def test_each_path_has_its_type_and_its_keys_bytes():
    assert measure({"rows": [{"id": 1, "due at": None}, {"id": "b"}]}).shape == {
        "$ (object)": 1,
        "$.rows (array)": len('"rows":[}'),
        "$.rows[*] (object)": 4,
        "$.rows[*].id (number)": len('"id":1,'),
        "$.rows[*].id (string)": len('"id":"b"}'),
        '$.rows[*]["due at"] (null)': len('"due at":null}'),
    }


def test_objects_keyed_by_ids_collapse_to_one_path():
    page = measure({"ISS-1": {"sha256": "a"}, "ISS-2": {"sha256": "b"}})
    assert set(page.shape) == {"$ (object)", "$.* (key)", "$.* (object)", "$.*.sha256 (string)"}


def test_a_shape_has_a_bounded_number_of_rows_and_loses_no_byte_or_floor():
    page = measure(tree(13))
    assert len(page.shape) == 201
    assert "$..* (string)" in page.shape
    assert (sum(page.shape.values()), page.refs, page.hints) == (page.bytes, 13, 2**13)


def test_nesting_is_allowed_up_to_the_limit():
    assert measure(nested(200), scrub="x", keep={"deep": "$..a"}).keeps == ("deep",)
    for depth in (201, 20_000):
        with pytest.raises(MeasureError, match="limit of 200 levels"):
            measure(nested(depth))


def test_text_that_is_nested_too_deeply_for_json_is_still_text():
    assert measure("[" * 100_000 + "]" * 100_000).bytes == 200_000


def test_a_value_that_contains_itself_is_refused(monkeypatch):
    monkeypatch.setattr(columns, "MAX_VALUES", 200_000)
    items, forked, node = [], {}, Node()
    items.append(items)
    forked.update(left=forked, right=forked)
    node.child = node
    beside_media = {"content": [{"type": "image", "data": "AA"}], "structuredContent": forked}
    for value in (items, forked, node, beside_media):
        with pytest.raises(MeasureError, match="contains itself"):
            measure(value)


@pytest.mark.parametrize(
    "make",
    [
        lambda piece: piece * 65,
        lambda piece: [piece] * 1_000_000,
        lambda piece: {"content": [{"type": "text", "text": piece}] * 1_000},
    ],
    ids=["text", "json", "blocks"],
)
def test_an_output_over_the_limit_of_size_is_refused_before_it_is_built(make):
    with pytest.raises(MeasureError, match="limit of 64 MiB"):
        measure(make("x" * 1024**2))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"rows": [{"score": float("nan")}]}, r"NaN or infinity at \$.rows\[\*\].score"),
        (Node(float("inf")), r"NaN or infinity at \$.child"),
        ("a\ud800", r"lone surrogate '\\ud800'"),
        ({"a": "\udfff"}, "lone surrogate"),
        ({"\ud800": 1}, "lone surrogate"),
        (b"caf\xe9", "not UTF-8 at byte 3"),
        ({(1, 2): 3}, "not JSON"),
    ],
    ids=ascii,
)
def test_what_json_or_utf_8_cannot_hold_is_a_clear_error(value, message):
    with pytest.raises(MeasureError, match=message):
        measure(value)
