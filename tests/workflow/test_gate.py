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
        ({"orient": "@e2 Pay", "options": "max_fallbacks=1"}, "grew: 0 -> 1 fallbacks"),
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
    whole = project.baseline["workflow.shop"]
    assert (whole["version"], whole["uses"]) == (2, {"pay": ["orient"], "end": ["orient", "tip"]})


@pytest.mark.parametrize(("uses", "source"), [("'@e1'", "tip"), ("'@e2'", "orient"), ("[]", "tip")])
def test_dropping_a_use_is_a_loss(project, uses, source):
    steps = "flow.step('tip', '@e2'); flow.step('end', 'ok', uses={})"
    session(project, more=steps.format("['@e1', '@e2']"))
    project.adopt()
    session(project, more=steps.format(uses))
    project.update().fails(f"the step end no longer uses a ref from {source}")
    project.waive("workflow.shop", "--losses").passes()
    project.check().passes()


@pytest.mark.parametrize(
    ("setting", "option", "sampled"),
    [("", "sample=True", ["orient"]), ("samples = ['workflow.*']", "sample=False", ["pay"]), ("", "", [])],
)
def test_a_step_has_a_sample_only_when_asked(project, setting, option, sampled):
    project.settings(setting)
    session(project, orient_options=option)
    project.update().passes()
    names = [path.name for path in project.root.glob("baselines/samples/*")]
    assert names == [f"workflow.shop.{step}.sample.txt" for step in sampled]


@pytest.mark.parametrize(
    ("login", "options", "use"),
    [
        ("pass %s", "refs=r'pass (.+)', scrub=r'pass (.+)'", "'ok'"),
        ("pass %s", "refs=r'pass (.+)', scrub=r'pass (.+)'", "f'Refused {word}.', keep={'done': 'ok'}"),
        ("pass %s", "scrub=r'pass (.{5})'", "'ok'"),
        ("api_key: %s", "refs=r': (.+)'", "'ok'"),
        ("api_key: %s", "refs=r': (.+)'", "f'Welcome, {word}.'"),
        ("api_key: %s", "refs=r': (.+)'", "{word: {'open': 2}, 'for': word}"),
        ("pass %s", "refs=r'pass (.+)', scrub=r'pass (.+)'", "f'For {word}'); flow.step('end', 'ok'"),
    ],
)
def test_a_scrubbed_or_secret_ref_is_in_no_file(project, login, options, use):
    word = "q7Zk2mVx90Lp"
    steps = f"flow.step('in', {login!r} % word, {options}); flow.step('use', {use}, uses=word)"
    session(project, more=f"import os; word = os.environ['WORD']; {steps}")
    project.settings("samples = ['workflow.*']")
    words = [f"--output-economy-report=r.{kind}" for kind in ("html", "md", "json")]
    outcome = project.update(*words, "--output-economy-results=run.json", env={"WORD": word})
    assert "<hidden>" in outcome.text or "Refused ***." in outcome.text
    assert word not in outcome.text
    assert [path for path in project.root.rglob("*") if path.is_file() and word.encode() in path.read_bytes()] == []
