"""A run from a monorepo's root, whose packages each have a baseline."""

import json
import re
import shutil

import pytest

from tests.project import BASELINE

CI = {"CI": "true"}
BOTH_WAYS = pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["serial", "parallel"])


def package(project, name):
    return project.at(project.root / "packages" / name)


def record(project, size):
    """Every project calls its surface `page`, so that mixing them up shows."""
    source = f"def test_it(output_economy): output_economy.check('page', 'x' * {size})"
    project.write(f"tests/test_{project.root.name}.py", source)


@pytest.fixture
def monorepo(project):
    for name, size in (("a", 10), ("b", 20)):
        package(project, name).write("output-economy.toml", "")
        record(package(project, name), size)
    project.adopt()
    return project


@BOTH_WAYS
def test_each_package_is_held_to_its_own_baseline_and_the_remedy_works(monorepo, options):
    monorepo.check(*options, env=CI).passes("package: packages/a", "package: packages/b")
    record(package(monorepo, "a"), 11)
    outcome = monorepo.update(*options).fails("In packages/a:", "page grew: 10 -> 11")
    folder = re.search(r"cd (\S+) && output-economy waive page", outcome.text)[1]
    monorepo.at(monorepo.root / folder).waive("page").passes("10 -> 11")
    monorepo.update(*options).passes()
    monorepo.check(*options).passes("waived: page")
    assert [package(monorepo, name).baseline["page"]["bytes"] for name in "ab"] == [11, 20]
    assert not (monorepo.root / BASELINE).exists()


@BOTH_WAYS
def test_a_package_whose_tests_are_all_gone_is_still_judged(monorepo, options):
    shutil.rmtree(package(monorepo, "b").root / "tests")
    monorepo.check(*options).fails("In packages/b:", "went unmeasured: page")


def test_a_package_has_its_own_settings_and_the_root_its_own_surfaces(monorepo):
    record(monorepo, 30)
    package(monorepo, "a").write("output-economy.toml", "caps.page.bytes = 10")
    monorepo.update().passes()
    assert monorepo.baseline["page"]["bytes"] == 30
    package(monorepo, "a").write("output-economy.toml", "caps.page.bytes = 9")
    monorepo.check().fails("10 bytes is over the cap of 9")
    package(monorepo, "a").write("output-economy.toml", "cap = 9")
    monorepo.check().fails("In packages/a: output-economy.toml: unknown key 'cap'")


def test_a_run_of_one_package_is_whole_though_pytest_is_rooted_above_it(monorepo):
    record(monorepo, 30)
    monorepo.update().passes()
    package(monorepo, "a").check(env=CI).passes("passed, 1 surface checked")
    record(package(monorepo, "a"), 11)
    monorepo.check("packages/a").fails("grew: 10 -> 11", "cd packages/a && output-economy waive page")


def test_a_package_outside_testpaths_is_left_alone(monorepo):
    monorepo.write("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["packages/a", "tests"]')
    record(monorepo, 30)
    assert "packages/b" not in monorepo.update(env=CI).passes("package: packages/a").text


def test_a_package_that_moves_keeps_its_base(monorepo):
    monorepo.git("mv", "packages/a", "packages/c")
    monorepo.check().passes()
    monorepo.write("packages/c/tests/test_a.py", monorepo.read("packages/c/tests/test_a.py").replace("10", "11"))
    monorepo.update().fails("In packages/c:", "grew: 10 -> 11")


def test_a_surface_that_the_root_takes_over_from_a_package_keeps_its_base(monorepo):
    monorepo.surface("own", "text")
    monorepo.update().passes()
    monorepo.merge_into()
    monorepo.branch("take-over")
    monorepo.git("rm", "-r", "packages/a/baselines", "packages/a/output-economy.toml")
    record(package(monorepo, "a"), 11)
    monorepo.update()
    monorepo.check().fails("page grew: 10 -> 11")
    monorepo.accept()
    monorepo.check().passes()


def test_each_package_gets_its_own_report(monorepo):
    record(package(monorepo, "b"), 21)
    monorepo.check("--output-economy-report=../report.json").fails()
    passed = [json.loads(monorepo.read(f"../report.packages.{name}.json"))["passed"] for name in "ab"]
    assert passed == [True, False]


def test_shards_are_merged_by_package(monorepo):
    record(package(monorepo, "a"), 11)
    files = [monorepo.root.parent / f"{name}.json" for name in "ab"]
    for file in files:
        monorepo.pytest("-k", f"test_{file.stem}.py", f"--output-economy-results={file}", env=CI).passes()
    monorepo.cli("merge", *files).fails("In packages/a:", "10 -> 11", "cd packages/a && output-economy waive")
    package(monorepo, "a").waive("page").passes()
    package(monorepo, "a").cli("merge", *files, "--update").passes()
    monorepo.cli("merge", *files).passes()
    monorepo.cli("merge", files[0]).fails("In packages/b:", "no test recorded it")


def test_a_neighbour_that_a_sparse_checkout_leaves_out_has_not_moved(monorepo):
    new = package(monorepo, "new")
    new.settings("")
    new.surface("other", "text")
    monorepo.commit()
    monorepo.git("sparse-checkout", "set", "packages/new")
    new.update().passes("The base has no baseline")
