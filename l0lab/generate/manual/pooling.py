"""What `l0sim bench pooling` has built in."""

from adapter.pooling.arguments import spelt
from adapter.pooling.registry import STRATEGIES, strategy_parameters
from l0lab.bench.pooling.probes import PROBES
from l0lab.bench.pooling.sweep import SWEEP
from l0lab.bench.pooling.workloads import HALVES, SUMMARIES, WORKLOADS
from l0lab.generate.manual.docstrings import one_line, own_doc, table
from l0lab.reports.pages import Page


def page() -> Page:
    page = Page("Pooling strategies and workloads")
    strategies = (
        (f"`{spelt(name, strategy_parameters(name))}`", one_line(own_doc(kind)))
        for name, kind in STRATEGIES.items()
    )
    page.add("Strategies", table(("`--pool`", "What it keeps"), strategies))
    half_of = {name: half for half, names in HALVES.items() for name in names}
    names = {name: spelt(name, each.parameters) for name, each in WORKLOADS.items()}
    workloads = (
        (f"`{names.get(name, name)}`", half_of.get(name, "only by name"), text)
        for name, text in SUMMARIES.items()
    )
    page.add("Workloads", table(("`--workload`", "Half", "What it does"), workloads))
    probes = ((f"`{name}`", probe.summary) for name, probe in PROBES.items())
    page.add("Probes", "These judge a strategy's safety.", table(("Probe", "What it does"), probes))
    costs = "\n".join(f"- {point.name}" for point in SWEEP)
    page.add("The sweep", "It changes one uncertain cost at a time:", costs)
    return page
