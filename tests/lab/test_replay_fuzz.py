"""However a log is damaged, replay gives a report or an `InputError`."""

import random
import re

from log_rig import replay_text, text_of
from log_samples import every_family

from l0sim import InputError

NUMBERS = ["0", "1", "3", "nullptr", "-1", "4097", str(2**31), str(2**64 - 1), "9" * 30, "0x"]
PIECES = [
    *"(){},;.=\n\0\r",
    "---> ur",
    "<--- ",
    "UR ---> ",
    ") -> UR_RESULT_",
    "[1] ",
    "\x1b[",
    "²",
]
_NUMBER = re.compile(r"\b(?:0x[0-9a-f]+|\d+|nullptr)\b")


def damage(lines, dice):
    n, other = dice.randrange(len(lines)), dice.choice(lines)
    line = lines[n]
    cut, numbers = dice.randrange(len(line) + 1), list(_NUMBER.finditer(line))
    match dice.randrange(12):
        case 0:
            lines[n] = ""
        case 1:
            lines.insert(n, other)
        case 2:
            lines[n] = line[:cut] + dice.choice(PIECES) + line[cut + dice.randrange(4) :]
        case 3:
            lines[n] = line[:cut] + other[dice.randrange(len(other) + 1) :]
        case 4:
            lines[n] = line.replace("SUCCESS", "ERROR_OUT_OF_RESOURCES")
        case 5:
            lines[:n] = []
        case _ if numbers:
            old = dice.choice(numbers)
            new = dice.choice(dice.choice([NUMBERS, _NUMBER.findall(other) or NUMBERS]))
            lines[n] = line[: old.start()] + new + line[old.end() :]


def fuzz(seed, samples, folder):
    dice = random.Random(seed)
    lines = dice.choice(samples).splitlines(keepends=True)
    if dice.randrange(2):
        lines = [line for line in lines if "(" in line]
    for _ in range(dice.randint(1, 5)):
        damage(lines, dice)
    setup = {"adapter": dice.choice(["v1", "v2"]), "schedule": f"random:{seed}"}
    try:
        return "findings" if replay_text(folder, "".join(lines), **setup).findings else "clean"
    except InputError:
        return "refused"


def test_a_damaged_log_never_gives_a_traceback(tmp_path):
    samples = [
        text_of(f"ur-basic_{name}_tracing-layer.log") for name in ("2025.0.0-v1", "2026.2.1-v2")
    ]
    samples += every_family()
    outcomes = {fuzz(seed, samples, tmp_path) for seed in range(500)}
    assert outcomes == {"clean", "findings", "refused"}
