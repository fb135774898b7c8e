"""The product as a newcomer gets it: built, installed outside the checkout, and run."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHIPPED = ("pyproject.toml", "README.md", "LICENSE", "pytest_output_economy")


def run(*argv, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments):
    return run(pytest.importorskip("uv").find_uv_bin(), *arguments)


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    for name in SHIPPED:
        folder.mkdir(exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def wheel_of(source):
    uv("build", "--wheel", "--python", sys.executable, source)
    (wheel,) = source.glob("dist/*.whl")
    files = {path.relative_to(source).as_posix() for path in (source / SHIPPED[-1]).rglob("*") if path.is_file()}
    assert {Path(name).suffix for name in files} >= {".typed", ".json", ".html"}
    assert files <= set(zipfile.ZipFile(wheel).namelist())
    return wheel


def git_url_of(source):
    identity = ("-c", "user.name=Tests", "-c", "user.email=tests@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (("init",), ("add", "--all"), (*identity, "commit", "-m", "Release")):
        run("git", *arguments, cwd=source)
    return f"pytest-output-economy @ git+{source.as_uri()}"


@pytest.mark.parametrize("requirement_of", [wheel_of, git_url_of])
def test_a_clean_install_runs_the_demo(source, tmp_path, requirement_of):
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    uv("pip", "install", "--python", tmp_path / "venv", "--compile-bytecode", requirement_of(source))
    shown = run(scripts / "python", shutil.copy(ROOT / "examples/demo/demo.py", tmp_path), cwd=tmp_path)
    assert "issues.search grew" in shown
    assert "output-economy: passed, 1 surface checked" in shown
    assert "waive" in run(scripts / "output-economy", "--help")
