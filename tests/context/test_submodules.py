import shutil

import pytest

from pytest_output_economy.context.fixing import fix
from pytest_output_economy.context.scope import Scope
from pytest_output_economy.context.tree import Tree


@pytest.fixture
def submodule(project, files):
    def add(path, contents):
        files({f"{path}/{name}": text for name, text in contents.items()})
        project.git("init", "--quiet", path)
        project.git("-C", path, "add", "--all")
        project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{path}")

    return add


@pytest.mark.parametrize(
    ("path", "contents", "scope"),
    [
        ("shared", {"CLAUDE.md": "@shared/R.md\n"}, {}),
        (".claude/rules/shared", {}, {}),
        (".claude/rules", {}, {}),
        ("shared", {}, {"eager": "shared/R.md"}),
        ("docs/shared", {}, {"eager": "docs"}),
    ],
)
def test_rules_in_a_submodule_are_measured_or_the_test_fails(project, files, loaded, submodule, path, contents, scope):
    files(contents)
    submodule(path, {"R.md": "Be brief.\n"})
    context = loaded("claude-code", **scope)
    assert (context.eager[-1].path, context.problems, context.unmeasured) == (f"{path}/R.md", [], [])

    shutil.move(project.root / path, project.root.parent / "elsewhere")
    (project.root / path).mkdir()
    context = loaded("claude-code", **scope)
    (problem,) = context.problems
    assert f"the submodule {path} holds eager context, and is not checked out" in problem
    assert context.dead == []


def test_a_submodule_that_no_rule_reaches_changes_nothing(project, files, loaded, submodule):
    files({"CLAUDE.md": "Ours.\n"})
    alone = loaded("claude-code")
    submodule("vendor", {"CLAUDE.md": "Theirs.\n"})
    assert loaded("claude-code") == alone
    shutil.move(project.root / "vendor", project.root.parent / "elsewhere")
    assert loaded("claude-code") == alone


def test_the_fix_leaves_a_submodule_alone(project, files, submodule):
    files({"CLAUDE.md": "@shared/R.md\n"})
    submodule("shared", {"R.md": "A\n\n\n\nB\n"})
    done = fix(Tree(project.root), [Scope("claude-code")], ["claude-code"], brackets=False, dry_run=True)
    assert (done.files, done.refused) == ([], [])
