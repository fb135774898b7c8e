from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_output_economy import MeasureError, measure
from pytest_output_economy.metrics.caps import exceeded_caps
from pytest_output_economy.settings import Settings

PAGE = measure("one\ntwo\n")


def exceeded(own=(), caps=(), measurement=PAGE, name="issues.page"):
    return exceeded_caps(name, measurement, dict(own), Settings(Path(), "pyproject.toml", {"caps": dict(caps)}))


@pytest.mark.parametrize(("metric", "figure"), [("bytes", 8), ("lines", 2)])
def test_a_cap_allows_its_own_figure_and_no_more(metric, figure):
    assert exceeded({metric: figure}) == []
    assert exceeded({metric: figure - 1}) == [
        f"{figure} {metric} is over the cap of {figure - 1} (max_{metric}). No waiver lifts a cap."
    ]


def test_every_cap_that_matches_applies_whatever_the_test_allows():
    caps = {"issues.*": {"bytes": 7}, "*": {"lines": 0}, "other": {"bytes": 0}}
    first, second = exceeded({"bytes": 100}, caps)
    assert "cap of 7 (caps.'issues.*' in pyproject.toml)" in first
    assert "cap of 0 (caps.'*' in pyproject.toml)" in second


def test_media_has_a_cap_of_its_own():
    assert "9 media bytes is over" in exceeded(caps={"*": {"media": 8}}, measurement=replace(PAGE, media=9))[0]


@pytest.mark.parametrize("arguments", [{"own": {"tokens": 10_000}}, {"caps": {"*": {"tokens": 10_000}}}])
def test_a_token_cap_without_a_tokenizer_is_an_error(arguments):
    with pytest.raises(MeasureError, match="no tokenizer is set"):
        exceeded(**arguments)


@pytest.mark.parametrize("limit", ["10", -1, True, float("nan")])
def test_a_cap_that_is_no_count_is_an_error(limit):
    with pytest.raises(MeasureError, match="max_bytes is a number"):
        exceeded({"bytes": limit})
