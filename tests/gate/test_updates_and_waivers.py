"""An update or a waiver changes what it was asked to, loses nothing else, and copes with many surfaces."""

import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from pytest_output_economy.gate.project import decide, load_inputs
from pytest_output_economy.gate.run import read_run
from pytest_output_economy.gate.verdict import Mode
from pytest_output_economy.settings import load
from tests.project import BASELINE


def sizes(project):
    return {name: entry["bytes"] for name, entry in project.baseline.items()}


def test_two_updates_at_once_both_keep_their_figures(project):
    halves = ("left", "right")
    for name in halves:
        project.surface(name, "x" * 50)
    project.adopt()
    for name in halves:
        project.surface(name, "x" * 40)
        project.pytest("-k", name, f"--output-economy-results={name}.json").passes()
    both_have_read_the_baseline = Barrier(2, timeout=60)

    def update(name):
        inputs = load_inputs(load(project.root), {}, Mode.UPDATE)
        both_have_read_the_baseline.wait()
        return decide(inputs, read_run(project.root / f"{name}.json"), Mode.UPDATE).written

    with ThreadPoolExecutor() as pool:
        assert all(pool.map(update, halves))
    assert sizes(project) == {"left": 40, "right": 40}


def test_an_update_after_a_conflict_keeps_the_optional_entries_that_it_cannot_measure(project):
    project.settings('optional = ["gpu*"]')
    for name in ("page", "gpu1"):
        project.surface(name, "x" * 100)
    project.adopt()
    for name, size in (("page", 90), ("gpu1", 40), ("gpu2", 30)):
        project.surface(name, "x" * size)
    project.update().passes()
    project.commit()
    project.switch("main")
    project.surface("page", "x" * 80)
    project.update().passes()
    project.commit()
    project.switch("change")
    project.git("merge", "main", check=False)
    assert "<<<<<<<" in project.read(BASELINE)

    project.surface("page", "x" * 70)
    project.forget("gpu1")
    project.forget("gpu2")
    project.update().passes()
    assert sizes(project) == {"page": 70, "gpu1": 40, "gpu2": 30}


def test_a_surfaces_own_name_is_never_a_glob(project):
    for name in ("a[1]", "a1"):
        project.surface(name, "one")
    project.adopt()
    for name in ("a[1]", "a1"):
        project.surface(name, "one more")
    project.check().fails()
    waivers = project.waive("a[1]", "--json").fails().json["waivers"]
    assert [waiver["surface"] for waiver in waivers] == ["a[1]"]
    project.update().fails("a1 grew")


def lines_run(action, *arguments):
    """Count the lines of Python that a call runs, which unlike its time is the same on every machine."""
    lines = 0

    def trace(frame, event, argument):
        nonlocal lines
        lines += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        action(*arguments)
    finally:
        sys.settrace(earlier)
    return lines


def test_the_work_of_waiving_losses_grows_in_step_with_the_surfaces(project):
    source = "def test_it(output_economy):\n    for n in range({}): output_economy.check(f's{{n}}', {})"
    work = []
    for count in (50, 100, 150):
        project.write("test_it.py", source.format(count, {"id": 1, "name": "a"}))
        project.update().passes()
        project.commit()
        project.write("test_it.py", source.format(count, {"name": "a"}))
        project.check().fails()
        work.append(lines_run(lambda: project.waive("--all", "--losses").passes()))
        project.git("restore", ".")
        project.git("clean", "--force", "waivers")
    assert work[2] - work[1] < 1.1 * (work[1] - work[0])
