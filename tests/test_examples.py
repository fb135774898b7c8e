"""The examples that gate real tools. Each baseline is made here, so a tool's next release breaks nothing."""

import shutil
from importlib import metadata
from pathlib import Path

import mcp  # noqa: F401  (pytester would otherwise import the SDK anew for each run)
import pytest

from tests.project import BASELINE

EXAMPLES = Path(__file__).parent.parent / "examples"


def has_pinned_releases(example):
    lines = (EXAMPLES / example / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = [line.split("==") for line in lines if not line.startswith("#")]
    return all(metadata.version(name) == version for name, version in pins)


@pytest.mark.parametrize(("example", "surface"), [("ruff", "ruff.check"), ("mcp-server-git", "workflow.inspect")])
def test_two_checkouts_give_the_same_baseline(project, example, surface):
    baselines = set()
    for path, env in (("a", {}), ("a much longer/path", {"TZ": "Asia/Tokyo", "COLUMNS": "200", "CLICOLOR_FORCE": "1"})):
        checkout = project.at(project.root / path)
        shutil.copytree(EXAMPLES / example, checkout.root, ignore=shutil.ignore_patterns(".*", "baselines"))
        checkout.write("output-economy.toml", "")
        checkout.update(env=env).passes()
        assert surface in checkout.baseline
        baselines.add(checkout.read(BASELINE))
    assert len(baselines) == 1
    if has_pinned_releases(example):
        checkout.write(BASELINE, (EXAMPLES / example / BASELINE).read_bytes())
        checkout.check().passes()
