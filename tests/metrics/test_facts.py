"""What the default floors find in each form of output."""

import json

import pytest

from pytest_output_economy import measure
from pytest_output_economy.metrics.views import wraps_text

ARGPARSE = """\
usage: issues [-h] [--dry-run]
              [--limit N] {list,close} ...

Unlike --mentioned, this is prose.

positional arguments:
  path          Where to look.
  COMMAND
    open        Open one.

options:
  -h, --help    Show this, and see --elsewhere.
  --[no-]colour
"""
COBRA = """\
Work with issues.

USAGE
  issues <command> [--verbose]

CORE COMMANDS
  list, ls:   List the issues,
              with a second line.
  close|done  Close one.

EXAMPLES
  issues list --example

Flags:
  -q\tPrint less than --loud.
"""
BOXED = """\
 Usage: issues [OPTIONS] COMMAND

╭─ Options ─────────────────────╮
│ --json  -j   Print JSON.      │
╰───────────────────────────────╯
╭─ Commands ────────────────────╮
│ list   List the issues.       │
╰───────────────────────────────╯
"""
GIT = """\
usage: git [--version]

These are the common commands, by situation:
   clone     Clone a repository

See also, in the manual:
   revisions  How to name one
"""


def found(value, key):
    return measure(value).floors.views["text"].get(key, [])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (ARGPARSE, "--colour --dry-run --help --limit -h close list open"),
        (COBRA, "--verbose -q close done list ls"),
        (BOXED, "--json -j list"),
        (GIT, "--version clone"),
        ("Pass --force to go on.\n  --force  It is no help text.", ""),
    ],
    ids=["argparse", "cobra", "boxed", "git", "prose"],
)
def test_help_offers_the_flags_and_subcommands_that_it_lists(text, names):
    assert found(text, "help") == names.split()


@pytest.mark.parametrize(
    ("value", "names"),
    [
        ({"a": [json.dumps({"left": 1}), json.dumps({"right": 2})]}, "left right"),
        ({"a": json.dumps({"b": json.dumps({"deep": 1})})}, "deep"),
        ({"body": '{"left": 1}\nand more words'}, "body"),
        ({"tags": ["a", "b"], "empty": [], "none": None, "zero": 0}, "tags zero"),
        ({"sizes": {f"name{'x' * number}": number for number in range(65)}}, ""),
        ({"columns": ["left", "right"], "rows": [[1, None]], "same": {"state": "open"}}, "left state"),
        ({"columns": ["left", "right"], "rows": [[1]]}, "columns rows"),
        ({"user.login": "kit", "notes.txt": 1, "a/b": 1, "e12": 1, "p95": 1}, "login p95"),
        ("{'due': datetime.date(2026, 1, 2), 'done': True, 'pair': (1, 2), 7: 'x', 'gone': None}", "done due pair"),
        ("[{'said': 'it\\'s \"so\"'},\n {'next': 1}]\nDone.", "next said"),
        ('[INFO] started\n{"left": 1}\n{"broken": \n{"right": 2} and more', "left"),
        ("| left | right |\n|---|---|\n| a \\| b | |\nAfter it, prose.", "left"),
        ("| left | right |\n| a | b |", ""),
        ("left\tright\tlast\n1\t2\n3\t4\tNULL", "left right"),
        ('left,right\n"a,\nb",2\nThat is all.', "left right"),
        ("ISS-1,open\nkit,admin\nraj,guest", ""),
        ("same,same\n1,2", ""),
        ("left: 1\n\n```\nprose", "left"),
        ("left: 1\nprose\nprose\nprose\nright: 2\n\n```\n", "right"),
        ("  indented: 1\nUsage: x\nValueError: y\nENOENT: z", ""),
    ],
)
def test_fields(value, names):
    assert found(value, "fields") == names.split()


def test_a_ref_that_is_no_string_is_its_json():
    assert set(measure([{"id": 7}, {"id": 1.5}, {"id": True}]).handles) == {"7", "1.5", "true"}


@pytest.mark.parametrize(
    ("value", "is_error"),
    [
        ("Error: no such table", True),
        ("Database error: no such table", True),
        ("Traceback (most recent call last):", True),
        ("Failed to open the file", True),
        ("ENOENT: no such file or directory", True),
        ("EMAIL: kit", False),
        ("error: none\ncount: 3", False),
        ("Standard error: 0.3", False),
        ("Found the line: Error: no such table", False),
        ({"error": {"code": 1}, "rows": []}, True),
        ({"error": None, "rows": []}, False),
        ({"result": ["Error: denied"]}, True),
        ([{"error": "denied"}], True),
        ([{"error": "denied"}, {"id": 1}], False),
        ({"isError": True, "why": "x"}, True),
        ({"status": "error", "why": "x"}, True),
        ({"status": "fine", "ok": True}, False),
        ({"success": False, "why": "x"}, True),
        ({"ok": False, "why": "x"}, True),
        ({"errors": ["denied"], "data": None}, True),
        ({"errors": ["denied"]}, True),
        ({"errors": ["one row was skipped"], "data": [1]}, False),
        ({"errors": [], "data": None}, False),
        ('Reply:\n{"error": "denied"}', True),
    ],
)
def test_what_reads_as_an_error(value, is_error):
    assert bool(found(value, "reads_as_error")) is is_error


@pytest.mark.parametrize(
    ("structured", "texts", "repeats"),
    [
        ({"result": "a\nb"}, ["a", "b"], True),
        ({"result": ["a", "b"]}, ["a", "b"], True),
        ({"content": [{"type": "text", "text": "a"}]}, ["a"], True),
        ({"result": {"id": 1}}, ['{"id": 1}'], True),
        ({"result": [1, 2]}, ["1", "2"], True),
        ({"result": {"id": 2}}, ['{"id": 1}'], False),
        ({"result": "b"}, ["a"], False),
        ({"result": "a", "more": 1}, ["a"], False),
        ({"result": ""}, [], False),
        (["a"], ["a"], False),
    ],
)
def test_a_structured_content_that_only_repeats_the_text(structured, texts, repeats):
    assert wraps_text(structured, texts) is repeats


def test_a_number_is_scrubbed_by_its_key_and_its_value_also_in_a_list():
    scrubbed = measure({"took": [12, 12, 345], "kept": [12, True, None]}, scrub=r'"took":(\d+)')
    assert scrubbed.text == '{"took":["<000001>","<000001>","<000002>"],"kept":[12,true,null]}'


def test_the_blocks_of_a_result_add_up():
    first, second = '{"id": "A", "hint": "x", "in": {"hint": "y"}}', "[ref=e1] and @e2\nhint: z\nwarning: w"
    page = measure({"content": [{"type": "text", "text": first}, {"type": "text", "text": second}]})
    assert (set(page.handles), page.hints) == ({"A", "e1", "@e2"}, 3)
    assert page.floors.version_1 == {"refs": 3, "hints": 3, "keeps": ["text:hint", "text:warning"], "stand_ins": []}


def test_version_1_counted_no_indented_hint_and_no_id_in_a_list():
    page = measure({"id": ["A", "B"], "uri": "a://b", "ref": 0, "note": "  hint: x\nhint:", "code": 7})
    assert (page.refs, page.hints) == (4, 1)
    assert page.floors.version_1 == {"refs": 2, "hints": 1, "keeps": ["code", "hint"], "stand_ins": []}


def test_a_name_that_a_scrub_hides_is_no_field():
    assert measure("kit: admin\nstate: open", scrub="kit").floors.views["text"]["fields"] == ["state"]


@pytest.mark.parametrize(
    ("value", "words"),
    [({"a": "b\nb\tb \x1b[1mb"}, 2), ("né né—né x1 deadbeef _ -- a-b", 2), ("word \x1b[31mword", 1)],
)
def test_distinct_words(value, words):
    assert found(value, "words") == words


@pytest.mark.parametrize("text", ["a,b", "a|b", "a,b\n1,2\nx|y", "a|b\n-|-", "prose\na,b"])
def test_a_header_that_ends_the_text_is_no_error(text):
    assert measure(text).bytes == len(text)
