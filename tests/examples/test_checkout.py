import shutil
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "checkout"


def test_the_example_passes_its_own_tests_and_its_committed_baseline(project):
    shutil.copytree(EXAMPLE, project.root, ignore=shutil.ignore_patterns(".*", "__pycache__"), dirs_exist_ok=True)
    project.commit()
    project.check(subprocess=True).passes("10 passed", "7 commands, 1 retry, 0 fallbacks", "22 surfaces checked")
