"""Random schemas and edits, with jsonschema as the judge of which calls each accepts."""

import copy
import json
import random

import pytest
from jsonschema import Draft202012Validator

from pytest_output_economy.metrics.lists.facts import item_facts
from pytest_output_economy.metrics.lists.losses import has_parameter, item_losses

NAMES = ["a", "b", "c.d", "items"]
SCALARS = [None, True, False, -1, 0, 1, 2, 3, 6, 0.5, 2.5, "", "a", "b", "ab", "a, b; c", "1", "null"]
TYPES = ["string", "integer", "number", "boolean", "null", "array", "object"]
LIMITS = {
    "string": {"minLength": [0, 1, 2], "maxLength": [1, 2, 9], "pattern": ["^a", "b$"]},
    "number": {"minimum": [0, 0.5, 2], "maximum": [2, 2.5, 6], "exclusiveMinimum": [0, 1], "multipleOf": [2, 3]},
    "array": {"minItems": [0, 1], "maxItems": [1, 2], "uniqueItems": [True]},
}
LIMITS["integer"] = LIMITS["number"] | {"exclusiveMaximum": [2, 3]}


def make_object(rng, depth):
    names = rng.sample(NAMES, rng.randint(1, 3))
    properties = {name: make_schema(rng, depth - 1) for name in names}
    return {"type": "object", "properties": properties, "required": [name for name in names if rng.random() < 0.3]}


def make_schema(rng, depth):
    kinds = ["string", "integer", "number", "boolean", "enum", "ref"]
    if depth > 0:
        kinds += ["object", "object", "array", "tuple", "map", "anyOf", "tagged", "allOf"]
    kind = rng.choice(kinds)
    inner = depth - 1
    builders = {
        "enum": lambda: {"enum": rng.sample(SCALARS, rng.randint(1, 4))},
        "ref": lambda: {"$ref": "#/$defs/Shared"},
        "object": lambda: make_object(rng, depth),
        "array": lambda: {"type": "array", "items": make_schema(rng, inner)},
        "tuple": lambda: {"type": "array", "prefixItems": [make_schema(rng, inner), make_schema(rng, inner)]},
        "map": lambda: {"type": "object", "additionalProperties": make_schema(rng, inner)},
        "anyOf": lambda: {"anyOf": [make_schema(rng, inner), make_schema(rng, inner), {"type": "null"}]},
        "allOf": lambda: {"allOf": [make_object(rng, 0), make_object(rng, 0)]},
        "tagged": lambda: {"oneOf": [make_tagged(rng, depth, tag) for tag in "xy"]},
    }
    schema = builders.get(kind, lambda: {"type": kind})()
    for keyword, values in LIMITS.get(kind, {}).items():
        if rng.random() < 0.2:
            schema[keyword] = rng.choice(values)
    return schema


def make_tagged(rng, depth, tag):
    schema = make_object(rng, depth)
    schema["properties"]["tag"] = {"const": tag}
    schema["required"].append("tag")
    return schema


def make_root(rng):
    return make_object(rng, 3) | {"$defs": {"Shared": make_object(rng, 1) | {"required": []}}}


def subschemas(schema):
    found = []
    for keyword in ("properties", "$defs"):
        found += [each for name, each in schema.get(keyword, {}).items() if name != "tag"]
    for keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
        found += schema.get(keyword, [])
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            found.append(schema[keyword])
    return found + [inner for each in found for inner in subschemas(each)]


def make_value(rng, schema, root, depth=0):
    """Return a value that the schema may well accept, and that has no undeclared property."""
    if depth > 8:
        return None
    if "$ref" in schema:
        return make_value(rng, root["$defs"]["Shared"], root, depth + 1)
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        return make_value(rng, rng.choice(branches), root, depth)
    if "allOf" in schema:
        return make_value(rng, schema["allOf"][0], root, depth) | make_value(rng, schema["allOf"][1], root, depth)
    if "properties" in schema:
        chosen = [name for name in schema["properties"] if name in schema["required"] or rng.random() < 0.6]
        return {name: make_value(rng, schema["properties"][name], root, depth + 1) for name in chosen}
    if "additionalProperties" in schema:
        return {"key": make_value(rng, schema["additionalProperties"], root, depth + 1)}
    if schema.get("type") == "array":
        items = schema.get("prefixItems") or [schema["items"]] * rng.randint(0, 3)
        return [make_value(rng, each, root, depth + 1) for each in items]
    accepts = Draft202012Validator(schema).is_valid
    shuffled = rng.sample([*SCALARS, "x", "y"], len(SCALARS) + 2)
    return next(filter(accepts, shuffled), None)


def edit(rng, root):
    schema = rng.choice(subschemas(root))
    choice = rng.randrange(7)
    if choice == 0 and schema.get("required") is not None:
        schema["required"] = [*schema["required"], rng.choice(NAMES)]
    elif choice <= 1 and (options := schema.get("enum") or schema.get("anyOf") or schema.get("oneOf")):
        options.pop(rng.randrange(len(options)))
    elif choice == 2 and "anyOf" in schema:
        schema["oneOf"] = schema.pop("anyOf")
    elif choice == 2:
        schema["type"] = rng.sample(TYPES, rng.randint(1, 3))
    elif choice == 3:
        schema.update(rng.choice([{"enum": rng.sample(SCALARS, 9)}, {"not": {"enum": rng.sample(SCALARS, 9)}}]))
    elif choice == 4 and schema is not root["$defs"]["Shared"]:
        schema.clear()
        schema.update(make_schema(rng, 1))
    else:
        keyword, values = rng.choice(list(LIMITS.get(schema.get("type"), LIMITS["integer"]).items()))
        schema[keyword] = rng.choice(values)


def rewrite(rng, root):
    """Say one subschema in another way."""
    schema = rng.choice(subschemas(root))
    body = dict(schema)
    name = f"Def{len(root['$defs'])}"
    forms = [{"allOf": [body]}, {"anyOf": [body, copy.deepcopy(body)]}, body | {"title": "T"}, {"oneOf": [body]}]
    if list(body) == ["$ref"]:
        forms = [copy.deepcopy(root["$defs"][body["$ref"].split("/")[-1]])]
    elif list(body) == ["enum"]:
        forms = [{"anyOf": [{"const": value} for value in body["enum"]]}, {"enum": body["enum"][::-1]}]
    elif list(body) == ["oneOf"]:
        forms = [{"anyOf": body["oneOf"][::-1]}]
    elif list(body) == ["anyOf"] and all(list(each) == ["type"] for each in body["anyOf"]):
        forms = [{"type": list({each["type"]: None for each in body["anyOf"] if isinstance(each["type"], str)})}]
    elif rng.random() < 0.4:
        root["$defs"][name] = body
        forms = [{"$ref": f"#/$defs/{name}"}]
    schema.clear()
    schema.update(rng.choice(forms))


def widen(rng, root):
    # A wider branch of a oneOf could come to overlap another.
    branches = [branch for each in subschemas(root) for branch in each.get("oneOf", [])]
    schema = rng.choice([each for each in subschemas(root) if each not in branches])
    limits = [keyword for keywords in LIMITS.values() for keyword in keywords if keyword in schema]
    if limits:
        del schema[rng.choice(limits)]
    elif "enum" in schema:
        schema["enum"] = [*schema["enum"], "new"]
    elif schema.get("type") == "integer":
        schema["type"] = "number"
    elif "properties" in schema:
        schema["properties"]["new"] = {"type": "string"}
    else:
        body = dict(schema)
        schema.clear()
        schema["anyOf"] = [{"type": "null"}, body]


def stored(schema):
    return json.loads(json.dumps(item_facts("tools", {"name": "t", "inputSchema": schema}), sort_keys=True))


def losses(old, new):
    return item_losses("tools", "t", stored(old), stored(new))


def refused_call(rng, old, new):
    for _ in range(20):
        call = make_value(rng, old, old)
        if not Draft202012Validator(new).is_valid(call) and Draft202012Validator(old).is_valid(call):
            return call
    return None


def check_edit(seed):
    """Return whether the judge found a refused call."""
    rng = random.Random(seed)
    old = make_root(rng)
    new = copy.deepcopy(old)
    edit(rng, new)
    call = refused_call(rng, old, new)
    assert call is None or losses(old, new), (seed, old, new, call)
    return call is not None


def check_harmless(seed, change):
    rng = random.Random(seed)
    old = make_root(rng)
    new = copy.deepcopy(old)
    for _ in range(3):
        change(rng, new)
    assert losses(old, new) == [], (seed, old, new)
    assert all(has_parameter(stored(new), name) for name in old["properties"])
    if change is rewrite:
        assert losses(new, old) == [], (seed, new, old)


def test_an_edit_that_refuses_a_call_is_a_loss():
    refusals = [check_edit(seed) for seed in range(100)]
    assert sum(refusals) > 15


@pytest.mark.parametrize("change", [rewrite, widen])
def test_a_rewrite_or_a_widening_is_no_loss(change):
    for seed in range(150):
        check_harmless(seed, change)
