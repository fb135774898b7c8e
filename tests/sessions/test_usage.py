import pytest

from tests.transcripts import (
    bash,
    claude_row,
    codex_row,
    edit,
    function,
    nested,
    opening,
    reply,
    said,
    token_counts,
    tool,
)

FILE = "".join(f"line {number:04}\n" for number in range(500))
TOUCHED = FILE.replace("line 0007", "line 7777")


def figures(report, name):
    return {each["name"]: each[name] for each in report["tools"]}


def test_tools_are_ranked_by_the_bytes_that_later_turns_carry(run, report):
    first = [tool("Read", {}, "é" * 50), bash("a", "x" * 150, failed=True), reply()]
    blocks = [{"type": "text", "text": "xxxx"}, {"type": "image", "source": {"data": "A" * 999}}]
    assert report(a=first, b=[bash("b", blocks, session="t")])["tools"] == [
        {"name": "Read", "uses": 1, "successes": 1, "sessions": 1, "bytes": 100, "replayed_bytes": 200},
        {"name": "Bash", "uses": 2, "successes": 1, "sessions": 2, "bytes": 154, "replayed_bytes": 150},
    ]
    assert report("--by", "uses")["tools"][0]["name"] == "Bash"
    run("usage", "--top", 1).passes("and 1 more tool")


def test_a_compaction_ends_the_replay_and_a_summary_row_does_not(report):
    boundary = claude_row("system", subtype="compact_boundary")
    rows = [tool("Read", {}, "x"), {"type": "summary"}, reply(), reply(), boundary, bash("a", "x"), reply()]
    events = token_counts((1, 1), (1, 1), (1, 1))
    codex = [opening(), function("shell", {}, "x"), events[:2], codex_row("compacted"), events[2]]
    assert figures(report(a=rows, b=codex), "replayed_bytes") == {"Read": 2, "Bash": 1, "shell": 1}


def test_a_result_is_carried_only_by_its_own_thread(report):
    def chained(agent, *rows):
        links = [{"uuid": f"{agent}{n}", "parentUuid": f"{agent}{n - 1}" if n else None} for n in range(len(rows))]
        return [row | link | {"isSidechain": True} for row, link in zip(rows, links, strict=True)]

    one = chained("a", said("Go"), *tool("Grep", {}, "x"), reply())
    other = chained("b", said("Go"), reply(), reply(), reply())
    rows = [tool("Read", {}, "x"), one[:3], other, one[3:], reply()]
    assert figures(report(a=rows), "replayed_bytes") == {"Read": 1, "Grep": 1}


def test_a_use_that_several_files_hold_counts_once(report):
    use, result = tool("Read", {}, "xyz", id="m1", isSidechain=True, agentId="a1")
    found = report(a=[reply(), nested(use), nested(use)], b=[use, result])
    assert (figures(found, "uses"), figures(found, "bytes")) == ({"Read": 1}, {"Read": 3})


@pytest.mark.parametrize(
    ("rows", "loops"),
    [
        ([bash("make", "failed") for _ in range(3)], [(["Bash"], 3)]),
        ([row for _ in range(3) for row in (edit(), bash("make", "failed"))], [(["Edit", "Bash"], 3)]),
        ([opening(), *(function("shell", {"command": "make"}, "failed") for _ in range(4))], [(["shell"], 4)]),
        ([bash("make", "failed") for _ in range(2)], []),
        ([bash("make", f"{left} failed") for left in range(3)], []),
        ([edit(new) for new in "xyz"], []),
        ([bash("make", isSidechain=True, agentId=agent) for agent in "abc"], []),
        ([bash("make")[0] for _ in range(3)], []),
    ],
)
def test_a_loop_is_the_same_calls_with_the_same_results_in_one_thread(report, rows, loops):
    assert [(loop["tools"], loop["repeats"]) for loop in report(a=rows)["loops"]] == loops


def test_a_loop_is_found_through_new_captions_and_durations_and_a_busy_subagent(report):
    rows = [bash("ls", "a")]
    for turn in range(3):
        rows += [tool("Bash", {"command": "make", "description": "x" * turn}, f"failed in {turn}.5s"), edit()]
        rows += [bash(f"ls {turn} {number}", isSidechain=True, agentId="a") for number in range(20)]
    assert [(loop["tools"], loop["repeats"]) for loop in report(a=rows)["loops"]] == [(["Bash", "Edit"], 3)]


def test_a_loop_is_found_where_another_file_holds_only_its_start(report):
    turns = [bash("make", "failed", second=second) for second in range(3)]
    assert [loop["repeats"] for loop in report(a=turns[:1], b=turns)["loops"]] == [3]


def write(content=TOUCHED, failed=False, **record):
    record = record and {"type": "update", "content": content, **record}
    return tool("Write", {"file_path": "a.py", "content": content}, "Written.", record=record, failed=failed)


def add_file(content):
    patch = "*** Begin Patch\n*** Add File: a.py\n" + "".join(f"+{line}\n" for line in content.splitlines())
    shared = {"call_id": str(hash(content))}
    return [
        codex_row(
            "response_item", type="custom_tool_call", name="apply_patch", input=patch + "*** End Patch", **shared
        ),
        codex_row("response_item", type="custom_tool_call_output", output="Success.", **shared),
    ]


@pytest.mark.parametrize(
    ("rows", "wasted", "unjudged"),
    [
        ([write(originalFile=FILE)], 4_980, 0),
        ([write(structuredPatch=[{"lines": [" line 0006", "-line 0007", "+line 7777"]}])], 4_980, 0),
        ([write(FILE, type="create"), write(structuredPatch=[])], 4_980, 0),
        ([opening(), add_file(FILE), add_file(TOUCHED)], 4_980, 0),
        ([write(FILE, type="create"), edit(), write(structuredPatch=[])], 0, 1),
        ([write()], 0, 1),
        ([write(FILE, type="create"), write(failed=True)], 0, 0),
        ([write(originalFile="something else\n")], 0, 0),
    ],
)
def test_a_rewrite_is_judged_where_the_old_file_is_known(report, rows, wasted, unjudged):
    found = report(a=rows)
    assert (found["wasted_bytes"], found["unjudged_writes"]) == (wasted, unjudged)
