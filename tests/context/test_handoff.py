import pytest

from pytest_output_economy.context.handoff import inspect_handoff

SECTIONS = ("done", "open", "worktrees", "blockers")
FORM = "# Handoff\n\n## Done\n{}\n\n## Open\n- Retry on 503.\n\n## Worktrees\nNone.\n\n## Blockers\nNone.\n"


@pytest.fixture
def judged(project, files):
    files({"src/app.py": "", "docs/guide.md": "", "notes/earlier.md": ""})

    def judge(text, max_lines=100, sections=SECTIONS, template=None):
        file = project.write("notes/HANDOFF.md", text.encode())
        template = template and project.write("template.md", template)
        return inspect_handoff(project.root, file, sections, max_lines, template)

    return judge


@pytest.mark.parametrize(
    "text",
    [
        FORM.format("- Added the parser."),
        FORM.format("- Added the parser.").replace("\n", "\r"),
        "\ufeff" + FORM.format("### Parser\n- [x] Added it.").replace("\n", "\r\n"),
        "Done: the parser\nOpen: retries\nWorktrees: none\nBlockers: none\n",
        "**Done**\n- The parser\n\n**Open:** retries\n\n- **Worktree**: n/a\n- **Blockers**: none\n",
        "[DONE]\nid=1\n[/DONE]\n[OPEN]\nid=2\n[/OPEN]\n[WORKTREES]\nnone\n[/WORKTREES]\n[BLOCKERS]\nnone\n[/BLOCKERS]\n",
        "## 1. What is done\nThe parser\n## Open items\n- TODO: retry on 503\n## Active worktrees\n_None_\n"
        "\nBlockers\n---\n- CI is red because of this:\n",
    ],
    ids=range(7),
)
def test_a_filled_handoff_passes_in_any_layout(judged, text):
    assert judged(text).problems == ()


@pytest.mark.parametrize(
    "stub",
    [
        "",
        "-",
        "- [ ]",
        "...",
        "TODO",
        "- TBD.",
        "- TODO: describe what was done",
        "<what you finished>",
        "- [List what was completed]",
        "{{ done }}",
        "<!-- What was\n\nfinished? -->",
        "_What did you finish?_",
        "- Task 1\n- Task 2",
        "- **Status**: [e.g. half way]",
        "### Features",
        "| Task | Commit |\n|---|---|\n| | |",
        "Your summary goes here.",
    ],
)
def test_a_stub_fills_no_section(judged, stub):
    [problem] = judged(FORM.format(stub)).problems
    assert problem.startswith('line 3: the section "done" is not filled in')


def test_a_handoff_of_nothing_but_none_is_a_stub(judged):
    [problem] = judged("".join(f"## {name}\n- None\n" for name in SECTIONS)).problems
    assert "it is a stub" in problem


def test_the_templates_own_words_fill_nothing(judged):
    template = FORM.format("Everything that this session finished.")
    assert judged(template).problems == ()
    assert len(judged(template, template=template).problems) == 3


def test_a_section_is_not_found_in_code_or_in_the_title(judged):
    text = "# Handoff: open the shop\n## Not done\nAll of it.\n```\n## Done\nIt.\n```\n"
    assert [problem.split('"')[1] for problem in judged(text, sections=("done", "open")).problems] == ["done", "open"]


def test_the_line_budget_is_exact(judged):
    text = FORM.format("The parser.")
    assert judged(text, max_lines=13).problems == ()
    assert judged(text, max_lines=12).problems == ("13 lines is over the cap of 12 (max_lines). Shorten it.",)


@pytest.mark.parametrize(
    ("mention", "path"),
    [
        ("`src/gone.py`", "src/gone.py"),
        ("lib/gone.py:12.", "lib/gone.py"),
        ("(`src/gone.py::test_it`)", "src/gone.py"),
        ("[the plan](plan%20b.md#top)", "plan b.md"),
        ("`pytest src/gone`", "src/gone"),
        ("`build/`", "build/"),
        ("`gone.toml`", "gone.toml"),
        ("PLAN.md", "PLAN.md"),
    ],
)
def test_a_path_that_does_not_exist_fails(judged, mention, path):
    problems = judged(FORM.format(f"Work.\nSee {mention}")).problems
    assert problems == (f"line 5: {path} does not exist. Correct the path.",)


def test_what_is_no_path_or_exists_passes(judged):
    handoff = judged(
        FORM.format(
            "`src/app.py:3-9`, [guide](../docs/guide.md), earlier.md, `app.py`, docs/ and `../../other/a.py`.\n"
            "Merged `origin/main` and/or fix/login, see https://example.com/a.md, example.com/b.md and `os.path`.\n"
            "Uses Node.js/Vue.js 3/4, `src/*.py` and `/api/users`. Deleted `src/old.py`.\n"
            "The branch is `docs/rewrite`.\n```\nsrc/in_code.py\n```"
        )
    )
    assert handoff.problems == ()
    assert handoff.paths == ("src/app.py", "../docs/guide.md", "earlier.md", "app.py", "docs/")
    assert handoff.unchecked == ("../../other/a.py",)
