"""The quick check of settings may pass only what jsonschema passes."""

import copy

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_output_economy.settings.documents import _validator
from pytest_output_economy.settings.quick_check import surely_fits

USUAL = {
    "baseline": "gate/baseline.json",
    "base": ["main", "release/*"],
    "fetch": False,
    "optional": "slow.*",
    "tokenizer": "o200k_base",
    "caps": {"page.*": {"bytes": 100, "lines": 0}},
    "hosts": ["claude-code"],
}
PLACES = [(key,) for key in (*USUAL, "sessions", "levers", "signals", "models", "host-limits", "typo")]
PLACES += [("base", 0), ("caps", "page.*"), ("caps", "page.*", "bytes"), ("caps", "page.*", "typo"), ("hosts", 0)]
WORDS = st.sampled_from(["", "a", "/a", "a/..", "bytes", "result", "command"])
VALUES = st.recursive(
    WORDS | st.booleans() | st.integers(-1, 2) | st.floats() | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=400)
@given(st.sampled_from(PLACES), VALUES)
def test_what_it_passes_is_valid(place, value):
    document = holder = copy.deepcopy(USUAL)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    assert not surely_fits(document, "settings.json") or _validator("settings").is_valid(document)


def test_a_gated_run_with_usual_settings_does_not_load_jsonschema(project):
    assert surely_fits(USUAL, "settings.json")
    project.settings('base = ["main"]\ncaps.page.bytes = 100')
    test = "import sys\ndef test_it(output_economy):\n    output_economy.check('page', 'x')\n"
    project.write("test_it.py", test + "    assert 'jsonschema' not in sys.modules\n")
    project.update(subprocess=True).passes()
