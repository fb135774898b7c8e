"""Which values are traced to a result, and whether their picks and scrubs fit a replay."""

import json

import pytest

from pytest_output_economy import measure
from pytest_output_economy.metrics.values import to_sample
from pytest_output_economy.workflow.drafting.calls import RecordedCall, Recording
from pytest_output_economy.workflow.drafting.listener import Listener
from pytest_output_economy.workflow.drafting.passthrough import Chunk
from pytest_output_economy.workflow.drafting.steps import draft_steps, refs_of
from pytest_output_economy.workflow.drafting.transcript import plain_words
from pytest_output_economy.workflow.output import StepOutput

IDS = {
    "number": [(7, 8), (1204, 98)],
    "long number": [(4481234, 4481299), (12, 99120034411)],
    "key": [("ISS-7", "ISS-9"), ("ISS-1200", "ISS-31")],
    "hex": [("5f3a9c", "12345678"), ("9e1", "abcdefab12")],
    "prefixed": [("iss_x81Ka0", "iss_Q0w3rt"), ("iss_abcdefgh", "iss_1ooooooooo")],
    "uuid": [tuple(f"{n}23e4567-e89b-12d3-a456-42661417400{n}" for n in pair) for pair in ("12", "ab")],
}
FORMS = {
    "json": lambda a, b: {"items": [{"id": a, "title": "One"}, {"id": b, "title": "Two"}]},
    "indented": lambda a, b: json.dumps([{"issueId": a}, {"issueId": b}], indent=2),
    "list": lambda a, b: json.dumps({"ids": [a, b]}),
    "labels": lambda a, b: f"ID: {a}\nTitle: One\n\nID: {b}\nTitle: Two\n",
    "columns": lambda a, b: f"{a}\tOPEN\tOne\n{b}\tOPEN\tTwo\n",
    "marked": lambda a, b: f"- One (#{a})\n- Two (#{b})\n",
}


def draft(*calls, tools=None, writes=True):
    recording = Recording(tools=tools or {})
    for turn, (tool, arguments, result) in enumerate(calls):
        recording.calls.append(RecordedCall(tool, arguments, to_sample(result), turn, turn))
    return draft_steps(recording, lambda text, name: text, writes)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", IDS)
def test_a_pick_finds_the_fresh_id_as_a_ref_and_scrubs_keep_the_size(kind, form):
    recorded, fresh = IDS[kind]
    listing, showing = draft(
        ("list", {}, FORMS[form](*recorded)), ("show", {"id": recorded[1]}, f"Closed {recorded[1]}, and 2 others.")
    )
    assert showing.arguments == {"id": "{ref:id}"}
    replayed = FORMS[form](*fresh)
    assert str(StepOutput(to_sample(replayed), ()).first(listing.picks["id"])) == str(fresh[1])
    assert str(fresh[1]) in measure(replayed, refs=refs_of(listing) or None).handles
    assert len({measure(FORMS[form](*ids), scrub=listing.scrub).bytes for ids in IDS[kind]}) == 1
    assert len({measure(f"Closed {b}, and 2 others.", scrub=showing.scrub).bytes for _, b in IDS[kind]}) == 1


@pytest.mark.parametrize(
    ("result", "arguments", "written"),
    [
        ("- button 'Pay' [ref=e12]", {"target": "@e12"}, {"target": "@{ref:target}"}),
        ("[DIR] plans\n[FILE] my risks.md", {"path": "my risks.md"}, {"path": "{ref:path}"}),
        ("[DIR] plans\n[FILE] risks.md", {"path": "notes/risks.md"}, {"path": "notes/{ref:path}"}),
        ({"entities": [{"name": "Ada"}]}, {"names": ["Ada", "Bo"]}, {"names": ["{ref:names}", "Bo"]}),
        ({"next_offset": 20, "cursor": "YWI="}, {"after": "YWI=", "x": None}, {"after": "{ref:after}"}),
        ('{"a81f3c2d": {"title": "One"}}', {"id": "a81f3c2d"}, {"id": "{ref:id}"}),
        ("Created 48213.", {"text": "See 48213 {here}"}, {"text": "See 48213 {brace}here}"}),
    ],
)
def test_a_value_is_traced_within_an_argument(result, arguments, written):
    assert draft(("a", {}, result), ("b", arguments, ""))[1].arguments == written


@pytest.mark.parametrize(
    ("asked", "result", "arguments"),
    [
        ({}, {"items": [{"id": 10}]}, {"limit": 10}),
        ({}, {"total": 3}, {"id": 3}),
        ({}, "Found 3 issues about login.", {"id": 3, "query": "login"}),
        ({}, "ISS-77 is open", {"id": "ISS-7"}),
        ({}, {"state": "open"}, {"state": "open"}),
        ({"repo": "acme/shop"}, {"repo": "acme/shop"}, {"repo": "acme/shop"}),
    ],
)
def test_a_coincidence_an_enum_or_an_echo_stays_a_literal(asked, result, arguments):
    tools = {"b": {"inputSchema": {"properties": {"state": {"enum": ["open"]}}}}}
    assert draft(("a", asked, result), ("b", arguments, ""), tools=tools)[1].arguments == arguments


def test_a_secret_key_is_masked_and_its_step_held_back():
    [step] = draft(("grant", {"scopes": {"ghp_" + "madeUp01" * 4: "read"}}, ""))
    assert step.arguments == {"scopes": {"***": "read"}}
    assert "secret" in step.held_back


def test_a_read_of_what_a_write_made_is_held_back_with_it():
    tools = {"read": {"annotations": {"readOnlyHint": True}}}
    calls = [
        ("write", {"path": "a.md"}, "Wrote a.md"),
        ("read", {"path": "a.md"}, "x"),
        ("read", {"path": "b.md"}, "y"),
    ]
    steps = draft(*calls, tools=tools, writes=False)
    assert [step.held_back for step in steps[1:]] == ["it needs the result of write", ""]


@pytest.mark.parametrize(("listed", "held_back"), [([9, 4], "it needs the result of add"), ([4, 9], "")])
def test_a_pick_whose_position_depends_on_a_write_is_held_back(listed, held_back):
    tools = {"read": {"annotations": {"readOnlyHint": True}}}
    calls = [("add", {}, {"id": 9}), ("read", {}, [{"id": each} for each in listed]), ("read", {"id": 4}, "")]
    assert draft(*calls, tools=tools, writes=False)[2].held_back == held_back


def test_a_name_is_not_scrubbed_and_is_not_picked_from_a_copy_of_the_text():
    result = {"content": [{"type": "text", "text": "Customer 12"}], "structuredContent": {"result": "Customer 12"}}
    search, _ = draft(("search", {}, result), ("open", {"name": "Customer 12"}, ""))
    assert (search.picks, search.scrub) == ({"name": r"^([^\n]+)"}, [])


def test_calls_in_flight_together_are_paired_by_id_and_do_not_draw_on_each_other():
    def call(id, **arguments):
        return {"id": id, "method": "tools/call", "params": {"name": "get", "arguments": arguments}}

    def answer(id, text):
        return {"id": id, "result": {"content": [{"type": "text", "text": text}]}}

    listener = Listener()
    for from_host, message in [
        (True, [call(1), call("1", key="ISS-7")]),
        (False, {"method": "notifications/progress"}),
        (False, {"id": 1, "method": "roots/list"}),
        (True, {"id": 1, "result": {"roots": []}}),
        (False, answer(1, "ISS-7")),
        (True, call(2, key="ISS-7")),
        (False, {"id": 2, "result": {"resultType": "input_required", "requestState": "s"}}),
        (True, call(3, key="ISS-7")),
        (False, answer(3, "third")),
        (False, answer("1", "second")),
        (True, call(4)),
    ]:
        for byte in json.dumps(message).encode() + b"\r\n":
            listener.hear(Chunk(from_host, bytes([byte])))
    steps = draft_steps(listener.recording, lambda text, name: text, writes=True)
    assert [(step.arguments, step.result.texts) for step in steps] == [
        ({}, ["ISS-7"]),
        ({"key": "ISS-7"}, ["second"]),
        ({"key": "{ref:key}"}, ["third"]),
    ]


@pytest.mark.parametrize(
    "script",
    ["a | b", "a > b", "a; b", "a && b", "a &", "a $B", 'a "$B"', "a `b`", "a *.py", "a ~/b", "a # b", "a\nb", "a 'b"],
)
def test_a_command_that_needs_a_shell_is_not_plain(script):
    assert plain_words(script) == []


def test_quoted_text_is_data():
    assert plain_words("""gh  api 'a | $b' "c \\"d\\"" HEAD~1 e\\ f""") == [
        "gh",
        "api",
        "a | $b",
        'c "d"',
        "HEAD~1",
        "e f",
    ]
