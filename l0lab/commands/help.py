"""`--help`, with commands and options grouped by job, and examples."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import click

_OWN_OPTIONS = "Options"
_OPTIONS_BY_JOB = {
    "What it runs on": "adapter before after device env schedule defect pool fault loader kernels",
    "What counts as a failure": "require-verdict baseline tolerance suppress pedantic skip-check "
    "no-checks kernel-timeout grace",
    "Outputs": "json junit sarif html csv plot timeline log output report fit details context",
    "Parallel runs": "jobs scheduler",
}
_JOB_OF = {f"--{name}": job for job, names in _OPTIONS_BY_JOB.items() for name in names.split()}


class Command(click.Command):
    def __init__(self, *args: Any, examples: Sequence[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self.examples = examples

    def options_by_job(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        """Return each option as it is spelt, with its help."""
        jobs: dict[str, list[tuple[str, str]]] = {j: [] for j in (_OWN_OPTIONS, *_OPTIONS_BY_JOB)}
        for option in self.params:
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                jobs[_JOB_OF.get(option.opts[0], _OWN_OPTIONS)].append(record)
        return {job: options for job, options in jobs.items() if options}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            formatter.write("".join(f"  {example}\n" for example in self.examples))
        for job, options in self.options_by_job(ctx).items():
            with formatter.section(job):
                formatter.write_dl(options)


class LazyGroup(click.Group):
    """The subcommand NAME is `command` in the module NAME of `package`, imported on use.

    `jobs` has the summary of each under a heading, so that a list of them imports none.
    """

    def __init__(
        self,
        *args: Any,
        package: str,
        noun: str,
        jobs: Mapping[str, Mapping[str, str]],
        **rest: Any,
    ) -> None:
        super().__init__(*args, **rest)
        self.jobs = jobs
        self._package = package
        self._noun = noun

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for summaries in self.jobs.values() for name in summaries]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in (names := self.list_commands(ctx)):
            command: click.Command = import_module(f"{self._package}.{cmd_name}").command
            return command
        if not ctx.resilient_parsing:
            ctx.fail(f"unknown {self._noun} {cmd_name!r}. Valid: {', '.join(names)}")
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for job, summaries in self.jobs.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), text) for name, text in summaries.items()])
