import pytest

GOOD = '[[surface]]\nname = "page"\nfile = "page.txt"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[surface]\n", "not valid TOML"),
        (b"\xff\xfe[", "byte 0 is not UTF-8"),
        ('[[surfaces]]\nname = "a"', "unknown key 'surfaces'. Did you mean 'surface'?"),
        ('[surface]\nname = "a"', "surface: start each entry with its kind in double brackets"),
        (GOOD + '[[surface]]\nname = "b"\nrnu = ["x"]', "surface #2 (b): unknown key 'rnu'. Did you mean 'run'?"),
        ('[[surface]]\nfile = "a"', "surface #1: 'name' is a required property"),
        ('[[surface]]\nname = "a"', "surface #1 (a): give exactly one of run, file and call."),
        (GOOD + 'run = ["x"]', "surface #1 (page): give exactly one of run, file and call."),
        (GOOD + 'input = "x"', "surface #1 (page): input goes with call."),
        (GOOD + 'env = { A = "b" }', "surface #1 (page): env and timeout go with run or setup."),
        ('[[surface]]\nname = "a"\nrun = "tool --help"', "surface #1 (a).run: give the command as a list of words"),
        ('[[surface]]\nname = "a"\nrun = ["x"]\ntimeout = nan', "surface #1 (a).timeout: give a number of seconds"),
        ('[[mcp]]\nname = "a"', "mcp #1 (a): give exactly one of command, url and server."),
        ('[[mcp]]\nname = "a"\nurl = "localhost"', "mcp #1 (a).url: give a URL that starts with"),
        (
            '[[mcp]]\nname = "a"\ncommand = ["x"]\ncalls = [{ name = "b" }]',
            "mcp #1 (a).calls #1 (b): give exactly one of tool, prompt and resource.",
        ),
    ],
)
def test_a_broken_file_exits_4_and_names_the_file_and_the_entry(project, text, message):
    project.write("cli.economy.toml", text)
    project.pytest().exits(4, f"cli.economy.toml: {message}")


def test_a_broken_file_stops_an_update_in_parallel_too(project):
    project.write("page.txt", "text")
    project.write("good.economy.toml", GOOD)
    project.write("bad.economy.toml", '[[surface]]\nname = "a"')
    project.update("-n", "1").exits(4, "bad.economy.toml: surface #1 (a): give exactly one of")
    assert not (project.root / "baselines").exists()


def test_a_file_saved_on_windows_reads_the_same_and_a_failure_names_its_line(project):
    project.write("page.txt", "text")
    text = f"{GOOD}\n{GOOD.replace('page', 'other')}"
    project.write("cli.economy.toml", text.replace("\n", "\r\n").encode("utf-8-sig"))
    project.pytest().fails("cli.economy.toml:5: surface[other]: other.txt: cannot be read", "1 failed, 1 passed")


def test_a_second_entry_of_one_name_cannot_hide_the_first(project):
    project.write("page.txt", "text")
    project.write("longer.txt", "longer text")
    project.write("cli.economy.toml", GOOD.replace("page.txt", "longer.txt") + GOOD)
    project.update().fails("surface[page]#2")


def test_entries_are_selected_as_any_test_is(project):
    project.write("page.txt", "text")
    project.write("cli.economy.toml", 'surface = [{ name = "a.b", file = "page.txt" }, { name = "c", file = "none" }]')
    project.pytest("cli.economy.toml::surface[a.b]").passes("1 passed")
