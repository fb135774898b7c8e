"""Whatever happens during an update, the baseline is the old one or the new one, whole."""

import os
import random
import subprocess
import sys
import time

import pytest

from pytest_output_economy.gate.baseline import parse_baseline, write_baseline
from pytest_output_economy.gate.project import decide, load_inputs
from pytest_output_economy.gate.run import Record, Run
from pytest_output_economy.gate.verdict import Mode
from pytest_output_economy.settings import load

WRITER = """
import itertools, pathlib, sys
from pytest_output_economy.gate.baseline import write_baseline

versions = [{f"surface.{number}": {"bytes": size} for number in range(5000)} for size in (1, 22)]
print(flush=True)
for entries in itertools.islice(itertools.cycle(versions), 5000):
    write_baseline(pathlib.Path(sys.argv[1]), entries)
"""


def sizes(path):
    return [entry["bytes"] for entry in parse_baseline(path.read_text(), "baseline").values()]


def test_two_writers_killed_at_random_moments_leave_a_whole_file(tmp_path):
    path, moments = tmp_path / "baseline.json", random.Random(0)
    write_baseline(path, {f"surface.{number}": {"bytes": 1} for number in range(5000)})
    for _ in range(4):
        writers = [subprocess.Popen([sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE) for _ in range(2)]
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            time.sleep(moments.uniform(0, 0.03))
            writer.kill()
            writer.communicate()
        assert sizes(path) in ([1] * 5000, [22] * 5000)


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on file size")
def test_a_write_that_runs_out_of_room_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "baseline.json"
    write_baseline(path, {"old": {"bytes": 7}})
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    done = subprocess.run([sys.executable, "-B", "-c", limit + WRITER, path], capture_output=True, text=True)
    assert "cannot be written" in done.stderr
    assert sizes(path) == [7]
    assert list(tmp_path.iterdir()) == [path]


def test_two_narrowed_updates_that_overlap_keep_each_others_entries(project):
    started = [load_inputs(load(project.root), {}, Mode.UPDATE) for _ in "ab"]
    for name, inputs in zip("ab", started, strict=True):
        assert decide(inputs, Run((Record(name, {"bytes": 1}),), narrowed=("-k",)), Mode.UPDATE).written
    assert list(project.baseline) == ["a", "b"]


def test_the_file_is_sorted_and_has_one_value_to_a_line(tmp_path):
    write_baseline(tmp_path / "b.json", {"é": {"lines": 1, "bytes": 2}, "a": {"bytes": 3}})
    assert (tmp_path / "b.json").read_bytes().decode().split("\n") == [
        "{",
        '  "version": 2,',
        '  "surfaces": {',
        '    "a": {',
        '      "bytes": 3',
        "    },",
        '    "é": {',
        '      "bytes": 2,',
        '      "lines": 1',
        "    }",
        "  }",
        "}",
        "",
    ]
