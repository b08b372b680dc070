"""The adapters' variables, and how Intel's releases read them."""

from adapter.common.settings import NOT_MODELLED, Settings, Variable, all_variables
from adapter.intel.readings import Reading, readings_of
from adapter.intel.releases import RELEASES
from l0lab.generate.manual.docstrings import attribute_docs
from l0lab.reports.pages import Page


def page() -> Page:
    page = Page(
        "Variables",
        "The command line takes these from the shell, and `--env NAME=VALUE` goes on top. Of two "
        "names, the first that is set counts. Most of those without V2 act only on v1.",
        "Write numbers. Plain `v1` and `v2` read a word as it seems to mean, but Intel's binaries "
        "and the presets do not, and the warning `SETUP-VARIABLE-MISREAD` then says so.",
    )
    for each in all_variables():
        if each.setting:
            page.add(each.names[0], attribute_docs(Settings)[each.setting], _facts(each))
    page.add(
        "Not modelled",
        "Intel's binaries read these too. On a Python adapter, a report lists them as not checked.",
        "\n".join(f"- `{name}`" for name in NOT_MODELLED),
    )
    return page


def _facts(variable: Variable) -> str:
    first, *others = variable.names
    facts = [f"Default: {int(variable.default)}"] if isinstance(variable.default, int) else []
    facts += (f"Also named `{name}`" for name in others)
    readings = "; ".join(map(_with_a_word, readings_of(first)))
    return "\n".join(f"- {fact}" for fact in [*facts, f"On Intel's releases, `true` {readings}"])


def _with_a_word(reading: Reading) -> str:
    try:
        value = reading.read("true")
        outcome = "is ignored" if value is None else f"is {int(value)}"
    except ValueError:
        outcome = "aborts" if reading.at_load else "fails a call"
    scope = [
        f"on {reading.adapter}" * bool(reading.adapter),
        f"from {reading.first}" * (reading.first != RELEASES[0]),
        f"up to {reading.last}" * (reading.last != RELEASES[-1]),
    ]
    return " ".join(filter(None, [outcome, *scope]))
