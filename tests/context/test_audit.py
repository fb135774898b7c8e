import pytest

RULE = "Run the tests before every push, unless only the docs changed."


@pytest.fixture(autouse=True)
def repository(files):
    files({"CLAUDE.md": f"@AGENTS.md @gone.md @~/mine.md\n\n- {RULE}\n", "AGENTS.md": f"{RULE}\n"})
    files({"web/CLAUDE.md": "Use pnpm.\n"})


def test_the_audit_says_what_loads_why_and_at_what_cost(project):
    project.cli("context").passes(
        "claude-code: 160 bytes on every turn, 8,000 bytes over 50 turns",
        "63          3,150  AGENTS.md  imported by CLAUDE.md",
        "lazy: 10 bytes in 1 file",
        "not measured: ~/mine.md (outside the repository)",
        "No context files for gemini-cli.",
        "62 bytes in AGENTS.md, CLAUDE.md (claude-code, cursor, copilot): Run the tests",
        "CLAUDE.md: @gone.md (no such file)",
    )


def test_json_has_each_file_and_no_guess_at_tokens(project):
    audit = project.cli("context", "--json", "--host", "claude-code", "--turns", 2).passes().json
    [host] = audit["hosts"].values()
    assert (host["bytes"], host["session_bytes"], host["tokens"]) == (160, 320, None)
    assert [(each["path"], each["bytes"]) for each in host["eager"]] == [("CLAUDE.md", 97), ("AGENTS.md", 63)]
    assert [(each["path"], each["bytes"]) for each in host["lazy"]] == [("web/CLAUDE.md", 10)]
    assert project.cli("context", "--format", "json", "--host", "claude-code", "--turns", 2).json == audit


def test_tokens_are_counted_where_a_tokenizer_is_set(project):
    pytest.importorskip("tokenizers")
    project.write(
        "words.json",
        """{"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}""",
    )
    project.settings('tokenizer = "words.json"')
    project.cli("context").passes("codex: 63 bytes (11 tokens, words.json) on every turn, 550 tokens over 50 turns")
    project.cli("context", "--format", "html").passes("Tokens over 50 turns")


def test_the_audit_includes_this_projects_declared_scope(project, files):
    entry = '[[context]]\nhost = "codex"\neager = "INDEX.md#A"\n'
    files({"tests/a.economy.toml": entry + 'command = ["./start"]\nmax_rows = 0', "INDEX.md": "[A]\nid=1\n[/A]\n"})
    files({"example/a.economy.toml": entry.replace("INDEX", "OTHER"), "example/output-economy.toml": ""})
    project.cli("context").fails("INDEX.md#A  named in eager", "not measured: ./start", "FAILED: INDEX.md#A has 1 row")


def test_the_page_keeps_users_text_as_text(project, files):
    files({"GEMINI.md": "@<b>x</b>.md\n\n" + f"<script>{RULE}</script>\n\n" * 2})
    page = project.cli("context", "--format", "html").passes("<h2>Dead imports</h2>", "&lt;script&gt;Run").text
    assert "<script>" not in page
    assert "<b>" not in page


def test_fix_prints_the_diff_and_the_saving(project, files):
    files({"GEMINI.md": "One.\n\n\n\nTwo.\n"})
    project.commit()
    project.cli("context", "--fix", "--dry-run").passes("--- a/GEMINI.md", "13 -> 11 bytes", "Would save 2 bytes")
    assert project.git("status", "--short") == ""
    assert project.cli("context", "--fix", "--json").passes().json["saved_bytes"] == 2
    project.cli("context", "--fix").passes("Nothing to fix.")


@pytest.mark.parametrize("state", ["untracked", "edited", "staged"])
def test_fix_refuses_a_file_with_uncommitted_changes(project, files, state):
    files({"AGENTS.md": "One.\n\n\nTwo.\n"} | ({} if state == "untracked" else {"GEMINI.md": "Old.\n"}))
    project.commit()
    files({"GEMINI.md": "One.\n\n\nTwo.\n"})
    if state == "staged":
        project.git("add", "GEMINI.md")
    project.cli("context", "--fix").fails("Refused GEMINI.md: it has uncommitted changes", "Saved 1 byte in 1 file")
    assert project.read("GEMINI.md") == "One.\n\n\nTwo.\n"


@pytest.mark.parametrize("arguments", [["--brackets"], ["--fix", "--format", "html"], ["--host", "vim"], ["gone"]])
def test_bad_usage_exits_2(project, arguments):
    project.cli("context", *arguments).exits(2, "Error")


def test_a_projects_mcp_servers_are_listed_as_not_measured(project, files):
    files({".mcp.json": '{"mcpServers": {"browser": {"command": "node"}, "db": {}}}', ".cursor/mcp.json": "{"})
    project.cli("context").passes(
        "not measured: .mcp.json (MCP servers: browser, db; gate each with: output-economy init --mcp -- COMMAND)",
        "not measured: .cursor/mcp.json (it may name MCP servers, and cannot be read)",
    )
