import sys

import pytest

READER = """
from pytest_output_economy.sessions import Call, Session
from pytest_output_economy.sessions.hooks import hookimpl


@hookimpl
def output_economy_read_sessions(path):
    if path.suffix == ".runs":
        return [Session(word, [Call(unsplit={figure}, closed=1)], "clean") for word in path.read_text().split()]
"""


@pytest.fixture
def install(run, monkeypatch):
    def install(source):
        run.project.write("site/runs_reader.py", source)
        run.project.write("site/runs_reader-1.dist-info/METADATA", "Name: runs-reader\nVersion: 1\n")
        run.project.write("site/runs_reader-1.dist-info/entry_points.txt", "[output_economy]\nruns = runs_reader\n")
        run.project.write("logs/march.runs", "100 200 300 400 500")
        monkeypatch.syspath_prepend(run.project.root / "site")

    yield install
    sys.modules.pop("runs_reader", None)


def test_an_installed_reader_serves_the_command_beside_the_built_in_ones(install, money):
    install(READER.format(figure="int(word)"))
    report = money(a=[{"id": "a", "tokens": 7, "closed": 0, "ended": "clean"}])
    assert (report["totals"]["total"], report["scope"]["files"]) == (1_507, {"added": 1, "summary": 1})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (READER.format(figure="1 / 0"), "march.runs: an added reader failed: ZeroDivisionError"),
        (READER.format(figure="word"), "Expected `int`, got `str`"),
        (READER.replace("read_sessions", "read_session"), "unknown hook"),
        ("import a_missing_module", "cannot be loaded"),
    ],
)
def test_a_broken_reader_is_an_error_and_no_empty_history(install, run, source, message):
    install(source)
    run("money").exits(2, message)


def test_a_reader_in_a_conftest_serves_the_fixture(project):
    project.write("conftest.py", READER.format(figure="int(word)"))
    project.write("march.runs", "100 200 300 400 500")
    project.write("test_it.py", "def test(output_economy): assert output_economy.budget('march.runs').wrap_up == 501")
    project.pytest().passes("1 passed")
