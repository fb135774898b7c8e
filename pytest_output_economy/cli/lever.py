"""`output-economy lever`."""

import sys
from pathlib import Path

import click

from ..files import STATE_FOLDER, decode, parse_json, read_bytes, read_stream
from ..levers.artifacts import save_artifact, shown
from ..levers.digests import utf8
from ..levers.inputs import refuse_huge
from ..levers.ledgers import record_saving
from ..levers.switches import Lever, is_on
from ..settings import Settings, load
from .options import emit, json_option

agent_option = click.option("--agent", metavar="NAME", help="The agent whose limits apply.")


@click.group()
def command() -> None:
    """Apply a lever. One that is off, or that fails, prints its input unchanged. A FILE of - is standard input."""


@command.command()
@click.argument("file")
@click.option("--profile", required=True, metavar="NAME", help="state, review, dev-start, ship, subagent or your own.")
@json_option
def trim(file: str, profile: str, as_json: bool) -> None:
    """Trim Markdown to a profile's budget of lines. Rules are never cut."""
    from ..levers.profiles import profiles, trim_context
    from ..markdown import lines_of
    from ..wording import suggestion

    settings = load(Path.cwd())
    text = _read(file)
    trimmed = trim_context(text, profile, source=_findable(file, text, settings), settings=settings)
    budgets, lines = profiles(settings), len(lines_of(trimmed))
    if profile not in budgets:
        _note(f"Nothing was cut: there is no profile {profile!r}. {suggestion(profile, list(budgets))}")
    elif lines > budgets[profile] and is_on(settings, "context-profiles"):
        _note(f"Still {lines:,} lines, over the budget of {budgets[profile]:,}: rules are never cut.")
    _deliver(settings, "context-profiles", text, trimmed, as_json)


@command.command()
@click.argument("file")
@click.option("--conversation", required=True, metavar="ID", help="Who is sent the output, such as a session's id.")
@click.option("--fresh", is_flag=True, help="Send everything, as after a compaction.")
@json_option
def delta(file: str, conversation: str, fresh: bool, as_json: bool) -> None:
    """Leave out the sections that a conversation already has."""
    from ..levers.delta import boot_delta

    settings = load(Path.cwd())
    text = _read(file)
    sent = boot_delta(text, conversation, source=_name(file), fresh=fresh, settings=settings)
    _deliver(settings, "boot-delta", text, sent, as_json)


@command.command()
@click.argument("file", required=False)
@json_option
def resume(file: str | None, as_json: bool) -> None:
    """Print a brief from a checkpoint. The default FILE is .output-economy/checkpoint.json."""
    from ..levers.resume import resume_pack

    settings = load(Path.cwd())
    file = file or shown(settings.root / STATE_FOLDER / "checkpoint.json")
    text = _read(file) if file == "-" or Path(file).exists() else ""
    brief = resume_pack(text, source=_findable(file, text, settings), settings=settings)
    _deliver(settings, "resume-pack", text, brief, as_json)


@command.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@json_option
def findings(files: tuple[str, ...], as_json: bool) -> None:
    """Check workers' JSON findings, and merge the duplicates."""
    from ..levers.findings import finding_line, merge_valid, read_findings
    from ..wording import count

    settings = load(Path.cwd())
    texts = {_name(file): _read(file) for file in files}
    if not is_on(settings, "findings") and not as_json:
        return _print("\n".join(texts.values()))
    given = [each for name, text in texts.items() for each in read_findings(parse_json(text, name), name)]
    merged = merge_valid(given, settings)
    if as_json:
        return emit(True, {"findings": merged}, "")
    tally = f"{count(len(merged), 'finding')}, with {count(len(given) - len(merged), 'duplicate')} merged\n"
    return _deliver(settings, "findings", "".join(texts.values()), tally + "".join(map(finding_line, merged)), False)


@command.command()
@click.argument("file")
@agent_option
@click.option("--check", is_flag=True, help="Only judge it, and exit 1 if it is over a limit.")
@json_option
def reply(file: str, agent: str | None, check: bool, as_json: bool) -> None:
    """Fit a worker's reply to the output contract. The rest is deferred to a file."""
    from ..levers.replies import fit_reply, reply_breaches

    settings = load(Path.cwd())
    text = _read(file)
    if check:
        breaches = reply_breaches(text, agent, settings=settings)
        emit(as_json, {"breaches": breaches}, f"{_name(file)}: {'; '.join(breaches) or 'within the output contract'}")
        sys.exit(1 if breaches else 0)
    _deliver(settings, "output-contract", text, fit_reply(text, agent, settings=settings), as_json)


@command.command()
@agent_option
@json_option
def contract(agent: str | None, as_json: bool) -> None:
    """Print the Output Contract block for an agent's file."""
    from ..levers.agents import render_contract

    block = render_contract(agent)
    emit(as_json, {"text": block}, block.rstrip())


@command.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--skip", multiple=True, metavar="GLOB", help="File names that are not agents.")
@click.option("--fix", is_flag=True, help="Write the block where it is drifted or missing.")
@json_option
def agents(paths: tuple[str, ...], skip: tuple[str, ...], fix: bool, as_json: bool) -> None:
    """Audit the Output Contract block in agent files. The default PATH is .claude/agents."""
    from ..levers.agents import audit_agents
    from ..levers.report import audit_text, fix_command

    settings = load(Path.cwd())
    audits = audit_agents(*(Path(path).absolute() for path in paths), skip=skip, fix=fix, settings=settings)
    if fix and not is_on(settings, "agent-contract"):
        _note("Nothing was fixed: the agent-contract lever is off.")
    data = {"agents": [vars(audit) | {"path": shown(audit.path)} for audit in audits]}
    emit(as_json, data, audit_text(audits, "" if fix else fix_command(paths, skip)))
    sys.exit(0 if all(audit.passes for audit in audits) else 1)


@command.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--controller", metavar="NAME", help="The command or agent that would delegate.")
@json_option
def delegate(files: tuple[str, ...], controller: str | None, as_json: bool) -> None:
    """Say whether to hand the work on these files to a worker."""
    from ..levers.delegation import advise_delegation

    advice = advise_delegation(controller, files)
    emit(as_json, advice, f"{'delegate' if advice.delegate else 'inline'}: {advice.reason}")


def _read(file: str) -> str:
    from ..markdown import with_lf

    name = _name(file)
    data = read_stream(sys.stdin.buffer, name) if file == "-" else read_bytes(Path(file))
    text = decode(data, name)
    refuse_huge(text, name)
    return with_lf(text)


def _name(file: str) -> str:
    return "standard input" if file == "-" else file


def _findable(file: str, text: str, settings: Settings) -> str:
    """Return where a cut can be looked up. Standard input cannot be read again, so it is saved."""
    return file if file != "-" or not text else shown(save_artifact(settings, text, ".txt"))


def _deliver(settings: Settings, lever: Lever, before: str, after: str, as_json: bool) -> None:
    sizes = len(utf8(before)), len(utf8(after))
    if as_json:
        emit(True, {"text": after, "bytes": {"before": sizes[0], "after": sizes[1]}}, "")
        return
    _print(after)
    if before and is_on(settings, lever):
        record_saving(settings, lever, *sizes)


def _print(text: str) -> None:
    """A lever is a filter: what it keeps goes out as it came in, tabs included."""
    click.echo(utf8(text), nl=False)


def _note(message: str) -> None:
    click.echo(message, err=True)
