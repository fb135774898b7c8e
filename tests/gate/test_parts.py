"""Two changes to different tools, or to different context files, merge and keep their waivers."""

import tomllib

import pytest

from tests.outputs import tool

CONTEXT_TEST = "def test_context(output_economy):\n    output_economy.context('claude-code')\n"
RULES = "Run the linter before each commit, keep migrations small, and never edit generated files by hand.\n"


def offer(project, **descriptions):
    descriptions = dict.fromkeys(("alpha", "gamma", "omega"), "Find things.") | descriptions
    project.surface("tools", [tool(name, words) for name, words in sorted(descriptions.items()) if words])


def waivers(project):
    files = sorted((project.root / "waivers").glob("*.toml"))
    return [table for path in files for table in tomllib.loads(path.read_text(encoding="utf-8"))["waiver"]]


@pytest.fixture
def listed(project):
    offer(project)
    project.adopt()
    return project


@pytest.fixture
def ruled(project):
    project.write("test_context.py", CONTEXT_TEST)
    project.write("CLAUDE.md", "See @docs/style.md\n")
    project.write("docs/style.md", RULES)
    project.write(".claude/rules/tests.md", "Tests come first.\n")
    project.adopt()
    return project


def propose(project, branch, change):
    project.switch("main")
    project.branch(branch)
    change()
    project.check()
    project.waive("--all").passes()
    project.commit()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"alpha": "Find more things."}, {"gamma": "Find many things."}),
        ({"beta": "A new tool."}, {"kappa": "Another new tool."}),
        ({"beta": "A new tool."}, {"gamma": "Find many things."}),
        ({"alpha": "Find it."}, {"gamma": "Find a great many things."}),
    ],
    ids=["the same growth", "two new tools", "a new tool and its follower", "a saving and growth"],
)
def test_changes_to_different_tools_merge(listed, one, other):
    propose(listed, "one", lambda: offer(listed, **one))
    listed.merge_into()
    listed.git("branch", "--force", "merged", "main")
    listed.git("reset", "--quiet", "--hard", "main^")
    propose(listed, "other", lambda: offer(listed, **other))
    listed.git("branch", "--force", "main", "merged")
    listed.git("merge", "main", check=False)
    assert listed.git("diff", "--name-only", "--diff-filter=U") == "outputs/tools.json"
    offer(listed, **one, **other)
    listed.commit()
    listed.check().passes("waived: tools")
    listed.update().passes("nothing to update")


def test_a_waiver_names_its_part_and_covers_no_other(listed):
    offer(listed, alpha="Find more things.", beta="New.")
    listed.check().fails()
    listed.waive("tools").passes()
    (waiver,) = waivers(listed)
    assert waiver["parts"] == {"alpha": {"from": 108, "to": 113}, "beta": {"from": 0, "to": 99}}
    offer(listed, alpha="Find more things.", beta="New.", gamma="Find things!!")
    listed.update().fails("tools grew")
    offer(listed, alpha="Find more things.", beta="New.", gamma="Find things!!", omega="Find things")
    listed.update().passes()


def test_growth_in_one_tool_is_free_where_another_saves_as_much(listed):
    offer(listed, alpha="Find things!!", omega="Find things")
    listed.update().passes()


def test_a_surface_with_an_unspent_bytes_waiver_is_chained_in_bytes(listed):
    size = listed.baseline["tools"]["bytes"]
    span = f"{{ from = {size}, to = {size + 1} }}"
    listed.write("waivers/a.toml", f'[[waiver]]\nsurface = "tools"\nreason = "First."\nbytes = {span}\n')
    listed.commit()
    offer(listed, alpha="Find things!!!")
    listed.check().fails()
    listed.waive("tools").passes()
    assert [each["bytes"]["to"] - size for each in waivers(listed)] == [1, 2]


def test_changes_to_different_context_files_merge(ruled):
    propose(ruled, "one", lambda: ruled.write("docs/style.md", RULES + "Wrap at 120.\n"))
    propose(ruled, "other", lambda: ruled.write(".claude/rules/tests.md", "Tests come first.\nNo mocks.\n"))
    before = ruled.git("rev-parse", "main")
    ruled.merge_into()
    ruled.switch("one")
    ruled.merge_into()
    push = {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": before}
    ruled.check(env=push).passes("waived: context.claude-code")


def test_an_import_that_goes_dead_is_a_loss(ruled):
    ruled.git("mv", "docs/style.md", "docs/rules.md")
    ruled.update().fails("CLAUDE.md imports docs/style.md, which no longer loads")
    ruled.write("CLAUDE.md", "See @docs/rules.md\n")
    ruled.update().passes()


def test_an_eager_file_may_not_stop_loading_or_lose_most_of_its_words(ruled):
    ruled.write("docs/style.md", "Be careful.\n")
    ruled.update().fails("docs/style.md fell from 16 words to 2, and no other file gained them")
    ruled.write("docs/style.md", RULES)
    ruled.write("CLAUDE.md", "See the docs.\n")
    ruled.update().fails("docs/style.md no longer loads")
    ruled.waive("--all", "--losses").passes()
    ruled.check().passes()


def test_a_rule_may_move_to_a_lazy_file(ruled):
    ruled.write("docs/style.md", "Be careful.\n")
    ruled.write("src/CLAUDE.md", RULES)
    ruled.update().passes()
    ruled.cli("diff").passes("Savings")


def test_words_that_a_lazy_file_gained_earlier_hide_no_loss(ruled):
    ruled.write("src/CLAUDE.md", "Short.\n")
    ruled.update().passes()
    ruled.write("src/CLAUDE.md", RULES)
    ruled.check().passes()
    ruled.merge_into()
    ruled.branch("next")
    ruled.write("docs/style.md", "Be careful.\n")
    ruled.update().fails("no other file gained them")


def push_of(project, *values):
    """Land each value as a green change of its own, and check the push that holds them all."""
    project.surface("page", values[0])
    before = project.adopt()
    for number, value in enumerate(values[1:]):
        project.surface("page", value)
        project.check()
        project.waive("--all").passes()
        project.merge_into()
        project.branch(f"next-{number}")
    project.switch("main")
    return project.check(env={"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": before})


def test_two_green_cuts_of_words_do_not_turn_main_red(project):
    words = [first + second + "x" for first in "ghij" for second in "klmnopqrst"]
    push_of(project, " ".join(words), " ".join(words[:24]), " ".join(words[:14])).passes()


def test_waived_growth_does_not_undo_the_saving_that_paid_for_new_lines(project):
    push_of(project, "x" * 40, "x\nx\nx", "x\nx\n" + "x" * 60).passes("waived: page")
