"""Users' text stays text, and a huge change stays within each format's limits."""

import json
import re
from html.parser import HTMLParser
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pytest_output_economy.gate.baseline_history import BaselineHistory
from pytest_output_economy.gate.waiver_files import Waiver
from pytest_output_economy.report.formats import annotations, html, markdown, text
from pytest_output_economy.report.formats import json as json_format
from pytest_output_economy.report.formats.treemap import treemap

ODD = '::error::a|b\\|c <script>x</script> "><img src=x> ##[error]d `e` *f* [g](h) \x1b[31m\x9b\r\n::warning::100%0A'
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def review_of(reviewed, word):
    """A review with `word` as a name, a reason, a file, a keep, a path, a hint and a workflow's step."""
    base = {word: {"bytes": 1, "keeps": [word], "shape": {"$": 1}}, "w": {"bytes": 1}}
    whole = {"bytes": 1, "steps": [word], "shape": {word: 1}, "definition": {"workflow": True}}
    head = {word: {"bytes": 9, "shape": {word: 9}}, "w": {"bytes": 2}, "workflow.w": whole}
    step = {"name": word, "bytes": 1, "retry_of": None, "uses": []}
    figures = dict.fromkeys(["commands", "retries", "fallbacks", "bytes", "replayed_bytes", "session_preserved"], 1)
    attachments = {"workflow": [{"name": word, "steps": [step], **figures}]}
    waivers = [Waiver("w", word, {"bytes": (1, 2)}, file=word)]
    return reviewed(base, head, waivers, extras={word: {"hint": word}}, attachments=attachments)


def render_html(review):
    return html.render(review, BaselineHistory())


@pytest.mark.parametrize("render", [text.render, markdown.render, render_html, json_format.render])
def test_no_format_prints_a_command_for_a_terminal_or_a_runner(reviewed, render):
    report = render(review_of(reviewed, ODD))
    assert not re.search(r"^\s*::|##\[|[\x1b\x9b\r]", report, re.MULTILINE)
    assert "surfaced by" in report  # The run's own tables are in every format.


@pytest.mark.parametrize("to_html", [render_html, lambda review: GFM.render(markdown.render(review))])
def test_users_text_adds_no_element(reviewed, to_html):
    page = Page(to_html(review_of(reviewed, ODD)))
    assert page.tags == Page(to_html(review_of(reviewed, "plain"))).tags
    assert "a|b\\|c <script>x</script>" in page.text


def test_json_reads_back_as_it_was(reviewed):
    assert json.loads(json_format.render(review_of(reviewed, ODD)))["groups"]["losses"] == [ODD]


@given(st.text("ab \\`*_~|[]()<>&#;!:$-", min_size=1).filter(str.strip))
def test_a_markdown_cell_reads_as_it_was_written(words):
    for cell, expected in ((markdown.prose(words), words.strip()), (markdown.code(words), words)):
        assert Page(GFM.render(f"| {cell} | end |\n|---|---|")).text.strip("\n") == f"{expected}\nend"


def test_markdown_neither_links_nor_mentions():
    assert markdown.prose("@e12 https://a.b www.a.b") == "@\u200be12 https\\://a.b www\\.a.b"


def test_an_annotation_is_one_line_with_its_text_escaped(reviewed):
    error, notice = annotations.render(review_of(reviewed, "a,b::c 100%0A ##[x]\x1b"), "pkg/")
    assert error.startswith(
        "::error title=Losses with no waiver%3A a%2Cb%3A%3Ac 100%250A #\\#[x]\\x1b,file=pkg/test_a.py,line=7::a,b::c "
    )
    assert notice.startswith("::notice ")
    assert "%0A  reason: a,b::c 100%250A" in notice


def test_the_page_loads_nothing_and_runs_nothing(reviewed):
    assert not re.search(r"<script|<link|src=|href=|url\(|@import", render_html(review_of(reviewed, "plain")))


def test_ten_thousand_changed_surfaces_stay_within_the_limits(reviewed):
    names = [f"{number}{'<&検' * 100}" for number in range(10_000)]
    base, head = ({name: {"bytes": 9 + grown * size} for size, name in enumerate(names, 1)} for grown in (0, 1))
    waivers = [Waiver(name, "&" * 5000, {"bytes": (9, head[name]["bytes"])}) for name in names[:5000]]
    review = reviewed(base, head, waivers)

    report = text.render(review)
    assert report.count("\n") < 60
    assert report.splitlines()[4].startswith("  9999")  # The largest growth is first.
    assert f"and 4,990 more, +{sum(range(5001, 9991)):,} bytes in all" in report
    assert len(markdown.render(review).encode()) <= markdown.MOST_BYTES
    assert "Growth with no waiver (5,000)" in markdown.render(review, 1000)
    assert len(render_html(review).encode()) < 1_000_000
    commands = annotations.render(review, "")
    assert [command.split()[0] for command in commands] == ["::error"] * 10 + ["::notice"] * 10
    assert "And 4,991 more surfaces" in commands[9]
    assert max(len(command.split("::", 2)[2]) for command in commands) < 4096
    assert len(json.loads(json_format.render(review))["surfaces"]) == 10_000


@given(st.lists(st.integers(0, 10**6), max_size=70))
def test_each_tile_has_its_share_of_the_map_and_none_overlap(sizes):
    tiles = treemap({str(index): {"bytes": size} for index, size in enumerate(sizes)})
    assert sum(tile.bytes for tile in tiles) == sum(sizes)
    for tile in tiles:
        assert tile.box.width * tile.box.height / 10_000 == pytest.approx(tile.bytes / sum(sizes))
    for a, b in combinations((tile.box for tile in tiles), 2):
        across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
        down = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
        assert min(across, down) < 1e-6


def test_a_tile_is_divided_by_its_shape():
    (tile,) = treemap({"tools": {"bytes": 10, "shape": {"search": 3, "fetch": 6}}})
    assert [(part.label, part.bytes) for part in tile.parts] == [("fetch", 6), ("search", 3), ("the rest", 1)]
