"""`output_economy.run` and `.mcp`, as a test calls them."""

import os
from pathlib import Path

import pytest


def test_a_command_runs_at_the_root_unless_the_test_changes_directory(project):
    project.write(
        "tests/test_cli.py",
        """
        WHERE = ["python", "-S", "-c", "import os; print(os.getcwd())"]

        def test_where(output_economy, monkeypatch, tmp_path):
            assert output_economy.check("root", output_economy.run(WHERE)).text == "<root>\\n"
            assert output_economy.run(WHERE, cwd="tests").stdout.strip().endswith("tests")
            monkeypatch.chdir(tmp_path)
            assert output_economy.check("moved", output_economy.run(WHERE)).text == "<tmp>\\n"
        """,
    )
    project.at(project.root / "tests").pytest().passes()


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_a_server_that_no_test_closes_ends_with_the_session_and_a_fault_points_at_the_test(project, pids):
    project.write("server.py", Path(__file__).with_name("wire_server.py").read_bytes())
    project.write(
        "test_server.py",
        """
        def test_left_open(output_economy):
            output_economy.check("tools", output_economy.mcp(["python", "-S", "server.py"]).tools())

        def test_fault(output_economy):
            output_economy.mcp(["python", "-S", "server.py", "dies"], env={"PIDS": None}).tools()
        """,
    )
    outcome = project.pytest(env={"PIDS": pids}).fails("exited with code 3", "test_server.py:6", "1 failed, 1 passed")
    assert "pytest_output_economy/" not in outcome.text
    assert "contextlib" not in outcome.text
