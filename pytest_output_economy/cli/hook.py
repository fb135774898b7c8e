"""`output-economy hook`."""

import click

from ..levers.hook import serve


# A usage error exits 2, which Claude Code takes for a denial, so stray arguments are let through.
@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON, as it does anyway.")
def command() -> None:
    """Answer one Claude Code hook event from standard input, with boot delta, the loop breaker and patch economy.

    Register it for SessionStart, UserPromptSubmit, PreToolUse, PostToolUse and PostToolUseFailure.
    It always exits 0, and never grants a permission.
    """
    serve()
