import os
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy import measure
from pytest_output_economy.gate.sample_files import file_stem, save_sample

NAMES = ["page", "Page", "PAGE", "../page", "a/b", "a_b", "a b", "C:\\page", "é", "e\u0301", "x" * 300, "x" * 301]


def saved(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_each_sample_is_the_measured_text_even_where_its_test_fails(project):
    project.surface("issues.page", "Café\r\nat 12:30\n", scrub=r"\d+:\d+")
    project.surface("issues.digest", {"total": 3}, max_bytes=1)
    project.pytest("--output-economy-samples=out/samples").fails("1 failed, 1 passed")
    assert saved(project.root / "out/samples") == {
        "issues.page.sample.txt": "Café\nat <000001>\n".encode(),
        "issues.digest.sample.json": b'{"total":3}',
    }


def test_workers_save_every_name_apart_and_inside_the_folder(project):
    project.write(
        "tests/test_names.py",
        f"""
        import pytest

        @pytest.mark.parametrize("name", {NAMES!a} * 2)
        def test_name(output_economy, name, tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path)
            output_economy.check(name, name)
        """,
    )
    project.at(project.root / "tests").pytest("-n", "2", "--output-economy-samples=out").passes()
    files = saved(project.root / "tests/out")
    assert sorted(files.values()) == sorted(name.encode() for name in NAMES)
    assert len({name.casefold() for name in files}) == len(NAMES)


@given(st.lists(st.text("aA._-~/\\ é", min_size=1, max_size=3), unique=True, max_size=40))
def test_names_never_share_a_stem_or_leave_the_folder(names):
    stems = [file_stem(name) for name in names]
    assert len({stem.casefold() for stem in stems}) == len(names)
    assert all(PureWindowsPath(stem).parts == (stem,) and stem[0] not in ".-" for stem in stems)


@pytest.mark.parametrize("name", ["con", "NUL.page", "com1", "test.output"])
def test_no_file_is_a_windows_device_or_a_doctest(name):
    assert file_stem(name).startswith(f"_{name}~")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_in_the_folder_is_replaced_and_not_followed(tmp_path):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "page.sample.txt").symlink_to(tmp_path / "notes")
    save_sample(tmp_path, "page", measure("text"))
    assert saved(tmp_path) == {"notes": b"mine", "page.sample.txt": b"text"}


def test_a_folder_that_cannot_be_written_is_a_clear_failure(project):
    project.write("out", "a file")
    project.surface("page", "text")
    project.pytest("--output-economy-samples=out").fails("--output-economy-samples", "cannot be written")
    assert project.read("out") == "a file"
