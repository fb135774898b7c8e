import io
import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from pytest_output_economy.cli.transcripts import progress
from pytest_output_economy.sessions import scanning
from pytest_output_economy.sessions.readers import rows
from pytest_output_economy.sessions.shell import commits_made
from tests.transcripts import (
    SONNET,
    at,
    bash,
    claude_row,
    codex_row,
    commit,
    edit,
    function,
    jsonl,
    opening,
    reply,
    said,
    summaries,
    token_counts,
    tool,
    usage,
)


@pytest.mark.parametrize("rows", [[reply(), *commit()], [*opening(), *token_counts((5, 1))], summaries(5, 6)])
def test_a_file_as_an_editor_saves_it_reads_as_a_clean_one(money, rows):
    clean = money(a=rows)
    saved = b"\xef\xbb\xbf\r\n" + b"\r\n\r\n".join(json.dumps(row, sort_keys=True).encode() for row in rows)
    assert money(a=saved) == clean
    assert clean["totals"]["total"]


def test_torn_and_unknown_rows_are_skipped_and_counted(run, money):
    bad = [
        b"{torn\n",
        jsonl(said("Hello"))[:-9] + b"\n",
        b"[1]\n",
        jsonl(reply(figures=usage(-1))),
        b"[" * 10**5 + b"\n",
    ]
    report = money(a=b"".join([*bad, jsonl(reply(), claude_row("from-the-future"), reply())]))
    assert (report["totals"]["calls"], report["scope"]["torn_rows"], report["scope"]["unknown_rows"]) == (2, 5, 1)
    run("money").passes("5 torn rows skipped; 1 unknown row skipped", "first torn: logs", "2026-03-02 to 2026-03-02")


def test_half_an_emoji_or_a_stray_byte_does_not_lose_a_row(run, money):
    content = jsonl(reply(blocks=[{"type": "text", "text": "cut \ud83d"}]), bash("ls", "STRAY")).replace(
        b"STRAY", b"\xff"
    )
    assert money(a=content)["totals"]["calls"] == 2
    assert run("usage", "--json").json["tools"][0]["bytes"] == 3


def test_a_row_over_the_limit_is_skipped_whole(money, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROW_BYTES", 5_000)
    report = money(a=[reply(), reply(blocks=[{"type": "text", "text": "x" * 200_000}]), reply()])
    assert (report["totals"]["calls"], report["scope"]["torn_rows"]) == (2, 1)


@pytest.mark.parametrize("size", [1, 7, 150, 301])
def test_where_a_block_ends_changes_nothing(size):
    content = b"\xef\xbb\xbf" + b"".join(b'{"n":%d,"text":"%s"}\r\n' % (n, b"x" * n) for n in range(200)) + b'{"n":'
    file, skipped = io.BytesIO(content), rows.SkippedRows()
    file.name = "a.jsonl"
    read = rows.read_rows(file, msgspec.json.Decoder(dict), skipped, size)
    assert ([row["n"] for row in read], skipped.torn) == (list(range(200)), 1)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("rows", [[reply(session=None)], token_counts((10, 5))])
def test_a_session_may_be_named_after_a_file_whose_name_is_not_utf8(money, rows):
    report = money(**{os.fsdecode(b"caf\xe9"): jsonl(rows) + b"{torn"})
    assert report["by_session"]["caf\\xe9"]["total"] == 15
    assert "caf\\xe9.jsonl" in report["scope"]["first_torn"]


def test_null_figures_and_synthetic_rows_add_nothing(money):
    figures = usage(10, 5, read=None, cache_creation=None, iterations=None, speed=None)
    totals = money(a=[reply(figures=figures), reply(figures=usage(0, 0), model="<synthetic>")])["totals"]
    assert (totals["calls"], totals["total"], totals["unpriced"]) == (1, 15, 0)


def test_a_codex_total_that_falls_has_restarted(money):
    events = token_counts((100, 10), (200, 20)) + token_counts((100, 10))
    for event in events:
        del event["payload"]["info"]["last_token_usage"]
    assert money(a=[opening(), events])["totals"]["total"] == 440


def test_a_named_file_must_be_a_transcript_but_one_in_a_folder_need_not(run, money):
    run.project.write("logs/notes.json", '{"a": 1}')
    run.project.write("logs/s/tool-results/spilled.json", jsonl(reply()))
    report = money(a=[reply()])
    assert (report["totals"]["calls"], report["scope"]["ignored_files"]) == (1, 1)
    run("money", "logs/a.jsonl").passes("in 1 call;", "in 1 file")
    run.project.cli("money", "logs/notes.json").exits(2, "notes.json: its format is not known")
    run("money", "lgos").exits(2, "lgos: there is no such file or folder")


def test_our_own_form_names_what_is_wrong_with_a_row(run):
    run("money", a=summaries(5, ended="done")).exits(2, "no row fits", "'done'", "ended")
    run("money", a=[summaries(5), summaries(-5)]).passes("1 torn row skipped", "tokens")


def test_rows_of_our_own_form_are_one_session_only_with_one_id_and_start(money):
    [row] = summaries(100, started="2026-03-01")
    assert money(a=[row, row | {"tokens": 150}, row | {"started": "2026-03-02"}])["totals"]["total"] == 250


@pytest.mark.parametrize("command", ["money", "usage", "budget"])
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_nothing_that_was_said_is_printed(run, command, form):
    text = "PRIVATE\n" * 400
    record = {"type": "update", "content": text + "x", "originalFile": text}
    write = tool("Write", {"file_path": "PRIVATE.py", "content": text + "x"}, "PRIVATE", record=record)
    loop = [bash("echo PRIVATE", "PRIVATE") for _ in range(3)]
    content = jsonl(said("PRIVATE"), *loop, write, reply(figures=usage("PRIVATE"))) + b"PRIVATE {"
    assert "PRIVATE" not in run(command, *form, a=content).passes().text


IN_PROCESSES = """
import threading
from pytest_output_economy.cli import main
from pytest_output_economy.sessions import scanning

scanning.BYTES_PER_PROCESS, scanning._cores, threading.active_count = 1_000, lambda: 2, lambda: {threads}
main(["{command}", "--json", "logs"])
"""


@pytest.mark.parametrize(("command", "threads"), [("money", 1), ("usage", 2)], ids=["forked on Linux", "spawned"])
def test_several_processes_give_what_one_gives(run, command, threads):
    files = {f"f{n}": [reply("shared", session=f"s{n}"), commit(session=f"s{n}", second=n)] for n in range(6)}
    alone = run(command, "--json", **files).json
    script = IN_PROCESSES.format(command=command, threads=threads)
    several = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=run.project.root))
    assert several | {"scope": None} == alone | {"scope": None}
    assert several["scope"]["repeated_calls"] == 5


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(monkeypatch):
    screen, device = os.openpty()
    half = scanning.Scanned(scanning.File("a", 50_000_000, True), "codex", [], rows.SkippedRows())
    with os.fdopen(device, "w") as terminal, os.fdopen(screen, "rb", 0) as reader, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        assert list(progress(iter([half, half]), 100_000_000)) == [half, half]
        assert b"Reading 100 MB" in reader.read(10_000)


@pytest.mark.parametrize(
    ("command", "output", "ok", "commits"),
    [
        ("git commit -qm x", "", True, 1),
        ("cd app && git add . && GIT_AUTHOR_NAME='A B' git -C . -c a=b commit -qm x", "", True, 1),
        ("git commit -qm \"$(cat <<'EOF'\nDo not --amend; it's done\nEOF\n)\"", "", True, 1),
        ("cat <<EOF > a\nit's\nEOF\ngit commit -qm x", "", True, 1),
        ("bash -lc 'git commit -qm x'", "", True, 1),
        ("git commit -m x && git push", "[main (root-commit) 1a2b3c4] x\nrejected", False, 1),
        ("git commit -m x; git commit -am y", "[main 1a2b3c4] x\n[main 5d6e7f8] y", True, 2),
        ("git commit -qm x && git status", "nothing to commit, working tree clean", True, 1),
        ("git commit -m x", "hook failed", False, 0),
        ("git commit -m x", "", None, 0),
        ("git commit -m x | tail", "nothing to commit, working tree clean", True, 0),
        ("git commit --amend --no-edit", "[main 1a2b3c4] x", True, 0),
        ("git commit --dry-run", "", True, 0),
        ("git commit-tree abc", "", True, 0),
        ("echo 'done; git commit -m x'", "", True, 0),
        ("git log --grep commit # then; git commit", "", True, 0),
        ("cat <<EOF > notes\ngit commit -m x\nEOF", "", True, 0),
    ],
)
def test_only_a_command_that_made_a_commit_closes_work(command, output, ok, commits):
    assert commits_made(command, output, ok) == commits


def test_a_setting_names_another_way_to_close_work(run, money):
    run.project.settings("[tool.output-economy.sessions]\ncloses = 'bd close|create_pull_request'")
    rows = [commit(), bash("bd close 7"), bash("bd close 8", failed=True), tool("mcp__hub__create_pull_request", {})]
    assert money(a=rows)["totals"]["closed"] == 2
    run.project.settings("[tool.output-economy.sessions]\ncloses = '('")
    run("money").exits(2, "sessions.closes is not a regular expression")


def test_codex_closes_work_in_each_form_of_shell_call(money):
    def envelope(code):
        return json.dumps({"output": "", "metadata": {"exit_code": code}})

    rows = [
        function("shell", {"command": ["bash", "-lc", "git commit -qm x"]}, envelope(0)),
        function("shell", {"command": ["git", "commit", "-qm", "x"]}, envelope(1)),
        function("shell_command", {"command": "git commit -qm x"}, "Exit code: 1\nOutput:\n"),
        token_counts((100, 10)),
        function("exec_command", {"cmd": "git commit -qm x"}, "Process running with session ID 7\nOutput:\n"),
        function("write_stdin", {"session_id": 7}, "Process exited with code 0\nOutput:\n"),
    ]
    totals = money(a=[opening(), *rows])["totals"]
    assert (totals["closed"], totals["calls"]) == (2, 1)


def event(type):
    return codex_row("event_msg", type=type)


@pytest.mark.parametrize(
    ("rows", "ending"),
    [
        ([edit(), reply(), said("/exit")], "clean"),
        ([edit(), commit()], "clean"),
        ([commit(), edit()], "killed"),
        ([edit(), reply(isSidechain=True)], "killed"),
        ([edit(), reply(model="<synthetic>", isApiErrorMessage=True)], "crashed"),
        ([reply(model="<synthetic>", isApiErrorMessage=True), reply()], "clean"),
        ([opening(), token_counts((5, 1)), event("task_complete")], "clean"),
        ([opening(), token_counts((5, 1)), event("turn_aborted")], "killed"),
        ([opening(), function("shell", {}, ""), token_counts((5, 1))], "killed"),
        ([opening(), token_counts((5, 1)), event("error"), event("task_complete")], "crashed"),
    ],
)
def test_a_transcript_shows_how_its_session_ended(budget, rows, ending):
    assert budget(a=rows)["endings"] == {ending: 1}


def trajectory(*steps, **fields):
    numbered = [{"step_id": number, "source": "agent", **step} for number, step in enumerate(steps, start=1)]
    document = {"schema_version": "ATIF-v1.8", "session_id": "run", "agent": {"name": "a", "model_name": SONNET}}
    return {**document, "steps": numbered, **fields}


def step(prompt, completion=0, **fields):
    return {"metrics": {"prompt_tokens": prompt, "completion_tokens": completion}, **fields}


def test_atif_counts_each_live_step_of_each_document(run, money):
    metrics = {"prompt_tokens": 1_000, "cached_tokens": 600, "extra": {"cache_creation_input_tokens": 300}}
    committing = {
        "tool_calls": [{"tool_call_id": "1", "function_name": "bash", "arguments": {"command": "git commit -m x"}}],
        "observation": {"results": [{"source_call_id": "1", "content": "[main 1a2b3c4] x"}]},
    }
    first = trajectory(
        {"source": "user", "message": "Go"},
        {"metrics": metrics, "timestamp": at(0), **committing},
        step(40, 4, llm_call_count=2),
        {"llm_call_count": 0},
        {"metrics": "torn"},
        subagent_trajectories=[trajectory(step(7), trajectory_id="helper")],
    )
    run.project.write("logs/trajectory.json", json.dumps(first, indent=2).encode("utf-8-sig"))
    run.project.write("logs/copy.json", json.dumps(first, indent=2).encode())
    run.project.write("logs/next.json", jsonl(trajectory(step(999, is_copied_context=True), step(3))))
    report = money()
    names = ("calls", "input", "cache_write", "cache_read", "output", "closed")
    assert [report["totals"][name] for name in names] == [5, 150, 300, 600, 4, 1]
    assert (report["scope"]["sessions"], report["scope"]["torn_rows"]) == (1, 2)
    assert run("usage", "--json").json["tools"][0]["replayed_bytes"] == 16 * 3


def test_atif_with_only_final_metrics_is_counted_by_them(run, money):
    totals = {"total_prompt_tokens": 500, "total_completion_tokens": 20, "total_cost_usd": 0.25}
    run.project.write("logs/a.json", jsonl(trajectory({}, {}, final_metrics=totals)))
    totals = money()["totals"]
    assert (totals["calls"], totals["total"], totals["cost_usd"], totals["unpriced"]) == (2, 520, 0.25, 0)


def test_a_commit_that_harbor_marks_as_failed_closes_nothing(run, money):
    asked = [{"tool_call_id": "1", "function_name": "bash", "arguments": {"command": "git commit -m x"}}]
    result = {"source_call_id": "1", "content": "hook failed", "extra": {"tool_result_is_error": True}}
    run.project.write("logs/a.json", jsonl(trajectory(step(9, tool_calls=asked, observation={"results": [result]}))))
    assert money()["totals"]["closed"] == 0


@pytest.mark.parametrize(("code", "output", "closed"), [(0, "[main 1a2b3c4] x\n", 1), (0, "", 1), (1, "No.", 0)])
def test_a_commit_through_a_codex_script_closes_work(money, code, output, closed):
    script = 'const r = await tools.exec_command({cmd: "git commit -m \\"x\\""});\ntext(JSON.stringify(r));'
    printed = [{"text": "Script completed\nOutput:"}, {"text": json.dumps({"exit_code": code, "output": output})}]
    use = codex_row("response_item", type="custom_tool_call", name="exec", call_id="1", input=script)
    result = codex_row("response_item", type="custom_tool_call_output", call_id="1", output=printed)
    assert money(a=[opening(), use, result, token_counts((9, 9))])["totals"]["closed"] == closed


@pytest.mark.parametrize(("minutes", "ending"), [(1, "running"), (60, "killed")])
def test_a_session_that_was_at_work_a_moment_ago_is_running(budget, minutes, ending):
    row = bash("make")[0] | {"timestamp": (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()}
    assert budget(a=[row])["endings"] == {ending: 1}


def test_a_transcript_of_which_no_row_can_be_read_has_no_total(run):
    run("money", a=[reply(figures=usage("many"))]).exits(2, "a.jsonl")
