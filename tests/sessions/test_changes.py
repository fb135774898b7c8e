"""What `usage` and `budget` advise."""

import pytest

from tests.transcripts import cached_conversation, reply, summaries, tool, usage


def carried(name, arguments, size=40_000):
    """A session in which one result adds 20,000 tokens to a prefix of 1,000."""
    return [tool(name, arguments, "x" * size, figures=usage(1_000, 50)), reply(figures=usage(21_050, 0))]


@pytest.mark.parametrize(
    ("name", "arguments", "title", "step"),
    [
        ("Read", {"file_path": "big.py"}, "Split big.py", "1 read returned 40,000 bytes"),
        ("mcp__tracker__list", {}, "Gate the MCP server tracker", "record --name tracker --from SESSION --server"),
        ("Bash", {"command": "gh pr list"}, "Gate the output of gh", "record --name gh --from SESSION --program gh"),
    ],
)
def test_a_dear_result_comes_with_its_dollars_and_a_step(run, report, name, arguments, title, step):
    change = report(a=carried(name, arguments))["changes"][0]
    assert (change["title"], change["saving_usd"], change["estimate"]) == (title, 0.03, True)
    run("usage").passes(f"1. {title}: an estimated $0.03, if half as much comes back.", step)


@pytest.mark.parametrize(
    "rows",
    [
        carried("Read", {"file_path": "small.py"}, size=100),
        carried("Read", {"file_path": "s/tool-results/1.txt"}),
        carried("Bash", {"command": "cat big.py"}),
        carried("Grep", {}),
    ],
)
def test_what_nobody_can_split_or_gate_is_not_advised(report, rows):
    assert [change["kind"] for change in report(a=rows)["changes"]] == ["prefix"]


def test_the_report_ends_with_the_three_largest_savings(run, report):
    rebuilt = reply(figures=usage(0, 0, write=100_000), second=9_000)
    long = [cached_conversation(10_000, *[100_000] * 60), rebuilt]
    other = [row | {"sessionId": "t"} for row in [*tool("Bash", {"command": "gh"}), reply(figures=usage(90))]]
    changes = report(a=long, b=other)["changes"]
    assert [change["kind"] for change in changes] == ["compact", "rebuilds", "prefix"]
    assert run("usage").passes("1. Compact at 50,000 tokens").text.endswith("output-economy context\n")


def test_compacting_saves_later_reads_and_pays_for_a_summary_and_for_reading_again(run, budget):
    compaction = budget(a=cached_conversation(10_000, *[100_000] * 41))["compaction"]
    saved = 65_000 * 3.75 + 40 * 65_000 * 0.3
    paid = 100_000 * 0.3 + 5_000 * 15 + 25_000 * 3.75
    assert (compaction["context_tokens"], compaction["compactions"]) == (50_000, 1)
    assert compaction["saving_usd"] == pytest.approx((saved - paid) / 1e6)
    run("budget").passes("compaction: cheapest at 50,000 tokens of context", "an estimated $")


def test_a_conversation_that_ends_soon_is_not_worth_compacting(run):
    run("budget", a=cached_conversation(10_000, 49_000, 51_000)).passes("compacting sooner would not have been cheaper")
    run("budget", a=summaries(900)).passes("compaction: unavailable")


@pytest.mark.parametrize(("runaways", "warned"), [(0, False), (6, True)])
def test_a_much_lower_ceiling_that_is_cheaper_is_pointed_out(budget, runaways, warned):
    rows = [summaries(*[1_000] * 9, 20_000), summaries(*[20_000] * runaways, closed=0)]
    assert ("lower-ceiling-cheaper" in [finding["code"] for finding in budget(a=rows)["findings"]]) == warned
