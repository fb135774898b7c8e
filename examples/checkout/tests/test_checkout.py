import json
from pathlib import Path

from uiformat import HELP, as_mcp, as_text, digest

from pytest_output_economy import measure

RECORDED = Path(__file__).parent.parent / "recorded"
REMOVED = [r"^- (@e\d+)", "$.removed"]


def recorded(name):
    return json.loads((RECORDED / f"{name}.json").read_bytes())


def test_session(output_economy, formatter):
    help_text = output_economy.check("help", HELP, keep={"timeout": "--timeout"})

    with output_economy.workflow("checkout", help=help_text) as flow:

        def step(name, **options):
            response = recorded(name)
            view = formatter.view(response)
            uses = response["request"].get("ref", ())
            projections = {"mcp": as_mcp(view)}
            return flow.step(name, as_text(view), uses=uses, retires=REMOVED, projections=projections, **options)

        orient = step("orient")
        recheck = step("recheck")
        step("checkout", task="Go to the checkout.", expect="press")
        step("confirm", task="Confirm the address.", expect="press")
        step("total", task="Read the order total.", expect="read")
        step("timeout", task="Place the order.", expect="press", error=True)
        step("retry", task="Place the order.", expect=["press", "--timeout"], retry_of="timeout")

    assert (flow.commands, flow.retries, flow.fallbacks) == (7, 1, 0)
    assert flow.session_preserved
    assert recheck.bytes < orient.bytes


def test_a_digest_is_smaller_than_the_default_view(output_economy, formatter):
    for name in ("orient", "checkout", "confirm"):
        view = formatter.view(recorded(name))
        for projection, render, more in (("text", as_text, r"\(\d+ more\)"), ("mcp", as_mcp, "$.more")):
            short = output_economy.check(f"digest.{name}.{projection}", render(digest(view)), keep={"more": more})
            assert short.bytes < measure(render(view)).bytes
