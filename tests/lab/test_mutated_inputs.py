"""However an input is damaged, the command gives a report or a message, and no traceback."""

import gzip
import json
from importlib.resources import files

import pytest
from cli_rig import EXAMPLE, l0sim
from hypothesis import given, settings
from hypothesis import strategies as st
from log_rig import text_of

LOG = text_of("blocking-busy-2025.2.2.log") + text_of("ur-basic_2025.0.0-v1_tracing-layer.log")
RANKED = "".join(f"7: [{n % 2}] {line}\n" for line in LOG.splitlines() for n in (0, 1))
DOCKER = "".join(json.dumps({"log": line}) + "\n" for line in LOG.splitlines(keepends=True))
KINDS = {
    "log": (LOG, ["replay", "input"]),
    "log on a plain adapter": (text_of("race-native.log"), ["replay", "input", "--adapter=v2"]),
    "gzip": (gzip.compress(LOG.encode(), mtime=0), ["replay", "input", "--adapter=v1"]),
    "ranks": (RANKED, ["replay", "input", "--adapter=v1", "--rank=1"]),
    "Docker": (DOCKER, ["replay", "input", "--adapter=v1"]),
    "token": ("t1:r3.4-s17.4-d2.1", ["run", EXAMPLE, "--schedule"]),
    "seeded schedule": ("pct:7:20", ["run", EXAMPLE, "--schedule"]),
    "profile": (
        files("l0sim.profiles").joinpath("pvc.toml").read_text(),
        ["run", EXAMPLE, "--device=input"],
    ),
    "short profile": (
        'format = 1\nbase = "pvc"\ncards = 2\n[costs]\nkernel_ns = 900\n[driver]\nversion="1.6.1"',
        ["run", EXAMPLE, "--device=input"],
    ),
    "suppressions": (
        'format = 1\n[[suppress]]\nrule = "UR-*"\nmessage="a[0]*"\nlocation="*:1?"\nreason = "x"',
        ["run", EXAMPLE, "--suppress=input"],
    ),
    "cases": (
        'benchmark,adapter,parameters,value,unit\nEmptyKernel,none,"wgc=1;wgs=2",4.2,us\n',
        ["bench", "hardware", "--cases=input"],
    ),
}
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\"'\\.,;:=-[]{}()*0 9\xff"),
    *(
        b"9" * 30,
        b"9" * 5000,
        b"-1",
        b"1e999",
        b"nan",
        b"0x",
        b"nullptr",
        b"true",
        b"[[a]]",
        b"...",
    ),
    *("\u00b2\u0663\ufeff".encode(), b"\\ud800", b"<--- urX(", b") -> UR_RESULT_"),
]
EDITS = st.tuples(st.randoms(use_true_random=True), st.sampled_from(PIECES))


def mutated(data, edits):
    for dice, piece in edits:
        start, other = (dice.randrange(len(data) + 1) for _ in "ab")
        length = dice.choice([0, 1, 1, 2, 8, 200])
        new = dice.choice([piece, piece, b"", data[other : other + length]])
        data = data[:start] + new + data[start + length :]
    return data


@pytest.mark.parametrize("kind", KINDS)
def test_no_mutation_gives_a_traceback(kind, here):
    sample, words = KINDS[kind]
    statuses = set()

    @settings(max_examples=80, derandomize=True, deadline=None, database=None)
    @given(st.lists(EDITS, max_size=3))
    def check(edits):
        data = mutated(sample if isinstance(sample, bytes) else sample.encode(), edits)
        (here / "input").write_bytes(data)
        last = [data.decode(errors="surrogateescape")] * (words[-1] == "--schedule")
        statuses.add(l0sim(*words, *last).exit_code)

    check()
    assert {2} <= statuses <= {0, 1, 2}
    assert statuses & {0, 1}


@pytest.mark.parametrize("option", ["--device", "--suppress"])
@pytest.mark.parametrize("template", ["{} = 1", "[{}]", " [[ {} ]]", "a = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", '"a"', " 'a' "])
def test_a_key_of_many_parts_is_refused_by_its_limit(option, template, part, here):
    (here / "input").write_text("format = 1\n" + template.format(".".join([part] * 50_000)))
    result = l0sim("run", EXAMPLE, option, "input")
    assert (result.exit_code, "line 2 is past the limit" in result.stderr) == (2, True)
