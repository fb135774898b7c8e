import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_output_economy import markdown


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See @a.md and @./b/c.md", ["a.md", "./b/c.md"]),
        ("- **@a.md**\n# @b.md\n> @c.md", ["a.md", "b.md", "c.md"]),
        ("| x |\n|---|\n| @a.md |", ["a.md"]),
        ("@src/__init__.py @a.md#usage @my\\ notes.md", ["src/__init__.py", "a.md", "my notes.md"]),
        ("<important>\n@a.md\n</important>", ["a.md"]),
        ("- one\n\n    - two\n\n        @a.md", ["a.md"]),
        ("A stray ` and @a.md\n\n` @b.md", ["a.md", "b.md"]),
        ("me@a.md, `@b.md`, `` ` @c.md ``", []),
        ("```\n@a.md\n```\n~~~\n```\n@b.md\n~~~\n\n    @c.md\n", []),
        ("````\n```\n@a.md\n```\n````\n@b.md", ["b.md"]),
        ("<example>\n```\nx\n\n@a.md\n```\n</example>\n\n@b.md", ["b.md"]),
        ("1. Step\n   ```\n   @a.md\n   ```\n", []),
    ],
)
def test_imports_are_found_outside_code(text, found):
    assert markdown.imports(text) == found


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("<!-- a --> Stays.\n", " Stays.\n"),
        ("<!-- never closed\nRule.\n",) * 2,
        ("<!-- a -->\n<!-- b -->\nR", "R"),
        ("A\n<!-- a -->\n\nB\n", "A\n\nB\n"),
    ],
)
def test_only_closed_comments_are_dropped(text, left):
    assert markdown.without_comments(text) == left


@pytest.mark.parametrize(
    "written",
    [
        " **/*.ts, src/*.{a,b}",
        ' "**/*.ts,src/*.{a,b}"  # both',
        " [**/*.ts, 'src/*.{a,b}']",
        '\n  - **/*.ts\n  # why\n  - "src/*.{a,b}"',
        "\n- **/*.ts\n- src/*.{a,b}",
        ' [\n  "**/*.ts",\n  "src/*.{a,b}"\n]',
    ],
)
def test_globs_are_read_however_they_are_written(written):
    assert markdown.front_matter(f"---\nglobs:{written}\nname: x\n---\n").globs("globs") == ["**/*.ts", "src/*.{a,b}"]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (" Use when: testing", "Use when: testing"),
        (' "Say \\"hi\\""', 'Say "hi"'),
        (" >-\n  One\n  two: three", "One two: three"),
        (" One\n  two # why", "One two"),
        (" [beta] Ships", "[beta] Ships"),
        (" " + "[" * 2000, "[" * 2000),
        (' "\\ud800"', '"\\ud800"'),
    ],
    ids=range(7),
)
def test_a_value_that_is_not_yaml_is_taken_as_written(written, text):
    assert markdown.front_matter(f"---\nglobs: **\ndescription:{written}\n---  \nBody").text("description") == text


@pytest.mark.parametrize("text", ["---\npaths: a\nNever closed.\n", "---\nProse between rules.\n---\nMore.\n"])
def test_what_only_looks_like_front_matter_is_body(text):
    assert markdown.front_matter(text) == markdown.FrontMatter({}, text)


@given(
    st.lists(
        st.sampled_from(["# A", "## B ##", "\n#tag\n", "text", "", "---", "===", "```", "````", "~~~", "\n```a``` b\n"])
    )
)
def test_the_quick_search_for_headings_agrees_with_the_parser(lines):
    text = "\n".join(["Start", "", *lines])
    assert list(markdown.headings(text)) == [block for block in markdown.blocks(text) if block.kind == "heading"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_front_matter_is_read_with_any_line_ends(end):
    front = markdown.front_matter("---\nname: a\npaths:\n  - b\n  - c\n---\nBody\n".replace("\n", end))
    assert (front.text("name"), front.globs("paths"), front.body) == ("a", ["b", "c"], f"Body{end}")
