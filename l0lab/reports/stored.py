"""Reading a JSON report that an earlier command wrote."""

import json
from typing import Any

from l0lab.results.run import FORMAT
from l0sim import InputError, read_input


def read_report(path: str, what: str, max_mib: int, shape: str) -> dict[str, Any]:
    """Return the user's `what`, which should be `shape`. Raises `InputError`."""
    contents = read_input(path, what, max_mib)
    try:
        report = json.loads(contents)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the {what} {path} is not JSON ({error}). Give {shape}") from None
    if not isinstance(report, dict) or "format" not in report:
        raise InputError(f"the {what} {path} is no report of l0sim's. Give {shape}")
    if report["format"] != FORMAT:
        raise InputError(f"the {what} {path} has format {report['format']!r}, not {FORMAT}")
    return report
