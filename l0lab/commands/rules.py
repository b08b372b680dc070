"""`l0sim rules`."""

import click

from l0lab.commands.help import Command
from l0lab.examples import examples_as_text
from l0lab.reports.text import CULPRITS, table, wrap
from l0lab.running.rulebook import all_rules
from l0sim import InputError, Rule


@click.command("rules", cls=Command, examples=["l0sim rules", "l0sim rules ZE-MEM-RACE"])
@click.argument("name", metavar="[ID]", required=False)
def command(name: str | None) -> None:
    """List the rules that the checks apply, or show the rule ID with its limits and examples."""
    rules = all_rules()
    if name is not None and name.upper() not in rules:
        raise InputError.unknown("rule", name, rules)
    chosen = list(rules.values()) if name is None else [rules[name.upper()]]
    click.echo(table([(rule.id, rule.severity, rule.summary) for rule in chosen], "<<<"))
    if name is not None:
        _describe(chosen[0])


def _describe(rule: Rule) -> None:
    if rule.blame != "unknown":
        unless = ", unless the program makes the driver call itself" * rule.id.startswith("ZE-")
        click.echo(f"  blame: {CULPRITS[rule.blame]}{unless}")
    click.echo(f"\n{examples_as_text(rule.id)}")
    if rule.limit:
        click.echo(f"\n{wrap(f'Limits: {rule.limit}', '', '  ')}")
