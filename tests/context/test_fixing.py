import re
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_output_economy import markdown
from pytest_output_economy.context.fixing import fix
from pytest_output_economy.context.rewrite import FileDraft
from pytest_output_economy.context.scope import Scope, context_of
from pytest_output_economy.context.tree import Tree
from pytest_output_economy.hosts.table import HOSTS

RULE = "You must run the tests before a push, unless only the docs changed."
PADDED = (
    "| Id    | Next step      |\n|:------|---------------:|\n| 1     | Ask `a  b`     |\n| 2     |                |\n"
)
TIGHT = "| Id | Next step |\n|:---|---:|\n| 1 | Ask `a  b` |\n| 2 | |\n"
ROWS = "Id=1|Next step=Ask `a  b`\nId=2|Next step=\n"


@pytest.fixture
def fixed(project, files):
    """Commit the files, run the fixer, and return the files that it changed."""

    def run(contents, *arguments):
        files(contents)
        project.commit()
        project.cli("context", "--fix", *arguments).passes()
        now = {path: (project.root / path).read_bytes().decode() for path in contents}
        return {path: text for path, text in now.items() if text != contents[path]}

    return run


def rewritten(text, brackets=False):
    draft = FileDraft(text)
    draft.unpad_tables()
    if brackets:
        draft.bracket_tables()
    draft.squeeze_blank_lines()
    return draft.text


def test_padding_and_runs_of_blank_lines_go():
    assert rewritten(f"# A\n\n \n\n{PADDED}\n\n- x\n\n\n- y") == f"# A\n\n{TIGHT}\n- x\n\n- y"


@pytest.mark.parametrize(
    "text",
    [
        f"---\ndescription: |\n  a\n\n\n{PADDED}---\nA\n",
        f"```\n\n\n{PADDED}```\n",
        f"<example>\n~~~\n\n\n{PADDED}~~~\n</example>\n",
        "A\n\n    code\n\n\n    code\n",
        "<pre>\n\n\n</pre>\n",
        "| a |\n|---|\n| `x   |   y` |\n",
        "Not    |    a table\n",
        "- x\na | b\n  ---|-\n  1 | 2\n\n    code\n",
        f"{TIGHT}    code\n",
    ],
    ids=range(9),
)
def test_code_and_front_matter_are_never_touched(text):
    assert rewritten(text) == rewritten(text, brackets=True) == text


def test_a_bom_and_crlf_survive(fixed):
    before, after = ("\ufeff" + text.replace("\n", "\r\n") for text in (f"A\n\n\n{PADDED}", f"A\n\n{TIGHT}"))
    assert fixed({"AGENTS.md": before}) == {"AGENTS.md": after}


def test_a_copy_goes_where_every_reader_has_the_original(fixed):
    wrapped = RULE.replace(", ", ",\n")
    contents = {"CLAUDE.md": f"@AGENTS.md\n\n{wrapped}\n\nOwn.\n", "AGENTS.md": f"{RULE}\n\nShared.\n\n{RULE}\n"}
    assert fixed(contents) == {"CLAUDE.md": "@AGENTS.md\n\nOwn.\n", "AGENTS.md": f"{RULE}\n\nShared.\n"}


@pytest.mark.parametrize(
    "contents",
    [
        {"CLAUDE.md": f"# C\n\n{RULE}\n", "AGENTS.md": f"# A\n\n{RULE}\n", "GEMINI.md": f"# G\n\n{RULE}\n"},
        {"CLAUDE.md": f"# C\n\n{RULE}\n", ".claude/rules/a.md": f"---\npaths: a/*\n---\n# R\n\n{RULE}\n"},
        {"CLAUDE.md": f"# C\n\n{RULE}\n\n<!--\n\n{RULE}\n\n-->\n\n```\n{RULE}\n```\n"},
        {"CLAUDE.md": f"# C\n\n{RULE}\n\n{RULE.replace('must', 'may')}\n"},
        {"CLAUDE.md": f"## Staging\n\n{RULE}\n\n## Production\n\n{RULE}\n"},
        {"CLAUDE.md": f"{RULE}:\n\n- a\n\n{RULE}:\n\n- b\n"},
        {"CLAUDE.md": f"{RULE}\n\nNever write this:\n\n{RULE}\n\nOwn.\n"},
        {"CLAUDE.md": f"@AGENTS.md\n\n- a\n\n{RULE}\n\n    code\n", "AGENTS.md": f"# A\n\n{RULE}\n"},
        {"AGENTS.md": f"{'x' * 33_000}\n\n{RULE}\n\nMore.\n\n{RULE}\n"},
    ],
    ids=["other hosts", "lazy", "comment", "reworded", "headings", "lead-in", "example", "separator", "past the cap"],
)
def test_a_paragraph_stays_where_its_loss_would_change_the_rules(fixed, contents):
    assert fixed(contents) == {}


def test_a_readme_keeps_its_paragraph(fixed):
    contents = {"GEMINI.md": f"@README.md\n\n{RULE}\n", "README.md": f"# Shop\n\n{RULE}\n"}
    assert fixed(contents) == {"GEMINI.md": "@README.md\n"}


def test_a_copy_that_other_folders_load_stays(fixed):
    contents = {"GEMINI.md": f"# Top\n\n{RULE}\n", "api/GEMINI.md": f"## Api\n\n{RULE}\n"}
    assert fixed(contents, "api") == {}


def test_host_narrows_what_is_written_and_not_who_reads(fixed):
    contents = {"CLAUDE.md": f"# C\n\n{RULE}\n", "AGENTS.md": f"# A\n\n{RULE}\n", "GEMINI.md": PADDED}
    assert fixed(contents, "--host", "copilot") == {}


def test_brackets_turn_only_an_indexs_tables_into_rows(fixed):
    index = f"[OPEN]\n{PADDED}[/OPEN]\n\n## Open\n\n{PADDED}"
    assert fixed({"INDEX.md": index, "AGENTS.md": PADDED}, "--brackets") == {
        "INDEX.md": f"[OPEN]\n{ROWS}[/OPEN]\n\n## Open\n\n[OPEN_2]\n{ROWS}[/OPEN_2]\n",
        "AGENTS.md": TIGHT,
    }


@pytest.mark.parametrize("rows", ["", "| 1 | 2 | unless 3 |\n", "| 1 | @a.md |\n"])
def test_a_table_that_rows_cannot_say_stays_a_table(rows):
    table = f"| a | b |\n|---|---|\n{rows}"
    assert rewritten(table, brackets=True) == table


def test_a_symlink_stays_one(project, link, fixed):
    link("CLAUDE.md", "AGENTS.md")
    assert fixed({"AGENTS.md": f"{RULE}\n\n\nMore.\n"}) == {"AGENTS.md": f"{RULE}\n\nMore.\n"}
    assert (project.root / "CLAUDE.md").is_symlink()


WORDS = st.sampled_from(["must", "never", "unless", "not", "a\\|b", "`x  |  y`", "`p  q`", "@docs/a.md", "é", "-", ""])
PHRASE = st.lists(WORDS, max_size=3).map(" ".join)
ROW = st.lists(PHRASE, min_size=2, max_size=3).map(lambda cells: "|  " + "   |  ".join(cells) + "  |")
BLOCKS = st.one_of(
    st.sampled_from([RULE, RULE.replace(", ", ",\n"), "Never force a push to main, unless you were asked to."]),
    st.sampled_from([RULE, f"- {RULE}", f"> {RULE}", f"    {RULE}", f"```\n{RULE}\n\n\n```", f"<!--\n\n{RULE}\n\n-->"]),
    st.sampled_from(["## Rules", "---", "```", "[WORK]", "[/WORK]", "@AGENTS.md", "@docs/a.md", "@CLAUDE.md", "a: b"]),
    st.lists(ROW, max_size=3).map(lambda rows: "\n".join(["| only   | if   |", "|------|------|", *rows])),
    PHRASE,
)
DOCUMENTS = st.lists(st.tuples(BLOCKS, st.sampled_from(["\n", "\n\n", "\n\n", "\n\n \n\n"])), max_size=7).map(
    lambda blocks: "".join(block + gap for block, gap in blocks)
)
NAMES = ["CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "docs/a.md", ".claude/rules/a.md", "INDEX.md"]


class Committed(Tree):
    """A plain folder taken as committed, since a repository for each example would be slow."""

    def uncommitted(self, paths):
        return set()


def words_in(text):
    return re.findall(r"\w+", text)


def heard(root):
    """Return what each host loads, eagerly and at all, as sets of words and of passages."""
    contexts = [context_of(Tree(root), Scope(host), with_lazy=True) for host in HOSTS]
    views = [files for context in contexts for files in (context.eager, context.eager + context.lazy)]
    return [
        {each.path for each in files}
        | {word for each in files for word in words_in(each.text)}
        | {markdown.unwrapped(b.text) for each in files for b in markdown.blocks(each.text) if b.kind == "paragraph"}
        for files in views
    ]


def untouchable(text):
    head, body = markdown.split_front_matter(text)
    return head, [block.text for block in markdown.blocks(body) if block.kind in markdown.CODE]


@settings(max_examples=120)
@given(st.dictionaries(st.sampled_from(NAMES), DOCUMENTS, min_size=1), st.booleans())
def test_no_host_loses_a_word_of_any_rule(contents, brackets):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for path, text in contents.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())
        before = heard(root)
        fix(Committed(root), [Scope(host) for host in HOSTS], list(HOSTS), brackets=brackets, dry_run=False)
        for old, new in zip(before, heard(root), strict=True):
            # Padding inside a passage may go, and bracket rows join the paragraph above them.
            lost = {each for each in old - new if "|" not in each}
            assert {each for each in lost if not brackets or not any(each in other for other in new)} == set()
        for path, text in contents.items():
            assert untouchable((root / path).read_bytes().decode()) == untouchable(text)


@given(DOCUMENTS)
def test_layout_alone_keeps_every_word_in_order(text):
    plain = rewritten(text)
    assert words_in(plain) == words_in(text)
    assert rewritten(plain) == plain
    assert len(plain) <= len(text)
    assert not Counter(words_in(text)) - Counter(words_in(rewritten(text, brackets=True)))


def test_cr_line_ends_are_kept(fixed):
    assert fixed({"CLAUDE.md": f"A\n\n\n\n{PADDED}".replace("\n", "\r")}) == {
        "CLAUDE.md": f"A\n\n{TIGHT}".replace("\n", "\r")
    }
