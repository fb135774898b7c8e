import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy import CheckFailed, MeasureError
from pytest_output_economy.plugin.fixture import OutputEconomy
from pytest_output_economy.recorder import Recorder
from pytest_output_economy.settings import Settings

ERROR = {"code": "TIMEOUT", "session": "s1", "refsGeneration": 0, "retriable": True, "hint": "Wait longer."}
ROOT = Path("/srv/shop").absolute()


@pytest.fixture(scope="module")
def workflow():
    """Opens a workflow whose records go nowhere."""

    def open_workflow(table=None, **options):
        settings = Settings(ROOT, "pyproject.toml", table or {})
        return OutputEconomy(cache(lambda: Recorder(settings)), ExitStack(), ROOT).workflow("w", **options)

    return open_workflow


def play(flow, *steps):
    """Each step is a value, or a value and its options. They are named a, b, c and so on."""
    with flow:
        for name, step in zip("abcdefgh", steps, strict=False):
            value, options = step if isinstance(step, tuple) else (step, {})
            flow.step(name, value, **options)
    return flow


def using(*refs, shows="ok", **options):
    return shows, {"uses": refs, **options}


def retried(error, **options):
    return (error, {"error": True, **options}), ("ok", {"retry_of": "a"})


def as_lines(fields):
    return "".join(f"{name}: {value}\n" for name, value in fields.items())


def test_the_figures_add_up(workflow):
    flow = play(workflow(), "@e1 Pay", using("@e1", shows="paid"), "é")
    assert (flow.commands, flow.fallbacks, flow.retries, flow.session_preserved) == (3, 0, 0, True)
    assert (flow.bytes, flow.replayed_bytes) == (7 + 4 + 2, 7 * 3 + 4 * 2 + 2)


@pytest.mark.parametrize(
    ("shown", "used"),
    [("@e3", "e3"), ("@e3~s14", "@e3"), ("[ref=e3]", "@e3~s2"), ({"id": 7}, 7), ({"id": 7}, "7"), ({"id": 0}, 0)],
)
def test_a_ref_is_reached_in_any_of_its_forms(workflow, shown, used):
    flow = play(workflow(), shown, ("ok", {"uses": used}))
    assert flow.steps["b"].uses[0].source == "a"


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param(["@e12", using("@e1")], id="part of another ref"),
        pytest.param(["nothing", using("@e1", shows="@e1")], id="only in its own output"),
        pytest.param(["nothing", using("@e1"), "@e1"], id="only in a later output"),
        pytest.param([{"note": "e1"}, using("@e1")], id="in the text but not as a ref"),
    ],
)
def test_a_ref_that_was_not_surfaced_fails_and_is_named(workflow, steps):
    with pytest.raises(CheckFailed, match="the step 'b' uses @e1: no earlier step surfaced it"):
        play(workflow(), *steps)


def test_an_echo_surfaces_nothing(workflow):
    steps = [using("@e1", shows="Pressed @e1"), using("@e1")]
    assert play(workflow(max_fallbacks=2), *steps).fallbacks == 2
    with pytest.raises(CheckFailed, match="fallbacks = 2, over max_fallbacks = 1"):
        play(workflow(max_fallbacks=1), *steps)


def test_one_observation_serves_all_the_refs_of_a_step(workflow):
    assert play(workflow(max_fallbacks=1), using("@e1", "@e2")).fallbacks == 1


def test_a_retired_ref_is_gone_until_it_is_surfaced_again(workflow):
    steps = ["@e1 @e2", ("- @e1~s2", {"retires": r"^- (\S+)"})]
    with pytest.raises(CheckFailed, match="the step 'c' uses @e1: retired by 'b'"):
        play(workflow(), *steps, using("@e1"))
    flow = play(workflow(), *steps, "@e1", using("@e1", "@e2"))
    assert [use.source for use in flow.steps["d"].uses] == ["c", "a"]
    assert flow.steps["b"].surfaced == ()


@given(st.lists(st.tuples(*[st.sets(st.integers(1, 4))] * 3), min_size=1, max_size=8))
def test_fallbacks_agree_with_a_search_back_through_the_steps(workflow, script):
    def known(ref, earlier):
        for shown, retired, used in reversed(earlier):
            if ref in retired or ref in shown - used:
                return ref not in retired
        return False

    steps = [
        using(*used, shows={"new": sorted(shown), "gone": sorted(retired)}, retires="$.gone")
        for shown, retired, used in script
    ]
    expected = sum(not all(known(ref, script[:index]) for ref in step[2]) for index, step in enumerate(script))
    assert play(workflow(refs="$.new", max_fallbacks=8), *steps).fallbacks == expected


def test_a_step_may_replace_the_workflows_refs(workflow):
    flow = play(workflow(refs=r"ISS-\d+"), "ISS-1 PR-2", ("ISS-3 PR-4", {"refs": r"PR-\d+"}))
    assert [step.surfaced for step in flow.steps.values()] == [("ISS-1",), ("PR-4",)]


def test_a_step_offers_the_real_refs_not_the_scrubbed_or_hidden_ones(workflow):
    path = f"{ROOT.as_posix()}/cart.py"
    with workflow(refs=[r"\S+\.py", r"job-\d+"]) as flow:
        listing = flow.step("list", f"{path} job-81", scrub=r"job-\d+")
        flow.step("open", "ok", uses=[listing.ref(r"\S+\.py"), "job-81"])
    assert listing.surfaced == (path, "job-81")
    assert listing.text == "<root>/cart.py <000001>"


def test_a_ref_that_the_output_lacks_cannot_be_picked(workflow):
    with pytest.raises(CheckFailed, match="nothing in the output of the step 'a' matches @e9"):
        play(workflow(), "@e1").steps["a"].ref("@e9")


def test_a_ref_must_be_reachable_in_every_projection(workflow):
    first = ("@e1 @e2", {"projections": {"mcp": {"ref": "e1"}}})
    assert play(workflow(), first, using("@e1")).bytes == 7 + 2
    with pytest.raises(CheckFailed, match="uses @e2: no earlier step surfaced it in the projection 'mcp'"):
        play(workflow(), first, using("@e2"))
    with pytest.raises(CheckFailed, match=r"uses @e2: no earlier step surfaced it$"):
        play(workflow(), ("@e1", {"projections": {"mcp": {"ref": "e2"}}}), using("@e2"))


def test_a_step_without_a_projection_is_seen_alike_in_all(workflow):
    flow = play(workflow(), "@e1", ("ok", {"projections": {"mcp": {"ok": True}}}), "@e2", using("@e1", "@e2"))
    assert flow.fallbacks == 0


def test_a_projection_has_the_steps_options_unless_it_has_its_own(workflow):
    keep = {"total": r"total: \d"}
    with pytest.raises(CheckFailed, match=r"workflow\.w\.a\.mcp: the keep 'total' is gone"):
        play(workflow(), ("total: 3", {"keep": keep, "projections": {"mcp": {"total": 3}}}))
    flow = workflow()
    own = flow.projection({"total": 3}, keep={"total": "$.total"})
    assert play(flow, ("total: 3", {"keep": keep, "projections": {"mcp": own}})).commands == 1


@pytest.mark.parametrize(
    "error",
    [
        ERROR,
        {"error": {"details": ERROR}},
        {**{name: ERROR[name] for name in ERROR if name != "refsGeneration"}, "refs_generation": 3},
        as_lines(ERROR),
        as_lines({f"  \x1b[1m{name.capitalize()}\x1b[0m": value for name, value in ERROR.items()} | {"hint": "Wait."}),
        {"content": [{"type": "text", "text": as_lines(ERROR)}], "isError": True},
        subprocess.CompletedProcess([], 1, "", as_lines(ERROR).replace("\n", "\r\n")),
    ],
)
def test_the_recovery_fields_are_keys_or_lines(workflow, error):
    flow = play(workflow(), *retried(error))
    assert flow.retries == 1
    assert flow.session_preserved


@pytest.mark.parametrize("render", [dict, as_lines])
@pytest.mark.parametrize("field", ERROR)
@pytest.mark.parametrize("emptied", [False, True])
def test_a_lost_recovery_field_fails_and_is_named(workflow, render, field, emptied):
    error = ERROR | {field: ""} if emptied else {name: ERROR[name] for name in ERROR if name != field}
    flow = workflow()
    with pytest.raises(CheckFailed, match=f"the error 'a' is retried, but lacks the recovery field '{field}'"):
        play(flow, *retried(render(error)))
    assert not flow.session_preserved


@pytest.mark.parametrize("render", [dict, as_lines])
def test_retriable_must_be_true_if_it_is_listed(workflow, render):
    steps = retried(render(ERROR | {"retriable": False}))
    with pytest.raises(CheckFailed, match="has a 'retriable' that is not true"):
        play(workflow(), *steps)
    assert play(workflow(recovery=["code", "hint"]), *steps).session_preserved


@pytest.mark.parametrize("error", [{"error": {"retry_after": 3}}, "retryAfter: 3"])
def test_an_error_keeps_the_recovery_fields_that_the_workflow_names(workflow, error):
    assert play(workflow(recovery="retryAfter"), *retried(error)).steps["a"].keeps == ("retryAfter",)


def test_every_projection_of_an_error_needs_the_recovery_fields(workflow):
    with pytest.raises(CheckFailed, match="lacks the recovery field 'session' in the projection 'mcp'"):
        play(workflow(), *retried(ERROR, projections={"mcp": {"code": "TIMEOUT"}}))


def test_an_error_that_is_not_retried_needs_no_recovery(workflow):
    assert play(workflow(), ({"code": "FATAL"}, {"error": True})).session_preserved


def test_a_cap_on_the_whole_holds_the_total(workflow):
    with pytest.raises(CheckFailed, match=r"workflow\.w: 8 bytes is over the cap of 7"):
        play(workflow({"caps": {"workflow.w": {"bytes": 7}}}), "four", "more")


def test_a_failure_in_the_block_is_told_of_the_fallback_before_it(workflow):
    with pytest.raises(CheckFailed, match="a crash is never a saving") as failure:
        play(workflow(), using("@e1"), subprocess.CompletedProcess([], 1, "stale", ""))
    assert "the step 'a' uses @e1" in failure.value.__notes__[0]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([], "it has no steps"),
        ([("ok", {"retry_of": "z"})], "retries 'z', which is not an earlier step"),
        (["timed out", ("ok", {"retry_of": "a"})], "retries 'a', which is not an error"),
        ([using(None)], "uses takes the refs that a call passed"),
        ([("ok", {"retires": "("})], r"workflow\.w\.a: '\(' is not a valid regular expression"),
        ([("ok", {"retires": 3})], "retires takes non-empty strings"),
        ([("ok", {"projections": {"": "ok"}})], "The name of a projection is a non-empty"),
        ([("ok", {"projections": ["ok"]})], "projections maps a name to a value"),
    ],
)
def test_misuse_is_explained(workflow, steps, message):
    with pytest.raises(MeasureError, match=message):
        play(workflow(), *steps)


def test_a_step_outside_the_block_is_refused_since_nothing_would_judge_it(workflow):
    with pytest.raises(MeasureError, match="A step belongs in the block"):
        workflow().step("a", "ok", uses="@e1")


def test_two_steps_cannot_share_a_name(workflow):
    with workflow() as flow:
        flow.step("a", "ok")
        with pytest.raises(MeasureError, match="already a step 'a'"):
            flow.step("a", "ok")


def test_a_step_has_the_figures_that_its_measurement_works_out_on_demand(workflow):
    step = play(workflow(), "button [ref=e1]\nhint: click it").steps["a"]
    assert (step.refs, step.hints, step.missing, step.shown_text) == (1, 1, (), step.measurement.shown_text)
    with pytest.raises(AttributeError, match="a step has no attribute 'size'"):
        _ = step.size
