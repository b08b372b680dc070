"""The rules for a pooling strategy's own data, which no check outside it can see."""

from l0sim import Rule

RACE = Rule(
    "POOL-RACE",
    "error",
    "An event passes between threads in a strategy only through a lock or an atomic",
    blame="adapter",
    limit="A race on a strategy's other data, such as a counter, is seen only by what it leads to.",
)
EVENT_IN_USE = Rule(
    "POOL-EVENT-IN-USE",
    "error",
    "A strategy hands an event out again only after its release",
    blame="adapter",
)
