"""Gemini CLI, opencode, and the formats that no reader knows."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.transcripts import SONNET, at, codex_row, function, jsonl, opening, reply, summaries

FIGURES = ("calls", "input", "cache_write", "cache_read", "output", "closed")
RECEIPT = "[main 1a2b3c4] Fix it"


def figures(report):
    return [report["totals"][name] for name in FIGURES]


# Gemini CLI

HEADER = {"sessionId": "g", "projectHash": "abc"}


def gemini(id, *tools, **tokens):
    message = {"id": id, "type": "gemini", "timestamp": at(0), "model": "gemini-2.5-pro", "content": "Done."}
    return message | {"toolCalls": list(tools), "tokens": tokens or None}


def gemini_tool(name, output, **arguments):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": name, "name": name, "args": arguments, "result": result, "status": "success"}


CHAT = [
    {"id": "0", "type": "user", "content": "Go"},
    gemini("1", gemini_tool("read_file", "x" * 400, file_path="a.py"), input=1_000, output=20, thoughts=30),
    gemini("2", gemini_tool("run_shell_command", RECEIPT, command="git commit"), input=1_540, cached=900, tool=10),
]


@pytest.mark.parametrize(
    ("name", "content"), [("a.json", jsonl(HEADER | {"messages": CHAT})), ("a.jsonl", jsonl(HEADER, CHAT))]
)
def test_gemini_is_read_as_a_document_and_as_rows(run, money, report, name, content):
    run.project.write(f"logs/{name}", content)
    found = money()
    assert (figures(found), found["scope"]["files"]) == ([2, 1_650, 0, 900, 50, 1], {"gemini-cli": 1})
    assert found["totals"]["cost_usd"] == pytest.approx((1_650 * 1.25 + 900 * 0.125 + 50 * 10) / 1e6)
    assert [(file["name"], file["tokens"]) for file in report()["files"]] == [("a.py", 500)]


def test_a_gemini_message_that_is_written_again_counts_once(money):
    rows = [HEADER, gemini("1"), gemini("1", input=70), gemini("1"), {"$set": {"messages": [gemini("1", input=70)]}}]
    assert figures(money(a=rows))[:2] == [1, 70]


def test_a_gemini_command_that_exits_with_an_error_closes_nothing(money):
    failed = gemini_tool("run_shell_command", "Output: hook failed\nExit Code: 1", command="git commit")
    assert money(a=[HEADER, gemini("1", failed, input=5)])["totals"]["closed"] == 0


def test_a_gemini_subagent_counts_toward_its_session(run, money):
    run.project.write("logs/g/b.jsonl", jsonl(HEADER | {"sessionId": "b", "kind": "subagent"}, gemini("2", input=7)))
    sessions = money(a=[HEADER, gemini("1", input=70)])["by_session"]
    assert {name: spend["total"] for name, spend in sessions.items()} == {"g": 77}


# opencode


def opencode(id, *parts, session="o", second=0, cost=0, **tokens):
    """A message and its parts."""
    message = {"id": id, "sessionID": session, "role": "assistant", "modelID": SONNET, "cost": cost}
    return message | {"time": {"created": 1_780_000_000_000 + second * 1_000}, "tokens": tokens}, parts


def opencode_tool(name, output, exit=0, **arguments):
    state = {"status": "completed", "input": arguments, "output": output, "metadata": {"exit": exit}}
    return {"type": "tool", "tool": name, "callID": "1", "state": state}


def as_database(project, messages, parents=None):
    with closing(sqlite3.connect(project.root / "logs/opencode.db")) as database, database:
        database.executescript("""
            CREATE TABLE session (id PRIMARY KEY, parent_id, time_created);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, data);
        """)
        for message, parts in messages:
            id, session, time = message["id"], message["sessionID"], message["time"]["created"]
            # A session is as old as its last message, so that a fork is younger than what it copies.
            database.execute("REPLACE INTO session VALUES (?, ?, ?)", [session, (parents or {}).get(session), time])
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", [id, session, time, json.dumps(message)])
            for number, part in enumerate(parts):
                database.execute("INSERT INTO part VALUES (?, ?, ?)", [number, id, json.dumps(part)])


def as_files(project, messages, parents=None):
    for message, parts in messages:
        id, session = message["id"], message["sessionID"]
        stored = {"projectID": "p", "parentID": (parents or {}).get(session)}
        project.write(f"logs/session/p/{session}.json", jsonl(stored))
        project.write(f"logs/message/{session}/{id}.json", jsonl(message))
        for number, part in enumerate(parts):
            project.write(f"logs/part/{id}/{number}.json", jsonl(part | {"messageID": id}))


@pytest.mark.parametrize("save", [as_database, as_files])
def test_opencode_is_read_from_its_database_and_from_its_files(run, money, report, save):
    listing = opencode_tool("tracker_list", "x" * 400)
    failed = opencode_tool("bash", "hook failed", exit=1, command="git commit")
    messages = [
        opencode("m1", listing, input=10, output=20, reasoning=30, cache={"write": 990}),
        opencode("m2", opencode_tool("bash", RECEIPT, command="git commit"), second=1, input=550, cache={"read": 1000}),
        opencode("m3", failed, session="helper", second=2, input=1, output=9, reasoning=4, total=10, cost=2),
    ]
    save(run.project, messages, parents={"helper": "o"})
    found = money()
    assert figures(found) == [3, 561, 990, 1_000, 59, 1]
    assert (list(found["by_session"]), found["scope"]["ignored_files"]) == (["o"], 0)
    assert found["totals"]["cost_usd"] == pytest.approx(2 + (560 * 3 + 990 * 3.75 + 1_000 * 0.3 + 50 * 15) / 1e6)
    assert [(each["server"], each["tokens"]) for each in report()["mcp_tools"]] == [("tracker", 500)]


@pytest.mark.parametrize("save", [as_database, as_files])
def test_a_loop_is_found_across_opencodes_messages(run, report, save):
    make = opencode_tool("bash", "failed", command="make")
    save(run.project, [opencode(f"m{turn}", make, second=turn, input=9) for turn in range(3)])
    assert [loop["repeats"] for loop in report()["loops"]] == [3]


def test_an_opencode_message_of_several_requests_counts_each(run, money):
    steps = [{"type": "step-finish", "tokens": {"input": size}} for size in (100, 200)]
    as_database(run.project, [opencode("m", *steps, input=200)])
    assert figures(money())[:2] == [2, 300]


def test_an_opencode_fork_does_not_pay_for_the_messages_that_it_copies(run, money):
    fork = [opencode("m2", session="fork", input=100), opencode("m3", session="fork", second=9, input=7)]
    as_database(run.project, [opencode("m1", input=100), *fork])
    assert money()["totals"]["total"] == 107


# The rest


@pytest.mark.parametrize("command", ["money", "usage"])
@pytest.mark.parametrize(
    "rows",
    [
        [{"type": "user", "content": "Go"}, {"type": "model", "content": "Done."}],
        [{"type": "assistant", "message": {"content": "Done."}}],
        [{"role": "assistant", "message": {"content": "Done."}}],
        [HEADER, gemini("1")],
    ],
)
def test_a_format_that_is_not_known_is_named_and_not_read_as_no_tokens(run, command, rows):
    run(command, other=rows).exits(2, "other.jsonl: its format is not known")
    run(command, known=[reply()]).passes("1 file of no known format skipped", "other.jsonl")


def test_another_programs_database_is_not_opencodes(run):
    with closing(sqlite3.connect(run.project.root / "logs/notes.db")) as database:
        database.execute("CREATE TABLE notes (text)")
    run("money").exits(2, "notes.db: it cannot be read as opencode's database")


def test_a_session_with_no_count_of_tokens_is_not_free(run, money):
    answer = codex_row("response_item", type="message", role="assistant")
    uncounted = [opening(), function("shell", {"command": "git commit"}, RECEIPT), answer]
    run("money", a=uncounted).passes("tokens and cost unavailable", "want of a count of tokens: 1 session")
    run("usage").passes("tokens and cost unavailable")
    assert money(b=summaries(100, cost_usd=6))["per_unit"]["cost_usd"] == 6
