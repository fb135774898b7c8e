import json

import pytest

from pytest_output_economy.metrics.lists.facts import item_facts
from pytest_output_economy.metrics.lists.losses import has_parameter, item_gains, item_losses
from pytest_output_economy.metrics.loss import Loss

STRING = {"type": "string"}
INTEGER = {"type": "integer"}
NULL = {"type": "null"}
LONG = "Find tickets across every project, newest first, and return one page with a cursor."


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def array(items):
    return {"type": "array", "items": items}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def tool(schema=None, **members):
    return {"name": "go", "inputSchema": schema or record(), **members}


def stored(item, kind="tools"):
    return json.loads(json.dumps(item_facts(kind, item), sort_keys=True))


def losses(old, new, kind="tools"):
    return item_losses(kind, "go", stored(old, kind), stored(new, kind))


def keys(old, new, kind="tools"):
    return [loss.key for loss in losses(old, new, kind)]


def tagged(tag, **properties):
    return record(["kind"], kind={"const": tag}, **properties)


@pytest.mark.parametrize(
    ("old", "new", "aspect"),
    [
        ({"enum": ["a", "b"]}, {"const": "a"}, " value: b"),
        (array({"enum": ["a", "b"]}), array({"enum": ["a"]}), " value: b"),
        ({"enum": ["a", "b"]}, STRING, " enum"),
        (STRING, {"enum": ["b", "a"]}, " enum: a, b"),
        (STRING | {"enum": ["a"], "maxLength": 3}, INTEGER | {"maximum": 3}, " type: integer"),
        (record(a=STRING), {}, " type: any"),
        ({"anyOf": [STRING, NULL]}, STRING, " type: string"),
        (array({"type": "number"}), array(INTEGER), " item type: integer"),
        (array(STRING), {"type": "array"}, " item type: any"),
        ({"prefixItems": [STRING, STRING]}, {"prefixItems": [STRING, INTEGER]}, " item 2 type: integer"),
        (INTEGER | {"maximum": 100}, INTEGER | {"exclusiveMaximum": 21}, " maximum: 20"),
        (STRING, STRING | {"pattern": "^a, b"}, " pattern: ^a, b"),
        (STRING | {"default": "a"}, STRING, " default"),
        (STRING | {"default": "a"}, {"type": ["string", "null"], "default": None}, " default"),
        (STRING | {"description": "Which."}, STRING | {"description": " "}, " description"),
        (array(STRING | {"description": "Which."}), array(STRING), " description"),
        ({"anyOf": [INTEGER, {"type": "number"}]}, {"oneOf": [INTEGER, {"type": "number"}]}, " oneOf"),
        (record() | {"additionalProperties": STRING}, record() | {"additionalProperties": False}, " closed"),
    ],
)
def test_each_loss_has_one_key_at_any_depth(old, new, aspect):
    assert keys(tool(record(x=old)), tool(record(x=new))) == [f"go(x){aspect}"]

    def nested(schema):
        return tool(record(rows={"anyOf": [array(ref("Row")), NULL]}) | {"$defs": {"Row": record(x=schema)}})

    assert keys(nested(old), nested(new)) == [f"go(rows.x){aspect}"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (INTEGER, {"type": ["number", "string"]}),
        (INTEGER, INTEGER | {"minimum": 1 - 2**53, "maximum": 2**53 - 1}),
        (INTEGER | {"exclusiveMinimum": 0}, INTEGER | {"minimum": 1}),
        (INTEGER | {"multipleOf": 4}, INTEGER | {"multipleOf": 2}),
        (INTEGER | {"minimum": 1, "maximum": 2}, {"enum": [1, 2.0]}),
        (STRING | {"enum": ["a"]}, {"const": "a"}),
        (STRING | {"default": "a"}, STRING | {"default": "b"}),
        (STRING | {"default": None, "title": "X"}, STRING),
        ({"anyOf": [STRING | {"description": "Which."}, NULL]}, {"type": ["null", "string"], "description": "That."}),
        (record(a=STRING), record(a=STRING) | {"additionalProperties": False}),
        (record(), record() | {"additionalProperties": {}, "propertyNames": STRING}),
        (record(["a"], a=STRING), record(a=STRING | {"default": "x"})),
        (record(a=STRING, b=STRING), {"allOf": [record(a=STRING), record(b=STRING)]}),
        ({"anyOf": [tagged("a"), tagged("b", n=STRING)]}, {"oneOf": [tagged("b", n=STRING), tagged("a")]}),
        ({"type": "array", "items": [STRING]}, {"type": "array", "prefixItems": [STRING]}),
    ],
)
def test_what_is_no_loss(old, new):
    assert keys(tool(record(x=old)), tool(record(x=new))) == []


def test_messages_name_the_cause_once():
    old = record(["c"], a=record(x=STRING, y=STRING), b=STRING | {"default": "x"}, c=STRING, d={"enum": ["no", "yes"]})
    new = record(["b", "e"], b=STRING, c=STRING, d={"enum": ["yes"]}, e=STRING)
    assert [loss[:2] for loss in losses(tool(old), tool(new))] == [
        ("go(a)", "go(a) is gone"),
        ("go(b) required", "go now requires b"),
        ("go(c) optional", "go(c) is no longer required, and has no default"),
        ("go(e) required", "go now requires e"),
        ("go(d) value: no", 'go(d) no longer accepts "no"'),
    ]


def test_a_field_that_leaves_one_branch_of_a_union_is_lost():
    old = {"oneOf": [tagged("a", n=STRING), tagged("b", n=STRING)]}
    new = {"oneOf": [tagged("a", n=STRING), tagged("b")]}
    assert keys(tool(record(x=old)), tool(record(x=new))) == ["go(x.n)"]


def test_a_tagged_branch_that_goes_is_one_loss():
    kept = record(["kind", "m"], kind={"const": "a"}, m=STRING)
    assert keys(tool(record(x={"oneOf": [kept, tagged("b", n=STRING)]})), tool(record(x=kept))) == [
        "go(x.kind) value: b"
    ]


def test_a_maps_values_are_held():
    def with_values(values):
        return tool(record(env={"type": "object", "additionalProperties": values}))

    assert keys(with_values(record(a=STRING)), with_values(record())) == ["go(env.*.a)"]


def test_a_shared_definitions_loss_is_named_at_each_use_and_a_recursive_ones_once():
    def with_node(**fields):
        return tool(record(a=ref("N"), b=ref("N")) | {"$defs": {"N": record(next=ref("N"), **fields)}})

    assert keys(with_node(x=STRING), with_node()) == ["go(a.x)", "go(b.x)"]
    assert has_parameter(stored(with_node(x=STRING)), "b.next.next.x")
    assert not has_parameter(stored(with_node()), "b.next.next.x")


def chain(depth, leaf, level, prefix="D"):
    definitions = {f"{prefix}{index}": level(ref(f"{prefix}{index + 1}")) for index in range(depth)}
    return tool(record(x=ref(f"{prefix}0")) | {"$defs": definitions | {f"{prefix}{depth}": record(leaf=leaf)}})


@pytest.mark.parametrize(
    ("depth", "level"),
    [
        (40, lambda inner: record(left=inner, right=dict(inner))),
        (40, lambda inner: {"anyOf": [record(left=inner), record(right=dict(inner))]}),
        (40, lambda inner: {"allOf": [inner, dict(inner)]}),
        (40, lambda inner: {"anyOf": [inner | {"minProperties": 1}, inner | {"maxProperties": 9}]}),
        (1200, lambda inner: record(next=inner)),
        (1200, lambda inner: {"anyOf": [inner, NULL]}),
        (1200, array),
    ],
)
def test_deep_and_branching_schemas_stay_small_and_are_still_held(depth, level):
    old = chain(depth, STRING, level)
    assert len(json.dumps(stored(old))) < 10 * len(json.dumps(old))
    assert keys(old, chain(depth, {"allOf": [STRING]}, level, "Renamed")) == []
    found = keys(old, chain(depth, INTEGER, level))
    assert 0 < len(found) <= 40
    assert all(key.endswith("leaf) type: integer") for key in found)


@pytest.mark.parametrize("wrap", [array, lambda inner: record(a=inner), lambda inner: {"not": inner}])
def test_a_loss_is_found_under_200_inline_levels(wrap):
    old, new = STRING, INTEGER
    for _ in range(200):
        old, new = wrap(old), wrap(new)
    assert len(keys(tool(record(x=old)), tool(record(x=new)))) == 1


def test_an_invalid_schema_is_a_loss_once():
    valid = tool(record(x=ref("X")) | {"$defs": {"X": record(a=STRING)}})
    dangling = tool(record(x=ref("X")))
    assert keys(valid, dangling) == ["go() invalid: its input schema has a dangling $ref, #/$defs/X"]
    assert keys(dangling, dangling) == keys(dangling, valid) == []
    untyped = tool({"properties": {"a": STRING}})
    assert keys(tool(record(a=STRING)), untyped) == ["go() invalid: its input schema is not an object"]


def test_an_output_schema_keeps_its_fields_unless_it_wraps_one_string():
    old = tool(outputSchema=record(rows=array(record(id=STRING, at=record(day=STRING))), n=INTEGER))
    new = tool(output_schema=record(rows=array(record()), n=STRING))
    assert keys(old, new) == ["go() output: rows.at", "go() output: rows.id"]
    assert keys(tool(outputSchema=record(result=INTEGER)), tool()) == ["go() output: result"]
    assert keys(tool(outputSchema=record(result=STRING)), tool()) == []


def test_a_description_may_not_be_halved_or_go():
    assert losses(tool(description=LONG), tool(description="Find tickets.")) == [
        ("go() description", "go: its description fell from 14 words to 2", True, "", "")
    ]
    assert losses(tool(description=LONG), tool()) == [Loss("go() description", "go lost its description")]
    padded = tool(record(new=STRING | {"description": "word " * 30}), description="Find tickets.")
    assert keys(tool(description=LONG), padded) == ["go() description"]


def test_words_that_a_parameter_says_may_leave_the_description():
    bare, described = record(q=STRING), record(q=STRING | {"description": LONG})
    with_args = f"Search.\n\nArgs:\n    q (str): {LONG}"
    assert keys(tool(described, description=with_args), tool(described, description="Search.")) == []
    assert keys(tool(bare, description=with_args), tool(described, description="Search.")) == []
    assert keys(tool(bare, description=LONG), tool(described, description=LONG)) == []
    assert keys(tool(bare, description=with_args), tool(bare, description="Search.")) == ["go() description"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"readOnlyHint": False, "destructiveHint": True}, {"readOnlyHint": True}, ["go() read-only: true"]),
        ({"readOnlyHint": True}, {}, ["go() read-only: false"]),
        ({"destructiveHint": False}, {}, ["go() destructive: true"]),
        ({"readOnlyHint": False, "openWorldHint": True}, {}, []),
        ({"readOnlyHint": True, "destructiveHint": False}, {"read_only_hint": True}, []),
        ({}, {"readOnlyHint": True}, []),
    ],
)
def test_a_stated_annotation_keeps_its_effective_value(old, new, expected):
    assert keys(tool(annotations=old), tool(annotations=new)) == expected


def test_prompts_and_resources_are_held():
    old = {"arguments": [{"name": "a"}, {"name": "b", "description": "Which."}, {"name": "c", "required": True}]}
    new = {"arguments": [{"name": "b", "required": True}, {"name": "c"}]}
    assert keys(old, new, "prompts") == ["go(a)", "go(b) required", "go(b) description"]
    old, new = {"uriTemplate": "a://{x}", "description": "Notes."}, {"uri_template": "b://{x}"}
    assert keys(old, new, "resource_templates") == ["go() uri: b://{x}", "go() description"]


def test_gains_name_what_is_new():
    old, new = tool(record(a=record())), tool(record(a=record(b=STRING), c=record(d=STRING)), description="Go on.")
    assert item_gains(stored(old), stored(new)) == ["new parameters: c, a.b", "description: 0 -> 2 words"]
    assert item_gains(stored(new), stored(old)) == []
