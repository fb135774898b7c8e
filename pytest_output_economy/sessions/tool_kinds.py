"""What each host's tools do, so that their cost can be told by cause and not by the tool's name."""

from collections.abc import Mapping

from .shell import program_of

_NAMES = {
    "reads": "Read NotebookRead read read_file read_many_files view_image",
    "search": "Glob Grep LS WebFetch WebSearch codesearch glob google_web_search grep grep_files grep_search list "
    "list_dir list_directory search_file_content web_fetch webfetch websearch",
    "edits": "Edit MultiEdit NotebookEdit Write apply_patch edit edit_file multiedit patch replace write write_file",
    "shell": "Bash BashOutput PowerShell bash bash_command exec exec_command execute_bash run_shell_command shell "
    "shell_command wait write_stdin",
    "subagents": "Agent Task TaskOutput Workflow close_agent delegate_to_agent followup_task invoke_agent send_input "
    "send_message spawn_agent task wait_agent",
}
CAUSE_OF_TOOL = {name: cause for cause, names in _NAMES.items() for name in names.split()}
#: Codex's patches open with this, whichever tool carries them.
PATCH = "*** Begin Patch"


def classify(name: str, arguments: object, command: str) -> tuple[str, str]:
    """Return the cause that a use of a tool is charged to, and its subject: a file, a program or an MCP server.

    `command` is the shell command in `arguments`, if there is one.
    """
    if name.startswith("mcp__"):
        return "mcp", name.split("__")[1]
    cause = CAUSE_OF_TOOL.get(name, "other")
    if cause == "reads":
        return cause, path_in(arguments)
    if cause != "shell":
        return cause, ""
    if PATCH in command:
        return "edits", ""
    if isinstance(arguments, Mapping) and "keystrokes" in arguments:
        return cause, ""  # What is typed at a terminal may be a password.
    return cause, program_of(command)


def path_in(arguments: object) -> str:
    """Return the path that a file tool was given, or an empty string."""
    if isinstance(arguments, Mapping):
        for key in ("file_path", "filePath", "absolute_path", "notebook_path", "path"):
            path = arguments.get(key)
            if isinstance(path, str):
                return path
    return ""
