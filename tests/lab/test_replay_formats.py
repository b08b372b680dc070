"""Logs as people have them give the result of the clean file, or a message with the cause."""

import gzip
import json
import re

import pytest
from log_rig import DATA, Log, replay_text, rules_of, text_of

from l0lab import Setup, replay_log
from l0sim import InputError

WITH_VALUES = sorted(path.name for path in DATA.glob("dpctl*")) + sorted(
    path.name for path in DATA.glob("ur-basic*tracing-layer*")
)
SAMPLES = [
    "ur-basic_2025.0.0-v1_tracing-layer.log",
    "ur-basic_2026.2.1-v1_tracing-layer.log",
    "dpctl_2025.0.4-v1_SYCL_UR_TRACE-2.log",
    "blocking-busy-2025.2.2.log",
]
BASIC = text_of(SAMPLES[1])


def each_line(template):
    return lambda text: "".join(template.format(line) for line in text.splitlines())


def windows_pointers(text):
    return re.sub(r"0x([0-9a-f]+)", lambda match: f"{int(match[1], 16):016X}", text)


def numbered(template):
    return lambda text: "".join(template(n, x) + "\n" for n, x in enumerate(text.splitlines(), 1))


def docker(text):
    record = json.dumps({"log": text, "stream": "stdout", "time": "2025-09-09T09:01:28.403Z"})
    return record.replace("<", "\\u003c").replace(">", "\\u003e")


VARIATIONS = {
    "epoch": numbered(lambda n, line: f"[{1735441234 + n // 7}] {line}"),
    "seconds": numbered(lambda n, line: f"[{n // 7}] {line}"),
    "threads": numbered(lambda n, line: f"[{4000 + n % 3}] {line}"),
    "grep -n": numbered(lambda n, line: f"{n}:{line}"),
    "grep -Hn": numbered(lambda n, line: f"out.txt:{n}:{line}"),
    "ctest": each_line("7: {}\n"),
    "Docker": numbered(lambda _, line: docker(f"{line}\n")),
    "gzip by any name": lambda text: gzip.compress(text.encode()),
    "CRLF": each_line("{}\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "Windows pointers": windows_pointers,
    "all of Windows": lambda text: "\ufeff" + windows_pointers(text).replace("\n", "\r\n"),
    "no last newline": str.rstrip,
    "no semicolons": lambda text: text.replace(";\n", "\n"),
    "CI timestamps and lit": each_line("2025-09-09T09:01:28.4039976Z # | {}\n"),
    "Jenkins": each_line("[2025-09-09T09:01:28.403Z] {}\n"),
    "clock": each_line("[09:01:28] {}\n"),
    "Intel MPI": each_line("[3] {}\n"),
    "Open MPI": each_line("[1,3]<stdout>:{}\n"),
    "Slurm": each_line(" 3: {}\n"),
    "PALS": each_line("x1921c0s0b0n0 3: {}\n"),
    "torchrun": each_line("[rank3]: {}\n"),
    "colour": lambda text: re.sub(r"(ur\w+|UR_RESULT_\w+)", "\x1b[1;32m\\1\x1b[0m", text),
    "a progress bar": each_line("50%\r75%\r{}\n"),
    "Latin-1 output": lambda text: ("d\xe9but " + text).encode("latin-1"),
}


def replay(folder, text, **options):
    return replay_text(folder, text, defects="blocking-copy-left-in-batch", **options)


def calls_of(run):
    return run.ur_calls, run.ze_calls, rules_of(run)


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("name", WITH_VALUES)
def test_every_format_replays_with_no_error(name, adapter):
    run = replay_log(DATA / name, Setup(adapter=adapter, schedule="lazy"))
    assert rules_of(run) == ["UR-CONTEXT-KEPT"] * name.startswith("dpctl")
    assert run.ze_calls["zeCommandListAppendMemoryCopy"] == run.ur_calls["urEnqueueUSMMemcpy"]


@pytest.mark.parametrize("name", [name for name in WITH_VALUES if "SYCL_UR_TRACE" in name])
def test_the_adapters_own_lines_change_nothing(name):
    clean = replay_log(DATA / re.sub(r"SYCL_UR_TRACE-\w+", "tracing-layer", name))
    traced = replay_log(DATA / name)
    # SYCL_UR_TRACE=-1 also logs the loader's own teardown.
    assert traced.ur_calls.pop("urLoaderTearDown", 0) == ("minus1" in name)
    assert calls_of(traced) == calls_of(clean)


@pytest.mark.parametrize("variation", VARIATIONS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_variation_gives_the_same_report(name, variation, tmp_path):
    text = text_of(name)
    assert replay(tmp_path, VARIATIONS[variation](text)) == replay(tmp_path, text)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("output", ["step 3: loss (0.5) -> {ok}", "f(.x = 1)", "<--- urX(", ""])
def test_the_programs_own_output_between_lines(name, output, tmp_path):
    text = text_of(name)
    noisy = replay(tmp_path, text.replace("\n", f"\n{output}\n"))
    assert calls_of(noisy) == calls_of(replay(tmp_path, text))


def test_line_numbers_are_the_files(tmp_path):
    text = "\n\x0c\x1c\u2028\r\n" + text_of(SAMPLES[3])
    (error,) = replay(tmp_path, text).errors
    line = text.split("\n")[int(error.locations[0].removeprefix("app.log:")) - 1]
    assert "<--- urEnqueueUSMMemcpy" in line
    assert ".blocking = 1" in line


@pytest.mark.parametrize("prefix", ["", "2025-09-09T09:01:28.4039976Z # | ", "[0] "])
@pytest.mark.parametrize("argument", [".pSrc", ".size", ".phEvent"])
def test_an_adapter_line_inside_the_arguments(argument, prefix, tmp_path):
    split = BASIC.replace(f"{argument} = ", f"UR ---> f(Queue)\nUR <--- f(Queue)(0)\n{argument} = ")
    run = replay(tmp_path, each_line(prefix + "{}\n")(split))
    assert calls_of(run) == calls_of(replay(tmp_path, BASIC))


def test_a_line_that_docker_has_split(tmp_path):
    pieces = (piece for line in BASIC.splitlines(True) for piece in (line[:50], line[50:]) if piece)
    run = replay(tmp_path, "".join(docker(piece) + "\n" for piece in pieces))
    assert calls_of(run) == calls_of(replay(tmp_path, BASIC))


@pytest.mark.parametrize(
    ("begin", "end"),
    [("", r"\1"), ("", r"\1 (1.5us)"), (r"begin(7) - \1(.x = 0);", r"end(7) - \1")],
    ids=["plain", "--profiling", "--begin"],
)
def test_the_format_of_urtrace(begin, end, tmp_path):
    text = re.sub(r"   <--- (.*)", end, re.sub(r"   ---> (\w+)", begin, BASIC))
    assert "---" not in text
    assert replay(tmp_path, text) == replay(tmp_path, BASIC)


def test_a_flood_of_empty_lines_is_passed_over(tmp_path):
    flood = gzip.compress(b"\n" * 10**7)
    run = replay(tmp_path, flood + gzip.compress(text_of(SAMPLES[3]).encode()))
    assert run.errors[0].locations == ["app.log:10000032"]
    with pytest.raises(InputError, match="holds no UR call"):
        replay(tmp_path, flood)
    with pytest.raises(InputError, match="past the limit of 256 MiB"):
        replay(tmp_path, flood * 1000)


def test_a_gzipped_log_whole_or_cut(tmp_path):
    packed = gzip.compress(text_of("random-v1-flags-1.log").encode())
    whole = replay(tmp_path, packed, name="APP.LOG.GZ")
    assert calls_of(whole) == calls_of(replay(tmp_path, gzip.decompress(packed)))
    cut = replay_text(tmp_path, packed[:-200], name="app.log.gz")
    assert 0 < sum(cut.ur_calls.values()) < sum(whole.ur_calls.values())
    assert cut.findings == []


def two_ranks():
    first, second = BASIC.splitlines(), text_of(SAMPLES[3]).splitlines()
    lines = [(n, f"[{r}] {x}\n") for r, xs in ((0, first), (12, second)) for n, x in enumerate(xs)]
    return "".join(line for _, line in sorted(lines))


@pytest.mark.parametrize("start", [0, 4], ids=["whole", "cut inside the first prefix"])
def test_several_ranks_need_a_choice(start, tmp_path):
    text = two_ranks()[start:]
    with pytest.raises(InputError, match=r"several ranks \(0, 12\).*--rank 0"):
        replay(tmp_path, text)
    with pytest.raises(InputError, match=r"no call of rank 1\. Its ranks: 0, 12"):
        replay(tmp_path, text, rank=1)
    for rank, alone in ((0, BASIC), (12, text_of(SAMPLES[3]))):
        assert calls_of(replay(tmp_path, text, rank=rank)) == calls_of(replay(tmp_path, alone))


def test_a_rank_cannot_be_chosen_from_a_log_without_any(tmp_path):
    with pytest.raises(InputError, match="no rank prefixes"):
        replay(tmp_path, BASIC, rank=0)


def test_threads_are_replayed_in_the_order_in_which_their_calls_returned(tmp_path):
    log = Log()
    queues, blocks = (log.queue(), log.queue()), (log.usm(), log.usm())
    log.wait(log.fill(queues[0], blocks[0]))
    log.fill(queues[1], blocks[1])
    log.lines.append(log.lines.pop(-3))
    overlapping = replay_text(tmp_path, log.end())
    assert overlapping.findings == []
    assert "in the order in which they returned" in overlapping.notes[0]


def test_an_address_can_be_given_out_again_before_its_release_is_logged(tmp_path):
    log = Log()
    queue, memory = log.queue(), log.usm()
    first = log.fill(queue, memory)
    second = log.fill(queue, memory)
    log.call("EventRelease", hEvent=first)
    del log.owned[-2]
    log.wait(second)
    assert replay_text(tmp_path, log.end().replace(second, first)).findings == []


def test_threads_that_write_their_calls_in_pieces_are_refused(tmp_path):
    text = "---> urQueueFinish---> urQueueFlush\n" + "(.hQueue = 0x20) -> UR_RESULT_SUCCESS;\n" * 2
    with pytest.raises(InputError, match=r"app.log:2: .*several threads"):
        replay_text(tmp_path, text)


LEAK_TABLE = """Check balance of create/destroy calls
   zeEventCreate = 1     \\--->     zeEventDestroy = 0     ---> LEAK = 1
"""
UNUSABLE = {
    "empty": b"",
    "binary": bytes(range(256)) * 40,
    "leak table": LEAK_TABLE,
    "UR_L0_DEBUG": text_of("ur-basic_2025.0.0-v1_UR_L0_DEBUG-1.log"),
    "SYCL_UR_TRACE without SYCL": text_of("ur-basic_2025.0.0-v1_SYCL_UR_TRACE-2.log"),
    "only discovery": BASIC[: BASIC.index("   ---> urDeviceGet")],
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_a_file_with_nothing_to_replay_says_how_to_record_one(name, tmp_path):
    with pytest.raises(InputError, match="UR_ENABLE_LAYERS=UR_LAYER_TRACING UR_LOG_TRACING"):
        replay_text(tmp_path, UNUSABLE[name])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("app.log", BASIC.encode("utf-16"), "UTF-16"),
        ("app.log", BASIC.encode("utf-16-be"), "UTF-16"),
        ("app.log.gz", BASIC, "Not a gzipped file"),
        ("app.log", "\n" + "x" * 5 * 2**20, "app.log:2: .* limit of 4 MiB"),
        ("app.log", "<--- urEventWait(.x = " + "{(" * 500_000, "limit of 64 brackets"),
        ("app.log", BASIC.replace(".size = 64", ".size = many"), "app.log:18: .*size = 'many'"),
        ("app.log", BASIC.replace(".pDst", ".pOther"), "app.log:24: .*lacks its argument pDst"),
    ],
    ids=["UTF-16", "big-endian", "not gzip", "long line", "nesting", "bad value", "no argument"],
)
def test_a_refusal_names_its_cause(name, content, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        replay_text(tmp_path, content, name=name)
