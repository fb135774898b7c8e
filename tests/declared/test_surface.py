import json

import pytest


def declare(project, body, path="tests/cli.economy.toml"):
    project.write(path, f'[[surface]]\nname = "page"\n{body}')


def test_a_command_is_gated_against_growth_and_loss(project):
    declare(project, "run = ['python', '-S', 'tool.py']\nrefs = '--[a-z]+'\nkeep = { usage = 'Usage' }")
    project.write("tests/tool.py", "print('Usage: --all --json')")
    project.adopt()
    project.check().passes()
    project.write("tests/tool.py", "print('Usage: --all and much more')")
    project.update().fails("20 -> 27 bytes", "lost refs: 2 -> 1")
    project.write("tests/tool.py", "print('--all --json')")
    project.pytest().fails("tests/cli.economy.toml:1: surface[page]: page: the keep 'usage' is gone")


def test_every_option_of_check_can_be_declared(project):
    options = "error = true\nscrub = '\\d+'\nkeep = { cause = '^pid' }\nmax_lines = 1\n"
    source = "run = ['python', '-S', '-c', 'import os; raise SystemExit(f\"pid {os.getpid()}\")']\n"
    declare(project, source + options + "max_bytes = 13")
    project.update().passes()
    assert project.baseline["page"]["definition"] == {"error": True, "keep": {"cause": "^pid"}, "scrub": [r"\d+"]}
    declare(project, source + options + "max_bytes = 12")
    project.pytest().fails("13 bytes is over the cap of 12")


def test_a_recorded_response_is_measured_as_mcp(project):
    response = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "hello"}]}}
    project.write("tests/out.json", json.dumps(response, indent=2).encode("utf-8-sig"))
    declare(project, 'file = "out.json"')
    project.update().passes()
    assert project.baseline["page"]["shape"] == {"text": 5}


@pytest.mark.parametrize("prefix", ["", "async "])
def test_a_function_beside_the_file_is_called_with_its_input(project, prefix):
    project.write("tests/shop/views.py", f"{prefix}def render(case):\n    return case['title'] * 2")
    project.write("tests/case.json", '{"title": "abc"}')
    declare(project, 'call = "shop.views:render"\ninput = "case.json"')
    project.update().passes()
    assert project.baseline["page"]["bytes"] == 6


def test_a_module_of_the_same_name_in_another_folder_is_not_measured_in_its_place(project):
    for folder in "ab":
        project.write(f"{folder}/views.py", "def render():\n    return 'text'")
        declare(project, 'call = "views:render"', f"{folder}/cli.economy.toml")
    project.pytest().fails("is already imported as views", "1 failed, 1 passed")


def test_a_scratch_folder_is_a_fresh_copy_that_setup_prepares(project):
    project.write("tests/sample/notes.txt", "one")
    entry = """
        scratch = "sample"
        setup = [["python", "-S", "-c", "open('notes.txt', 'a').write(' two')"]]
        run = ["python", "-S", "{here}/tool.py", "{scratch}"]
        cwd = "{scratch}"
        env = { WORD = "{env:CI_WORD}" }
        stdin = "four"
        keep = { all = '^<tmp> one two three four$', env = 'e{2}' }
    """
    declare(project, entry)
    project.write("tests/tool.py", "import os, sys; print(sys.argv[1], *open('notes.txt'), os.getenv('WORD'), input())")
    project.pytest(env={"CI_WORD": "three"}).passes()
    assert project.read("tests/sample/notes.txt") == "one"


def test_what_goes_wrong_in_an_entry_is_named_with_no_traceback(project):
    cases = {
        'run = ["no-such-tool"]': "cannot run no-such-tool: it is not on PATH",
        'run = ["python", "-S", "-c", "raise SystemExit(1)"]': "a crash is never a saving",
        'file = "broken.json"': "broken.json: not valid JSON",
        'call = "nowhere:render"': "cannot import nowhere",
        'call = "os:render"': "there is no 'render' in os",
        'call = "os:sep"': "os:sep is a str, not a function",
        'call = "json:dumps"': "json:dumps cannot be called with no input",
        'call = "os:getcwd"\ninput = "page.txt"': "os:getcwd cannot be called with an input",
        'file = "{scratch}/a"': "{scratch} needs a scratch folder",
        'file = "{env:NO_SUCH_VARIABLE}"': "the variable NO_SUCH_VARIABLE is not set",
        'file = "page.txt"\nscratch = "none"': "scratch names a folder to copy",
        'file = "page.txt"\nsetup = [["git", "--no-such-flag"]]': "setup #1 (git) exited with code 129",
        'file = "page.txt"\nrefs = "("': "regular expression",
    }
    project.write("broken.json", "{")
    project.write("page.txt", "text")
    project.write("cli.economy.toml", "".join(f'[[surface]]\nname = "s{n}"\n{body}\n' for n, body in enumerate(cases)))
    outcome = project.pytest().fails(*cases.values(), f"{len(cases)} failed")
    assert ".py:" not in outcome.text
