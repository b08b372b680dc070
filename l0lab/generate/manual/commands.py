"""Each command's `--help`."""

import inspect
from collections.abc import Iterator

import click

from l0lab.cli import main
from l0lab.commands.help import Command, LazyGroup
from l0lab.generate.manual.docstrings import one_line, table
from l0lab.reports.pages import Page, fenced


def page() -> Page:
    assert isinstance(main, LazyGroup)
    rows = (
        (job, f"[`{name}`](#l0sim-{name})", summary)
        for job, summaries in main.jobs.items()
        for name, summary in summaries.items()
    )
    page = Page("Commands", _prose(main), table(("Job", "Command", "What it does"), rows))
    for context in contexts_under(click.Context(main, info_name="l0sim")):
        command = context.command
        parts = [_prose(command)]
        if isinstance(command, Command):
            usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
            parts = [f"`{usage}`", *parts, fenced("\n".join(command.examples), "sh")]
            parts += (
                table(
                    (job, ""), ((f"`{flags}`", _escaped(one_line(text))) for flags, text in options)
                )
                for job, options in command.options_by_job(context).items()
            )
        page.add(context.command_path, *parts)
    return page


def contexts_under(parent: click.Context) -> Iterator[click.Context]:
    """Yield one for each subcommand, at any depth."""
    if isinstance(group := parent.command, click.Group):
        for name in group.list_commands(parent):
            if command := group.get_command(parent, name):
                yield (context := click.Context(command, parent, name))
                yield from contexts_under(context)


def _prose(command: click.Command) -> str:
    """click keeps the lines of a paragraph that begins with a backspace."""
    paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
    return "\n\n".join(fenced(p[2:]) if p.startswith("\b") else _escaped(p) for p in paragraphs)


def _escaped(text: str) -> str:
    return text.replace("<", "&lt;")
