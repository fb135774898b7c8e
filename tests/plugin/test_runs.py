"""The plugin in each way that a run can go: parallel, rerun, crashed, cut short."""

import pytest

from tests.project import BASELINE

MANY = """
import pytest

@pytest.fixture(scope="session")
def shared(output_economy):
    return output_economy.check("shared", {"id": 1})

@pytest.mark.parametrize("number", range(12))
def test_output(output_economy, shared, tmp_path, number):
    output_economy.check(f"out.{number}", f"{tmp_path / 'file.txt'} " + "x" * (number + EXTRA))
"""


PARALLEL = ("-n", "2")


def test_serial_and_parallel_runs_give_the_same_baseline_and_verdict(project):
    project.write("test_it.py", MANY.replace("EXTRA", "0"))
    project.update(*PARALLEL).passes()
    written = project.read(BASELINE)
    (project.root / BASELINE).unlink()
    project.adopt()
    assert project.read(BASELINE) == written
    project.write("test_it.py", MANY.replace("EXTRA", "1"))
    for options in ((), PARALLEL):
        project.check(*options).fails("out.0 grew: 15 -> 16 bytes", "2 more surfaces failed", "failed, 12 surfaces")


def test_a_crashed_worker_blocks_the_update(project):
    project.write("test_it.py", MANY.replace("EXTRA", "0") + "\ndef test_crash():\n    __import__('os')._exit(1)\n")
    project.update(*PARALLEL).fails("test_crash failed", "1 test did not finish")
    assert not (project.root / BASELINE).exists()


def test_a_collection_error_blocks_a_parallel_update(project):
    project.surface("a", "text")
    project.write("test_broken.py", "import nonesuch")
    assert project.update(*PARALLEL).code != 0
    assert not (project.root / BASELINE).exists()


def test_a_reruns_later_attempt_wins_and_the_first_ones_fixture_records_stay(project):
    pytest.importorskip("pytest_rerunfailures")
    project.write(
        "test_it.py",
        """
        import pytest
        attempts = []

        @pytest.fixture(scope="session")
        def shared(output_economy):
            output_economy.check("shared", "once")

        def test_flaky(output_economy, shared):
            attempts.append(1)
            output_economy.check("flaky", "x" * len(attempts))
            assert len(attempts) == 2

        def test_last(): pass
        """,
    )
    project.update("-prerunfailures", "--reruns=1", subprocess=True).passes("1 rerun")
    assert {name: entry["bytes"] for name, entry in project.baseline.items()} == {"flaky": 2, "shared": 4}


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="subtests came with pytest 9")
def test_subtests_record_and_a_failed_one_blocks_the_update(project):
    source = """
        import pytest
        def test_it(output_economy, subtests):
            for name in "ab":
                with subtests.test(name):
                    output_economy.check(name, "text")
            with subtests.test("last"):
                {}
        """
    project.write("test_it.py", source.format("assert False"))
    project.update().fails("An update needs passing tests")
    project.write("test_it.py", source.format("pytest.skip()"))
    project.update().passes()
    assert list(project.baseline) == ["a", "b"]


def test_a_fixtures_record_outlives_the_skip_of_the_test_that_set_it_up(project):
    project.write(
        "test_it.py",
        """
        import pytest

        @pytest.fixture(scope="module")
        def shared(output_economy):
            output_economy.check("setup", "text")
            yield
            output_economy.check("teardown", "text")

        def test_skipped(shared):
            pytest.skip()
        """,
    )
    project.update().passes()
    assert list(project.baseline) == ["setup", "teardown"]


@pytest.mark.parametrize(
    ("body", "options"),
    [("raise KeyboardInterrupt", ()), ("pytest.exit('stop', returncode=0)", ()), ("assert False", ("-x",))],
)
def test_an_interrupted_update_writes_nothing_and_exits_non_zero(project, body, options):
    source = f"import pytest\ndef test_a(output_economy): output_economy.check('a', 'x')\ndef test_b(): {body}\n"
    project.write("test_it.py", source + "def test_c(): pass\n")
    outcome = project.update(*options)
    assert outcome.code != 0
    assert "nothing was judged or written" in outcome.text
    assert not (project.root / BASELINE).exists()


@pytest.mark.parametrize("option", ["--collect-only", "--setup-only", "--setup-plan"])
def test_a_run_that_runs_no_test_updates_nothing(project, option):
    project.surface("a", "text")
    result = project.pytester.runpytest("-poutput_economy", "--output-economy-update", option)
    assert result.ret == 1
    assert "no test was run" in result.stdout.str()
    assert not (project.root / BASELINE).exists()


def test_one_name_recorded_twice_is_one_surface_or_a_failure_that_names_both_tests(project):
    source = "def test_a(output_economy): output_economy.check('n', 'x')\ndef test_b(output_economy): {}\n"
    project.write("test_it.py", source.format("output_economy.check('n', 'x')"))
    project.update().passes("(1 surface)")
    project.write("test_it.py", source.format("output_economy.check('n', 'xx')"))
    project.update().fails("n was recorded twice", "test_it.py::test_a and test_it.py::test_b", "bytes: 1 -> 2")
    project.write("test_it.py", source.format("[output_economy.check('m', text) for text in ('x', 'xx')]"))
    project.pytest().fails("m was recorded twice by this test")


@pytest.mark.parametrize("value", ["0", "", "false"])
def test_the_update_variable_can_be_off(project, value):
    project.surface("a", "text")
    assert "output-economy:" not in project.pytest(env={"UPDATE_OUTPUT_ECONOMY_BASELINE": value}).passes().text
    assert not (project.root / BASELINE).exists()


def test_paths_that_cover_testpaths_are_a_whole_run_and_a_subfolder_is_not(project):
    project.write("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n')
    for name in "ab":
        project.write(
            f"tests/{name}/test_{name}.py", f"def test_it(output_economy): output_economy.check('{name}', 'x')"
        )
    project.adopt()
    project.at(project.root / "tests" / "a").check().passes("narrowed by the working directory): b")
    (project.root / "tests" / "b" / "test_b.py").unlink()
    project.check("tests").fails("went unmeasured: b")


def test_the_verdict_fails_the_run_with_no_terminal(project):
    project.surface("a", "text")
    assert project.pytester.runpytest("-poutput_economy", "-pno:terminal", "--output-economy").ret == 1


def test_a_failed_check_points_at_the_tests_line(project):
    project.write("test_it.py", "def test_it(output_economy):\n    output_economy.check('a', 'text', max_bytes=3)\n")
    outcome = project.pytest().fails("a: 4 bytes is over the cap of 3 (max_bytes)", "test_it.py:2")
    assert "checking.py" not in outcome.text


def test_a_run_that_uses_nothing_of_ours_loads_nothing_of_ours(project):
    project.write(
        "test_it.py",
        """
        import sys

        def test_it():
            ours = {name for name in sys.modules if name.startswith("pytest_output_economy")}
            assert ours == {"pytest_output_economy" + name for name in ("", ".plugin", ".plugin.hookspecs")}
            assert not {"msgspec", "jsonschema", "deepdiff", "click", "jinja2", "rich"} & sys.modules.keys()
        """,
    )
    project.pytest(subprocess=True).passes("1 passed")


@pytest.mark.parametrize("value", ["no", "Off", "0", "false", ""])
def test_an_update_variable_that_is_off_writes_nothing(project, value):
    project.surface("page", "text")
    project.pytest(env={"UPDATE_OUTPUT_ECONOMY_BASELINE": value}).passes()
    assert not (project.root / "baselines").exists()


def test_an_update_variable_that_is_neither_on_nor_off_is_an_error(project):
    project.surface("page", "text")
    project.pytest(env={"UPDATE_OUTPUT_ECONOMY_BASELINE": "maybe"}).exits(4, "'maybe'. Set it to 1 to update")
    assert not (project.root / "baselines").exists()


def test_the_gate_works_without_pytests_temporary_folders(project):
    project.write("a.economy.toml", '[[surface]]\nname = "where"\nscratch = true\nfile = "{here}/page.txt"\n')
    project.write("page.txt", "text")
    project.update("-p", "no:tmpdir").passes()
    assert project.baseline["where"]["bytes"] == 4
