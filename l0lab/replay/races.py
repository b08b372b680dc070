"""A race in a log is an error only if the log can be trusted to show every wait."""

from collections.abc import Iterable

from l0lab.replay.player import Player
from l0sim import Finding

_WAYS_AROUND_UR = (
    "urEventGetNativeHandle",
    "urEventCreateWithNativeHandle",
    "urEventSetCallback",
    "urQueueGetNativeHandle",
    "urQueueCreateWithNativeHandle",
    "urEnqueueNativeCommandExp",
    "urEnqueueHostTaskExp",
)


def soften_doubtful_races(findings: Iterable[Finding], player: Player, overlapped: bool) -> None:
    findings = list(findings)
    if any((each.rule, each.severity) == ("UR-BARRIER", "warning") for each in findings):
        doubt = "it may follow from the UR-BARRIER warning"
    elif used := [function for function in _WAYS_AROUND_UR if function in player.calls]:
        doubt = f"the program calls {used[0]}, and so may wait in a way that the log does not show"
    elif overlapped:
        doubt = "the log does not show in which order its threads' calls took effect"
    elif player.objects.assumed.total():
        doubt = "the log uses objects that it does not make"
    else:
        return
    for finding in findings:
        if finding.rule == "ZE-MEM-RACE":
            finding.severity = "warning"
            finding.details += (f"This is a warning, as {doubt}.",)
