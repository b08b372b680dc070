"""`l0sim rules`."""

import click

from l0lab.reports.text import table, wrap
from l0lab.running.rulebook import all_rules
from l0sim import InputError


@click.command("rules")
@click.argument("name", metavar="[ID]", required=False)
def command(name: str | None) -> None:
    """List the rules that the checks apply, or show the rule ID with its limits."""
    rules = all_rules()
    if name is not None and name.upper() not in rules:
        raise InputError.unknown("rule", name, rules)
    chosen = list(rules.values()) if name is None else [rules[name.upper()]]
    click.echo(table([(rule.id, rule.severity, rule.summary) for rule in chosen], "<<<"))
    if name is not None and (limit := chosen[0].limit):
        click.echo(wrap(limit, "  "))
