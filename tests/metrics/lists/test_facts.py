import json
import random

import pytest

from pytest_output_economy.metrics.lists.facts import item_facts, item_name
from pytest_output_economy.metrics.lists.lines import read_lines, write_lines
from pytest_output_economy.metrics.lists.losses import has_parameter, item_gains, item_losses

AWKWARD = ["", " ", "a.b", "a[]", "()", "%", "%2E", "#1", "*", "a, b", "a; b", "x,", '"q"', "a\nb", "<2>", "{}", "é"]
KEYWORDS = """type enum const properties required items prefixItems additionalProperties patternProperties propertyNames
anyOf oneOf allOf not if then contains $ref $defs description default minimum exclusiveMinimum maxItems multipleOf
pattern dependentRequired dependentSchemas name""".split()  # noqa: SIM905
LEAVES = [None, True, False, 0, 2, 0.5, float("inf"), "object", "array", "string", "#", "#/$defs/type", *AWKWARD[:9]]


def test_a_tool_has_one_readable_line_to_a_parameter():
    row = {"type": "object", "properties": {"state": {"enum": ["open", "all"]}, "parent": {"$ref": "#/$defs/Row"}}}
    properties = {
        "limit": {"type": ["null", "integer"], "maximum": 100, "default": 20, "description": "Rows per page."},
        "rows": {"type": "array", "items": {"$ref": "#/$defs/Row"}},
        "tags": {"type": "array", "items": {"enum": ["b", "a"]}},
    }
    schema = {"type": "object", "properties": properties, "required": ["rows"], "$defs": {"Row": row}}
    tool = {"name": "t", "description": "List rows.", "inputSchema": schema, "annotations": {"readOnlyHint": True}}
    assert item_facts("tools", tool) == {
        "annotations": "read-only",
        "description_own_words": 1,
        "description_words": 2,
        "parameters": {
            "limit": "integer; <=100; or null; default; described in 3 words",
            "rows": "array of object; required",
            "rows[].parent": "object; see rows[]",
            "rows[].state": "string; one of all, open",
            "tags": "array of string; each one of a, b",
        },
    }


@pytest.mark.parametrize("text", AWKWARD)
def test_any_name_or_value_reads_back(text):
    def facts(*values):
        inner = {"type": "object", "properties": {text: {"enum": list(values)}}}
        return item_facts("tools", {"inputSchema": {"type": "object", "properties": {text: inner}}})

    old = facts(text, "z")
    assert has_parameter(old, f"{text}.{text}")
    assert [loss.key for loss in item_losses("tools", "t", old, facts("z"))] == [f"t({text}.{text}) value: {text}"]


def junk(rng, depth):
    shape = rng.randrange(5) if depth else 0
    if shape == 0:
        return rng.choice(LEAVES)
    if shape == 1:
        return [junk(rng, depth - 1) for _ in range(rng.randrange(3))]
    return {key: junk(rng, depth - 1) for key in rng.sample(KEYWORDS, rng.randrange(6))}


def check_junk(kind, seed, before):
    rng = random.Random(seed)
    item = {key: junk(rng, 1) for key in ("name", "description", "annotations", "arguments", "uri")}
    item |= {"inputSchema": {"properties": {"x": junk(rng, 4)}}, "outputSchema": junk(rng, 4)}
    facts = item_facts(kind, item)
    assert isinstance(item_name(kind, item), str)
    assert facts == item_facts(kind, json.loads(json.dumps(item, sort_keys=True)))
    assert item_losses(kind, "t", facts, facts) == item_gains(facts, facts) == []
    assert all(loss.key.startswith("t(") for loss in item_losses(kind, "t", before, facts))
    lines = facts.get("parameters", {})
    assert write_lines(read_lines(lines)) == lines
    return facts


@pytest.mark.parametrize("kind", ["tools", "prompts", "resources"])
def test_members_of_the_wrong_type_never_raise(kind):
    facts = {}
    for seed in range(200):
        facts = check_junk(kind, seed, facts)


def test_a_resource_without_a_name_goes_by_its_uri():
    assert item_name("resources", {"name": "notes", "uri": "a://b"}) == "notes"
    assert item_name("resource_templates", {"name": 3, "uriTemplate": "a://{b}"}) == "a://{b}"
