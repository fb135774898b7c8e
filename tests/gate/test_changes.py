import pytest

from pytest_output_economy.gate.changes import Change, compare
from pytest_output_economy.gate.waiver_files import Waiver
from pytest_output_economy.gate.waiver_rules import Leeway, apply_waivers, judge_changes


def allows(change, waivers, merged=False):
    return bool(apply_waivers(change, waivers, merged).waivers)


@pytest.mark.parametrize("direction", [1, -1], ids=["rise", "fall"])
@pytest.mark.parametrize(
    ("spans", "on_a_branch", "once_merged"),
    [
        ([(100, 150)], True, True),
        ([(90, 150)], True, True),
        ([(100, 120), (120, 150)], True, True),
        ([(110, 150), (100, 120)], True, True),
        ([(100, 150), (100, 999)], True, True),
        ([(100, 151)], False, True),
        ([(100, 149)], False, False),
        ([(101, 150)], False, False),
        ([(100, 120), (121, 150)], False, False),
        ([(150, 100)], False, False),
        ([], False, False),
    ],
)
def test_waivers_must_cover_a_move_exactly(direction, spans, on_a_branch, once_merged):
    def at(figure):
        return 1000 + direction * figure

    change = Change("grew" if direction > 0 else "fell", "refs", at(100), at(150))
    waivers = [Waiver("s", "r", {"refs": (at(start), at(end))}) for start, end in spans]
    assert allows(change, waivers) is on_a_branch
    assert allows(change, waivers, merged=True) is once_merged


def test_a_waiver_for_one_metric_allows_no_other():
    assert not allows(Change("grew", "lines", 1, 2), [Waiver("s", "r", {"bytes": (1, 2)})])


@pytest.mark.parametrize(("drops", "allowed"), [(["ab"], True), (["a", "b"], True), (["a"], False), (["abc"], False)])
def test_drops_must_be_exactly_the_keeps_that_go(drops, allowed):
    waivers = [Waiver("s", "r", drops=tuple(names)) for names in drops]
    changes = judge_changes({"bytes": 1, "keeps": ["a", "b"]}, {"bytes": 1}, waivers, Leeway())
    assert all(change.waivers for change in changes) is allowed


def test_a_fact_lost_from_one_channel_is_lost():
    base = {"bytes": 9, "keeps": ["structured:cursor", "text:cursor"]}
    (change,) = compare(base, base | {"keeps": ["text:cursor"]})
    assert (change.kind, change.names) == ("dropped", ("structured:cursor",))


def test_an_image_that_vanishes_is_an_output_that_fell_to_nothing():
    assert list(compare({"bytes": 0, "media": 9}, {"bytes": 0, "media": 0})) == [Change("fell", "media", 9, 0)]


def test_a_workflows_bytes_are_no_ceiling_but_its_commands_are():
    base = {"bytes": 9, "commands": 2, "definition": {"workflow": True}}
    assert list(compare(base, base | {"bytes": 99, "commands": 3})) == [Change("grew", "commands", 2, 3)]
