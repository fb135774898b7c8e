"""Finding the base, in real clones of each depth and under each CI system."""

import json
import shutil

import pytest

from pytest_output_economy.gate.base import find_base
from pytest_output_economy.gate.run import read_last_run, read_run
from pytest_output_economy.settings import load
from tests.project import BASELINE

ZEROS = "0" * 40


@pytest.fixture
def origin(project):
    """`fork` is where `change` left main. Main has since shrunk `a`, and `change` has shrunk `b`."""
    project.surface("a", "x" * 100)
    project.surface("b", "x" * 100)
    project.fork = project.adopt()
    project.surface("b", "x" * 90)
    project.update().passes()
    project.commit()
    project.head = project.commit("One more")
    project.switch("main")
    project.surface("a", "x" * 50)
    project.update().passes()
    project.tip = project.commit()
    return project


def clone(origin, branch, *options):
    origin.git("clone", "--quiet", "--branch", branch, *options, origin.root.as_uri(), "../clone")
    return origin.at(origin.root.parent / "clone")


def github(project, name, payload, **env):
    path = project.pytester.path / "event.json"
    path.write_text(json.dumps({"repository": {"default_branch": "main"}, **payload}))
    return {"CI": "true", "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": path, **env}


def pull_request(origin, head, event="pull_request"):
    payload = {"pull_request": {"head": {"sha": head}, "base": {"sha": origin.fork, "ref": "main"}}}
    return github(origin, event, payload, GITHUB_BASE_REF="main")


def base_of(project, env=None, *arguments):
    return project.cli("doctor", "--json", *arguments, env=env).passes().json["base"]


def make_test_merge(origin):
    origin.branch("test-merge")
    origin.git("merge", "--no-ff", "--no-edit", "change")
    origin.switch("main")


@pytest.mark.parametrize("depth", [1, 2, 50])
def test_a_github_test_merge_is_held_to_its_first_parent(origin, depth):
    make_test_merge(origin)
    job = clone(origin, "test-merge", f"--depth={depth}")
    job.check(env=pull_request(origin, origin.head)).passes(f"base: main ({origin.tip[:7]}); GitHub pull_request")


def test_a_job_that_checked_out_the_head_is_held_to_the_merge_base(origin):
    job = clone(origin, "change", "--depth=1")
    assert base_of(job, pull_request(origin, origin.head))["commit"] == origin.fork


def test_an_authors_own_merge_commit_is_no_test_merge(origin):
    origin.switch("change")
    origin.git("merge", "--no-ff", "--no-edit", "main")
    job = clone(origin, "change", "--depth=1")
    assert base_of(job, pull_request(origin, job.git("rev-parse", "HEAD")))["commit"] == origin.tip


def test_a_merge_group_names_its_base(origin):
    make_test_merge(origin)
    job = clone(origin, "test-merge", "--depth=1")
    env = github(origin, "merge_group", {"merge_group": {"base_sha": origin.tip}}, GITHUB_BASE_REF="")
    assert base_of(job, env)["commit"] == origin.tip


def test_pull_request_target_is_refused_unless_the_head_is_checked_out(origin):
    job = clone(origin, "main")
    env = pull_request(origin, origin.head, "pull_request_target")
    job.check(env=env).fails("would measure the wrong tree")
    job.switch("change")
    assert base_of(job, env)["commit"] == origin.fork


def test_a_push_to_main_is_held_to_the_commit_before_it(origin):
    origin.surface("a", "x" * 70)
    origin.write("baselines/output-economy.json", origin.read("baselines/output-economy.json").replace("50", "70"))
    origin.commit()
    job = clone(origin, "main", "--depth=1")
    job.check(env=github(origin, "push", {"ref": "refs/heads/main", "before": origin.tip})).fails("a grew: 50 -> 70")


def test_a_push_of_several_reviewed_changes_passes(origin):
    for number, size in enumerate([80, 120, 110]):
        origin.branch(f"step-{number}")
        origin.surface("a", "x" * size)
        origin.accept()
        origin.merge_into()
    job = clone(origin, "main", "--depth=1")
    job.check(env=github(origin, "push", {"ref": "refs/heads/main", "before": origin.tip})).passes("waived: a")


def test_a_first_push_goes_on_to_the_next_rule_and_says_so(origin):
    job = clone(origin, "main", "--depth=1")
    base = base_of(job, github(origin, "push", {"ref": "refs/heads/main", "before": ZEROS}))
    assert base["commit"] == origin.tip
    assert "names no commit" in base["why"]


def test_a_force_push_to_a_release_branch_is_held_to_the_default_branch(origin):
    job = clone(origin, "change", "--depth=1")
    job.settings('base = ["main", "change"]')
    base = base_of(job, github(origin, "push", {"ref": "refs/heads/change", "before": "1" * 40, "forced": True}))
    assert base["commit"] == origin.fork
    assert "is gone" in base["why"]


def test_a_push_to_another_branch_ignores_the_commit_before_it(origin):
    job = clone(origin, "change", "--depth=1")
    env = github(origin, "push", {"ref": "refs/heads/change", "before": origin.git("rev-parse", "change~1")})
    assert base_of(job, env)["commit"] == origin.fork


@pytest.mark.parametrize("payload", ["", "[]", '{"pull_request": null}'])
def test_an_event_with_keys_missing_still_finds_the_base(origin, payload):
    job = clone(origin, "change", "--depth=1")
    env = pull_request(origin, origin.head)
    env["GITHUB_EVENT_PATH"].write_text(payload)
    assert base_of(job, env)["commit"] == origin.fork


@pytest.mark.parametrize(
    ("branch", "env", "expected"),
    [
        ("change", {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "{tip}", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "{fork}"}, "tip"),
        ("change", {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "{fork}"}, "fork"),
        ("main", {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": "{fork}"}, "fork"),
        ("main", {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": ZEROS}, "tip"),
        (
            "change",
            {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "change", "CI_COMMIT_BEFORE_SHA": "{head}"},
            "fork",
        ),
        ("change", {"CI": "", "TF_BUILD": "True", "SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main"}, "fork"),
        ("change", {"BITBUCKET_PR_DESTINATION_BRANCH": "main"}, "fork"),
        ("change", {"BUILDKITE_PULL_REQUEST": "7", "BUILDKITE_PULL_REQUEST_BASE_BRANCH": "main"}, "fork"),
        ("change", {"BUILDKITE_PULL_REQUEST": "false", "BUILDKITE_PULL_REQUEST_BASE_BRANCH": "change"}, "fork"),
        ("change", {"CI": "", "JENKINS_URL": "http://localhost/", "CHANGE_TARGET": "main"}, "fork"),
        ("change", {}, "fork"),
        ("change", {"OUTPUT_ECONOMY_BASE": "main"}, "fork"),
        ("change", {"OUTPUT_ECONOMY_BASE": "origin/main"}, "fork"),
        ("change", {"OUTPUT_ECONOMY_BASE": "{tip}"}, "tip"),
    ],
)
def test_each_ci_system_finds_its_base_from_a_clone_of_one_commit(origin, branch, env, expected):
    job = clone(origin, branch, "--depth=1")
    env = {"CI": "true"} | {name: value.format(**vars(origin)) for name, value in env.items()}
    assert base_of(job, env)["commit"] == getattr(origin, expected)


@pytest.mark.parametrize("obstacle", ["remote is gone", "fetch = false"])
@pytest.mark.parametrize("event", ["none", "pull_request", "push"])
def test_ci_fails_when_it_cannot_reach_a_base(origin, obstacle, event):
    job = clone(origin, "main" if event == "push" else "change", "--depth=1")
    if obstacle == "fetch = false":
        job.settings(obstacle)
    else:
        job.git("remote", "set-url", "origin", (origin.root / "nowhere").as_uri())
    env = {"CI": "true"}
    if event == "push":
        env = github(origin, "push", {"ref": "refs/heads/main", "before": origin.fork})
    elif event == "pull_request":
        env = pull_request(origin, origin.head)
    job.check(env=env).fails("No base to hold this change to", "fetch-depth: 0")


def test_a_base_whose_baseline_cannot_be_read_is_not_taken_for_one_with_none(origin):
    blob = origin.git("rev-parse", f"{origin.fork}:baselines/output-economy.json")
    origin.switch("change")
    path = origin.root / ".git" / "objects" / blob[:2] / blob[2:]
    path.chmod(0o600)
    path.unlink()
    origin.check().exits(4, "git cannot read baselines/output-economy.json")


def test_a_fetch_leaves_a_full_clone_full(origin):
    job = clone(origin, "change", "--single-branch")
    assert base_of(job, {"CI": "true"})["commit"] == origin.fork
    assert job.git("rev-parse", "--is-shallow-repository") == "false"


def test_outside_ci_with_no_default_branch_the_committed_baseline_serves(origin):
    origin.switch("change")
    origin.git("branch", "--delete", "--force", "main")
    origin.surface("b", "x" * 95)
    origin.update().fails("b grew: 90 -> 95", "the committed baseline", "No base:")


def test_without_git_the_baseline_file_serves_and_ci_fails(origin):
    shutil.move(origin.root / ".git", origin.root.parent / "elsewhere")
    origin.check().passes("git finds no repository")
    origin.check(env={"CI": "true"}).fails("No base")
    origin.surface("a", "x" * 51)
    origin.update().fails("a grew")


@pytest.mark.parametrize("name", ["master", "trunk"])
def test_the_default_branch_may_have_another_name(origin, name):
    origin.git("branch", "--move", "main", name)
    origin.switch("change")
    origin.check().passes(f"base: {name} ({origin.fork[:7]})")


def test_the_remotes_head_names_the_default_branch(origin):
    origin.git("branch", "--move", "main", "develop")
    assert base_of(clone(origin, "change")) | {"notes": []} == {
        "commit": origin.fork,
        "label": "origin/develop",
        "why": "merge-base",
        "notes": [],
    }


def test_a_dangling_remote_head_an_upstream_and_a_folder_called_main(origin):
    laptop = clone(origin, "change", "--origin=upstream")
    laptop.git("symbolic-ref", "refs/remotes/upstream/HEAD", "refs/remotes/upstream/gone")
    laptop.git("branch", "main", "HEAD")
    laptop.write("main/file", "")
    assert base_of(laptop)["commit"] == origin.fork


def test_the_newest_merge_base_among_the_base_branches_wins(origin):
    origin.git("branch", "release/1", "change~1")
    origin.switch("change")
    origin.settings('base = ["main", "release/*"]')
    assert base_of(origin)["label"] == "release/1"


def test_a_project_in_a_subfolder_of_a_linked_worktree(project):
    inner = project.at(project.root / "packages" / "a tool")
    inner.settings("")
    inner.surface("a", "x" * 10)
    inner.adopt()
    project.git("worktree", "add", "-b", "linked", "../linked")
    linked = project.at(project.root.parent / "linked" / "packages" / "a tool")
    linked.check().passes()
    linked.surface("a", "x" * 11)
    linked.update(env={"GIT_DIR": project.root / ".git" / "worktrees" / "linked"}).fails("a grew: 10 -> 11")


@pytest.mark.parametrize("ref", ["nonesuch", "--all", "-h"])
def test_a_named_base_that_does_not_exist_is_an_error(origin, ref):
    origin.check(f"--output-economy-base={ref}").exits(4, f"The base {ref!r} is not a branch or commit")


def test_waive_uses_the_base_that_the_run_named(origin):
    origin.switch("change")
    origin.check(f"--output-economy-base={origin.tip}").fails("a grew: 50 -> 100")
    origin.waive("a").passes("a: 50 -> 100 bytes")


TOX = {"__TOX_ENVIRONMENT_VARIABLE_ORIGINAL_CI": "true"}


def commit_unwaived_growth(origin):
    origin.surface("a", "x" * 70)
    origin.write(BASELINE, origin.read(BASELINE).replace("50", "70"))
    return origin.commit()


@pytest.mark.parametrize("cut", ["--depth=1", "--single-branch"])
def test_a_clone_that_was_cut_short_of_its_base_fails_though_nothing_says_ci(origin, cut):
    job = clone(origin, "change", cut)
    job.check().fails("No base to hold this change to", "fetch-depth: 0")
    assert job.git("branch", "--remotes") == "origin/change"
    job.check("--output-economy-base=HEAD").passes()


def test_a_repository_that_git_cannot_read_fails_though_nothing_says_ci(origin):
    origin.check(env={"PATH": origin.root}).fails("No base", "is git installed")


def test_under_tox_the_base_is_fetched_and_a_deleted_surface_fails(origin):
    job = clone(origin, "change", "--depth=1")
    assert base_of(job, TOX)["commit"] == origin.fork
    job.forget("a")
    job.check("test_surfaces.py", env=TOX).fails("went unmeasured: a")


def test_under_tox_a_commit_on_main_is_held_to_its_parent(origin):
    commit_unwaived_growth(origin)
    clone(origin, "main", "--depth=1").check(env=TOX).fails("a grew: 50 -> 70", "pass_env")


@pytest.mark.parametrize(
    "event", ["force push", "push with no payload", "workflow_run", "issue_comment", "pull_request"]
)
def test_an_event_about_a_change_never_makes_head_its_own_base(origin, event):
    head = commit_unwaived_growth(origin)
    name, payload = {
        "force push": ("push", {"ref": "refs/heads/main", "before": "1" * 40, "forced": True}),
        "push with no payload": ("push", {}),
        "workflow_run": (event, {"workflow_run": {"head_sha": head, "event": "push", "pull_requests": []}}),
        "issue_comment": (event, {}),
        "pull_request": (event, {"pull_request": {"head": {"sha": origin.head}, "base": {"ref": "main"}}}),
    }[event]
    env = github(origin, name, payload, GITHUB_REF="refs/heads/main")
    job = clone(origin, "main", "--depth=1")
    job.check(env=env).fails("HEAD would be its own base")
    job.check(f"--output-economy-base={origin.tip}", env=env).fails("a grew: 50 -> 70")


def test_workflow_run_is_refused_unless_the_head_is_checked_out(origin):
    job = clone(origin, "main")
    run = {"head_sha": origin.head, "pull_requests": [{"base": {"ref": "main"}}]}
    env = github(origin, "workflow_run", {"workflow_run": run})
    job.check(env=env).fails("would measure the wrong tree")
    job.switch("change")
    assert base_of(job, env)["commit"] == origin.fork


def test_a_scheduled_run_brings_no_change_and_says_so(origin):
    clone(origin, "main", "--depth=1").check(env=github(origin, "schedule", {})).passes("HEAD is its own base")


@pytest.mark.parametrize("depth", [1, 100])
def test_a_push_knows_the_surfaces_that_several_of_its_first_parent_commits_changed(origin, depth):
    def shrink(name, size):
        origin.surface(name, "x" * size)
        origin.update().passes()
        origin.commit()

    shrink("a", 40)
    for _ in range(35):  # Further than the first deepening goes.
        origin.git("commit", "--allow-empty", "-m", "Other work")
    origin.branch("two-commits")
    shrink("b", 80)
    shrink("b", 70)
    shrink("a", 30)
    origin.merge_into()
    job = clone(origin, "main", f"--depth={depth}")
    env = github(origin, "push", {"ref": "refs/heads/main", "before": origin.tip})
    assert find_base(load(job.root), env, None, None).changed_repeatedly == {"a"}


@pytest.mark.parametrize(("target", "named"), [("main", None), ("develop", "develop")])
def test_a_judged_run_names_its_commit_its_base_and_an_unusual_target(origin, target, named):
    origin.git("branch", "develop")
    make_test_merge(origin)
    job = clone(origin, "test-merge", "--depth=1")
    env = pull_request(origin, origin.head) | {"GITHUB_BASE_REF": target}
    job.check("--output-economy-results=../results.json", env=env).passes()
    for run in (read_run(job.root / "../results.json"), read_last_run(job.root)):
        assert (run.commit, run.base, run.base_commit, run.base_label) == (origin.head, named, origin.tip, target)
    job.cli("merge", "../results.json", env=env).passes()


@pytest.mark.parametrize("where", ["laptop", "pull_request"])
def test_the_usual_runs_start_four_git_processes(origin, where):
    make_test_merge(origin)
    job = clone(origin, "change" if where == "laptop" else "test-merge")
    env = {} if where == "laptop" else pull_request(origin, origin.head)
    job.check(env=env | {"GIT_TRACE": job.root.parent / "trace"}).passes()
    assert job.read("../trace").count("built-in: git") == 4
