"""A workflow's way through the gate and into the report."""

import pytest

SESSION = """
import pytest

def test_session(output_economy):
    with output_economy.workflow("shop", {options}) as flow:
        flow.step("orient", {orient!r}, {orient_options})
        flow.step("pay", "paid", uses="@e1")
        {more}
"""


def session(project, options="", orient="@e1 Pay", orient_options="", more=""):
    project.write("test_session.py", SESSION.format_map(locals()))


def test_the_steps_and_the_whole_are_surfaces_and_the_run_prints_a_table(project):
    session(project, orient_options='projections={"mcp": {"ref": "e1"}}')
    project.update().passes(
        "workflow.shop: 2 commands, 0 retries, 0 fallbacks, 11 bytes (18 replayed)\n"
        "  step    bytes  uses  surfaced by\n"
        "  orient      7\n"
        "  pay         4  @e1   orient\n"
    )
    baseline = project.baseline
    whole = baseline.pop("workflow.shop")
    assert list(baseline) == ["workflow.shop.orient", "workflow.shop.orient.mcp", "workflow.shop.pay"]
    assert (whole["commands"], whole["bytes"], whole["replayed_bytes"]) == (2, 11, 18)
    assert (whole["steps"], whole["shape"]) == (["orient", "pay"], {"orient": 7, "pay": 4})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"more": 'flow.step("look", "ok")'}, "workflow.shop grew: 2 -> 3 commands"),
        ({"orient": "@e2 Pay", "options": "max_fallbacks=1"}, "workflow.shop grew: 0 -> 1 fallbacks"),
        ({"options": 'recovery=["code"]'}, "workflow.shop was redefined"),
        ({"options": r'refs=r"\S+"'}, "workflow.shop was redefined"),
        ({"orient_options": ""}, "workflow.shop.orient was redefined"),
    ],
)
def test_a_dearer_or_looser_workflow_needs_a_waiver(project, change, message):
    retiring = {"orient_options": 'retires="- (.+)"'}
    session(project, **retiring)
    project.adopt()
    session(project, **retiring | change)
    project.update().fails(message)


def test_a_step_that_grows_needs_its_own_waiver_and_the_whole_none(project):
    session(project)
    project.adopt()
    session(project, orient="@e1 Pay now")
    project.update().fails("workflow.shop.orient grew: 7 -> 11 bytes")
    project.waive("workflow.shop.orient").passes()
    project.update().passes()
    assert project.baseline["workflow.shop"]["replayed_bytes"] == 26


def test_a_workflow_that_fails_its_oracle_is_not_taken_for_a_deleted_one(project):
    session(project)
    project.adopt()
    session(project, orient="@e2 Pay")
    outcome = project.check().fails(
        "Not measured, since their tests failed: workflow.shop",
        "pay         4  @e1   FALLBACK: no earlier step surfaced it",
    )
    assert "plugin/workflow.py" not in outcome.text


def test_a_workflow_that_is_skipped_halfway_records_nothing(project):
    session(project)
    project.adopt()
    session(project, more='pytest.skip("no device")')
    project.check().fails("3 surfaces in the baseline went unmeasured")


def test_the_whole_says_which_steps_each_step_draws_on(project):
    session(project, more='flow.step("tip", "@e2"); flow.step("end", "ok", uses=["@e2", "@e1"])')
    project.update().passes()
    assert project.baseline["workflow.shop"]["uses"] == {"pay": ["orient"], "end": ["orient", "tip"]}


@pytest.mark.parametrize(
    ("login", "options", "use"),
    [
        ("pass %s", "refs=r'pass (.+)', scrub=r'pass (.+)'", "'ok'"),
        ("pass %s", "refs=r'pass (.+)', scrub=r'pass (.+)'", "f'Refused {word}.', keep={'done': 'ok'}"),
        ("pass %s", "scrub=r'pass (.{5})'", "'ok'"),
        ("api_key: %s", "refs=r': (.+)'", "'ok'"),
    ],
)
def test_a_scrubbed_or_secret_ref_is_in_no_report(project, login, options, use):
    word = "q7Zk2mVx90Lp"
    steps = f"flow.step('in', {login!r} % word, {options}); flow.step('use', {use}, uses=word)"
    session(project, more=f"import os; word = os.environ['WORD']; {steps}")
    reports = ["r.html", "r.md", "r.json"]
    words = [f"--output-economy-report={name}" for name in reports]
    outcome = project.update(*words, "--output-economy-results=run.json", env={"WORD": word})
    assert "<hidden>" in outcome.text
    assert word not in "".join([outcome.text, *map(project.read, [*reports, "run.json"])])
