"""Reading a table of benchmarks and their measured times."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import frozen

from l0lab.bench.hardware.families import ADAPTERS, FAMILIES, NO_ADAPTER, Family
from l0sim import InputError, read_text

PUBLISHED = Path(__file__).with_name("published.csv")
CREDIT = (
    "Measured on PVC, mostly a Max 1100, by the nightly runs of oneapi-src/unified-runtime "
    "(branch benchmark-results, 97a6c64c8), with intel/compute-benchmarks."
)
_MAX_MIB, _MAX_CASES = 1, 1000
_REQUIRED = "benchmark", "adapter", "parameters"
_US_PER_UNIT = {"": 1, "us": 1, "\N{GREEK SMALL LETTER MU}s": 1, "ns": 1e-3, "ms": 1e3, "s": 1e6}
_ABOUT_UNITS = re.compile(r"^((time|value|measurement)[ _-]?)?(units?|uom)( of \w+)?$")
_VALUE_WITH_UNIT = re.compile(r"value[ _\[(]+(?:in )?([^\W_]?s)[\])]?")
_VARIABLE_STARTS = "UR_", "SYCL_"
_LEAST_US, _MOST_US = 1e-3, 1e12

Row = dict[str, str]


@frozen
class Case:
    benchmark: str
    adapter: str
    parameters: str
    """As the file spells them."""
    values: Mapping[str, int]
    """Every parameter of the family, defaults included."""
    env: Mapping[str, str]
    measured_us: float | None
    place: str


def read_cases(path: str | Path = PUBLISHED) -> list[Case]:
    """Return the file's rows in order. Raises `InputError`."""
    rows, delimiter = _read_rows(path)
    mark = _decimal_mark(path, [row.get("value", "") for row in rows.values()], delimiter)
    cases = []
    for line, row in rows.items():
        place = f"{path}, line {line}"
        try:
            cases.append(_case(row, mark, place))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return cases


def _read_rows(path: str | Path) -> tuple[dict[int, Row], str]:
    """Return the rows under the header by their first line, and the delimiter."""
    lines = io.StringIO(read_text(path, "file of cases", _MAX_MIB), newline="").readlines()
    for start, line in enumerate(lines, 1):
        for delimiter in ",;\t" if _REQUIRED[0] in line.lower() else "":
            header = [cell.strip('" \t\r\n').casefold() for cell in line.split(delimiter)]
            if set(_REQUIRED) <= set(header):
                (_, header), *rows = _cells(path, start, lines[start - 1 :], delimiter).items()
                return _named(path, header, {n: c for n, c in rows if any(c)}), delimiter
    raise InputError(f"{path} has no header row with the columns {', '.join(_REQUIRED)}")


def _cells(path: str | Path, first: int, lines: list[str], delimiter: str) -> dict[int, list[str]]:
    """Return the rows in `lines` by their line. The first has the number `first`."""
    # A strict reader finds a quote that is left open, but also refuses spaces after a closed one.
    tidy = (re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', line) for line in lines)
    reader = csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True)
    swallowed = re.compile(rf"[\r\n](.*{delimiter})? *({'|'.join(FAMILIES)}) *{delimiter}")
    rows, line = {}, first
    try:
        for cells in reader:
            if any(swallowed.search(cell) for cell in cells):
                raise csv.Error("a cell holds the rows below it")
            rows[line], line = [cell.strip() for cell in cells], first + reader.line_num
    except csv.Error as error:
        problem = f"a double quote is not closed at the end of its cell ({error})"
        raise InputError(f"{path}, line {line}: {problem}") from None
    return rows


def _named(path: str | Path, header: list[str], lines: Mapping[int, list[str]]) -> dict[int, Row]:
    header = ["unit" if _ABOUT_UNITS.search(name) else name for name in map(str.casefold, header)]
    defaults = {}
    for index, name in enumerate(header):
        if with_unit := _VALUE_WITH_UNIT.fullmatch(name):
            header[index], defaults["unit"] = "value", with_unit[1]
    for name in (*_REQUIRED, "value", "unit"):
        if header.count(name) > 1:
            raise InputError(f"{path} has more than one column called {name}")
    if not 1 <= len(lines) <= _MAX_CASES:
        raise InputError(f"{path} has {len(lines):,} cases; give 1 to {_MAX_CASES:,}")
    for line, cells in lines.items():
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line} has more cells than the header. Put double quotes round "
                "a cell that holds the delimiter, such as the parameters"
            )
    return {
        line: defaults | {name: cell for name, cell in zip(header, cells, strict=False) if cell}
        for line, cells in lines.items()
    }


def _decimal_mark(path: str | Path, numbers: Sequence[str], delimiter: str) -> str:
    """Go by a number that can be read only one way, or else by the delimiter's custom."""
    for number in numbers:
        marks = re.findall("[.,]", number)
        could_group = re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*", number)
        if marks and not could_group:
            return str(marks[-1])
    with_comma = next((number for number in numbers if "," in number), None)
    if with_comma and delimiter != ";":
        raise InputError(
            f"{path}: the comma in {with_comma!r} could be a decimal mark or set off thousands. "
            "Write the values as in 1234.5"
        )
    return "," if with_comma else "."


def _case(row: Row, mark: str, place: str) -> Case:
    name, adapter, parameters = (row.get(column, "") for column in _REQUIRED)
    if name not in FAMILIES:
        raise InputError.unknown("benchmark", name, FAMILIES)
    api, family = row.get("api", "").upper(), FAMILIES[name]
    adapter = adapter.lower() or NO_ADAPTER
    if adapter not in ADAPTERS:
        raise InputError.unknown("adapter", adapter, ADAPTERS)
    if api not in ("", "L0" if adapter == NO_ADAPTER else "UR"):
        raise InputError(f"the api is {api!r}; give L0 with the adapter none, or UR with v1 or v2")
    if family.benchmark(adapter) is None:
        valid = " or ".join(each for each in ADAPTERS if family.benchmark(each))
        raise InputError(f"{name} runs only with the adapter {valid}, not {adapter}")
    values, env = _parameters(parameters, family)
    return Case(name, adapter, parameters, values, env, _microseconds(row, mark), place)


def _parameters(text: str, family: Family) -> tuple[dict[str, int], dict[str, str]]:
    values: dict[str, int] = {}
    env: dict[str, str] = {}
    for assignment in filter(str.strip, text.split(";")):
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals:
            raise InputError(f"parameters are NAME=VALUE with ; between, not {assignment!r}")
        if name in values or name in env:
            raise InputError(f"the parameter {name} is given twice")
        if name.startswith(_VARIABLE_STARTS):
            env[name] = value
            continue
        if name not in family.parameters:
            raise InputError.unknown("parameter", name, family.parameters)
        _, least, most = family.parameters[name]
        if not (re.fullmatch("[0-9]{1,20}", value) and least <= int(value) <= most):
            raise InputError(f"{name} takes a whole number from {least} to {most:,}, not {value!r}")
        values[name] = int(value)
    return {name: each.default for name, each in family.parameters.items()} | values, env


def _microseconds(row: Row, mark: str) -> float | None:
    text, unit = row.get("value", ""), row.get("unit", "").casefold()
    if not text:
        return None
    if unit not in _US_PER_UNIT:
        raise InputError.unknown("unit", unit, filter(None, _US_PER_UNIT))
    groups = r"[\s']|" + ("," if mark == "." else r"\.")
    whole = rf"[0-9]*|[0-9]{{1,3}}(({groups})[0-9]{{3}})+"
    if re.fullmatch(rf"(?=.?[0-9])({whole})([{mark}][0-9]*)?([eE][-+]?[0-9]{{1,3}})?", text):
        time_us = float(re.sub(groups, "", text).replace(mark, ".")) * _US_PER_UNIT[unit]
        if _LEAST_US <= time_us <= _MOST_US:
            return time_us
    raise InputError(f"the value {text!r} is not a time of 1 ns or more, written as in 12{mark}5")
