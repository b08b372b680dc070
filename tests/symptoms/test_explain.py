"""`l0sim explain` on texts in the shapes that people paste."""

import gzip
import json
from pathlib import Path

import pytest
from cli_rig import l0sim
from hypothesis import given, settings
from hypothesis import strategies as st

from l0lab.symptoms.explanation import Explanation

TEXTS = {path.stem: path.read_text() for path in (Path(__file__).parent / "texts").glob("*.log")}
LOG = Path(__file__).parents[2] / "examples/mixed-kinds-2025.0.3.log"


def table(heading="Check balance of create/destroy calls", **rows):
    lines = [heading, "-" * 58]
    for kind, (made, destroyed) in rows.items():
        leak = f" ---> LEAK = {made - destroyed}" * (made != destroyed)
        lines.append(f"  ze{kind}Create = {made}   \\--->   ze{kind}Destroy = {destroyed}{leak}")
    return "\n".join(lines) + "\n"


TEXTS |= {
    "one leaked event": table(Context=(1, 1), EventPool=(1, 1), Event=(1, 0), Fence=(0, 0)),
    "the loader's table": table(Context=(1, 1), EventPool=(1, 1))
    + "zeEventCreate = 9 |\nzexCounterBasedEventCreate2 = 0 \\---> zeEventDestroy = 7\n"
    + "zeMemAllocDevice = 2 \\---> zeMemFree = 2\n",
    "a kept context": table(Context=(1, 0), Module=(1, 0), Kernel=(1, 0), EventPool=(1, 0)),
    "an old table": table("ZE_DEBUG=4: check balance", Context=(1, 1), CommandQueue=(1, 0)),
    "a healthy table": table(Context=(1, 1), EventPool=(1, 1), Event=(3, 3)),
    "a proxy": "ur_die: The host-visible proxy event missing\nAborted (core dumped)\n",
    "no times": "what():  level_zero backend failed with error: 17 "
    "(UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE)\n",
    "a lost device": "Native API returns: 20 (UR_RESULT_ERROR_DEVICE_LOST)\n",
    "no memory": "RuntimeError: Native API returns: 38 (UR_RESULT_ERROR_OUT_OF_HOST_MEMORY)\n",
    "a sanitizer": "==7==ERROR: AddressSanitizer: SEGV on unknown address 0x10\n"
    "    #0 0x7f01 in ur::level_zero::urEventCreateWithNativeHandle(unsigned long) "
    "source/adapters/level_zero/event.cpp:9\n    #1 0x7f02 in main app.cpp:3\n",
    "a stuck thread": "#0  0x00007f10 in sched_yield () from /lib/libc.so.6\n"
    "#1  0x00007f20 in ?? () from /usr/lib/libze_intel_gpu.so.1\n"
    "#2  0x00007f30 in ur::level_zero::urEventWait(unsigned int, ur_event_handle_t_* const*) ()\n"
    "   from /opt/lib/libur_adapter_level_zero_v2.so.0\n",
    "inside a barrier": "   <--- urEnqueueUSMMemcpy(.hQueue = 0x10) -> UR_RESULT_SUCCESS;\n"
    "   ---> urEnqueueEventsWaitWithBarrierExt\nUR ---> List.createAndRetainUrZeEventList(0)\n",
    "a wait that returned": "[ze_loader] [trace] zeCommandListHostSynchronize(hCommandList, t)\n"
    "UR ---> commandListManagersLocked[i].releaseSubmittedKernels()\n",
}
UNRELATED = [
    "",
    "My program hangs and leaks memory, and then it crashes with a segmentation fault.\n",
    "terminate called after throwing an instance of 'std::bad_alloc'\ndouble free or corruption\n",
    'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 0x70000002\n',
    "Program received signal SIGSEGV.\n#0  0x0000000000000000 in ?? ()\n#1  0x0040 in main ()\n",
    "#0  0x7f10 in sched_yield () from libc.so.6\n#1  0x7f20 in urEventWait () from "
    "libur_adapter_cuda.so.0\n",
    "cuda backend failed with error: 39 (UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)\n",
    "[trace] ERROR (ZE_RESULT_ERROR_INVALID_ARGUMENT) in zeDriverGetExtensionFunctionAddress()\n",
    "See #12 (the one about urEventWait) and #13.\n",
]


def answer(text):
    return Explanation.of(text).as_data()


def names(text):
    return [each["entry"] for each in answer(text)["candidates"]]


@pytest.mark.parametrize(
    ("name", "shows", "entry"),
    [
        ("abort_text", "released once too often", "barrier-event-released-twice"),
        ("leak_table", "The leak table balances", "event-cache-mixed-kinds"),
        ("a proxy", "the host cannot see", "barrier-hands-out-hidden-event"),
        ("no times", "needs the profiling flag", "batched-queue-has-no-times"),
        ("a sanitizer", "crash in urEventCreateWithNativeHandle", "native-event-null-properties"),
        ("a stuck thread", "waits for the device", "batch-not-submitted-for-immediate-queue"),
        ("one leaked event", "1 of 1 event", "events-wait-out-event-leak"),
        ("the loader's table", "2 of 9 events", "barrier-without-event-leaks-last"),
    ],
)
def test_it_says_what_a_text_shows_and_what_fits(name, shows, entry):
    assert shows in " ".join(answer(TEXTS[name])["shows"])
    assert entry in names(TEXTS[name])[:3]


@pytest.mark.parametrize(
    ("name", "shows"),
    [
        ("backtrace", "called through a null pointer"),
        ("a kept context", "its caches go only with it"),
        ("a healthy table", "The leak table balances"),
        ("a lost device", "The device was reset"),
        ("a wait that returned", "does not end in a wait"),
    ],
)
def test_it_explains_what_no_entry_fits(name, shows):
    assert shows in " ".join(answer(TEXTS[name])["shows"])
    assert names(TEXTS[name]) == []
    assert "No entry of the catalogue fits." in Explanation.of(TEXTS[name]).render()


def test_it_names_the_event_that_was_last_waited_for_and_what_should_signal_it():
    shows = " ".join(answer(TEXTS["l0_debug"])["shows"])
    assert "11751426172800" in shows
    assert "The last zeCommandListAppendSignalEvent should" in shows
    of_the_copy = TEXTS["l0_debug"].replace("ZeEvent = 11751426172800", "ZeEvent = 11751426148672")
    assert "zeCommandListAppendMemoryCopy signals it" in " ".join(answer(of_the_copy)["shows"])


def test_it_names_the_call_that_has_not_returned():
    shows = answer(TEXTS["inside a barrier"])["shows"][0]
    assert "inside urEnqueueEventsWaitWithBarrierExt, in its step createAndRetain" in shows


def test_memory_that_runs_out_points_to_what_piles_up():
    assert names(TEXTS["no memory"])[0] == "command-buffer-events-pile-up"
    assert "profiling-events-never-reused" in names("oneapi/compiler/2026.2 " + TEXTS["no memory"])


def test_a_release_and_an_adapter_rule_entries_out():
    assert names("/opt/intel/oneapi/compiler/2026.2/lib\n" + TEXTS["abort_text"]) == []
    assert names("/opt/intel/oneapi/compiler/2025.3/lib\n" + TEXTS["abort_text"]) != []
    assert names("UR_LOADER_USE_LEVEL_ZERO_V2=1 ./app\n" + TEXTS["a proxy"]) == []
    assert "older than 2025.0.0" in answer(TEXTS["an old table"])["shows"][-1]


def test_a_variable_puts_the_entry_that_takes_it_first():
    text = "$ SYCL_PI_LEVEL_ZERO_DEVICE_SCOPE_EVENTS=2 ./app\n" + TEXTS["a proxy"]
    assert names(text)[0] == "batch-proxy-missing-aborts"
    assert answer(text)["next"].startswith("UR_L0_DEVICE_SCOPE_EVENTS=2 l0sim exec ")


def test_a_report_may_hold_several_symptoms():
    both = answer(TEXTS["one leaked event"] + "\nLater on:\n" + TEXTS["abort_text"])
    assert ["aborted" in both["shows"][0], "never destroyed" in both["shows"][1]] == [True, True]


@pytest.mark.parametrize(
    "frames",
    [
        "    frame #0: 0x7f01 libur_adapter_level_zero.so.0`ur::level_zero::{0}(unsigned long) + 9",
        "==41==    at 0x4C2F: ur::level_zero::{0}(unsigned long) (event.cpp:9)",
        "/opt/lib/libur_adapter_level_zero.so.0(_ZN2ur10level_zero29{0}Em+0x2f)[0x7f01]",
        " #0 0x00007f01 ur::level_zero::{0}(unsigned long) (/opt/libur_adapter_level_zero.so+0x1)",
        "#0  ur::level_zero::{0} (NativeEvent=1, Properties=0x0) at level_zero/event.cpp:9",
        "3  libur_adapter_level_zero.so.0 0x00007f531cc6bb5f ur::level_zero::{0}(long) + 31",
        "ur_adapter_level_zero.dll!ur::level_zero::{0}(unsigned __int64 NativeEvent) Line 9",
    ],
    ids=["lldb", "valgrind", "glibc", "llvm", "gdb with lines", "llvm with no tool", "windows"],
)
def test_each_debugger_has_the_same_crash(frames):
    text = "Segmentation fault\n" + frames.format("urEventCreateWithNativeHandle")
    assert names(text)[0] == "native-event-null-properties"


@pytest.mark.parametrize("text", UNRELATED)
def test_unrelated_text_gives_no_candidate(text):
    assert names(text) == []
    assert Explanation.of(text).evidence.symptoms == []


PREFIXES = "", "> ", "[rank3]: ", "2025-09-09T09:01:28.4039976Z # | ", "12: ", "    ", "web_1  | "
PROSE = st.lists(st.sampled_from([*UNRELATED[:2], "```\n", "Any idea? 😀\n", "### Steps\n"]))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    name=st.sampled_from(sorted(TEXTS)),
    prefix=st.sampled_from(PREFIXES),
    end=st.sampled_from(["\n", "\r\n", "\r", " \n", "\r\r\n"]),
    colour=st.sampled_from([("", ""), ("\x1b[1;31m", "\x1b[0m"), ("^[[32m", "^[[m")]),
    prose=st.tuples(PROSE, PROSE),
)
def test_dressing_does_not_change_the_answer(name, prefix, end, colour, prose):
    lines = (prefix + line.join(colour) + end for line in TEXTS[name].splitlines())
    assert answer("".join([*prose[0], *lines, *prose[1]])) == answer(TEXTS[name])


PIECES = sorted({word for text in TEXTS.values() for word in text.splitlines(True) + text.split()})


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=30))
def test_no_text_gives_a_traceback(pieces):
    explanation = Explanation.of("".join(pieces))
    assert explanation.render().count("\nnext: ") == 1
    assert len(json.loads(json.dumps(explanation.as_data()))["candidates"]) <= 5


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: b"\xe9\xff" + text.replace(">", "&gt;").encode(),
        lambda text: "".join(json.dumps({"log": s}) + "\n" for s in text.splitlines(True)).encode(),
    ],
    ids=["a mark", "UTF-16", "gzip", "a web page", "Docker"],
)
def test_a_file_as_it_is_really_saved(here, save):
    Path("pasted").write_bytes(save(TEXTS["l0_debug"]))
    result = l0sim("explain", "pasted", "--json", "-")
    assert (result.exit_code, json.loads(result.stdout)) == (0, answer(TEXTS["l0_debug"]))


def test_a_candidate_has_its_releases_link_and_workaround(here):
    Path("pasted").write_text(TEXTS["abort_text"])
    said = l0sim("explain", "pasted").stdout
    assert "releases: 2025.2.0 to 2026.1.2; fixed in 2026.2.0" in said
    assert "upstream: https://github.com/intel/llvm/issues/21871" in said
    assert "workaround: UR_LOADER_USE_LEVEL_ZERO_V2=1" in said


def test_a_log_is_sent_to_replay_and_other_texts_come_from_there(here):
    assert f"next: l0sim replay {LOG}" in l0sim("explain", LOG).stdout
    Path("pasted").write_text(TEXTS["l0_debug"])
    result = l0sim("replay", "pasted")
    assert (result.exit_code, "`l0sim explain`" in result.stderr) == (2, True)


def test_bad_input_is_refused_and_kept(here, monkeypatch):
    assert l0sim("explain", "nothing").exit_code == 2
    Path("pasted").write_text("x\n" * 2**20)
    assert l0sim("explain", "pasted", "--json", "pasted").exit_code == 2
    monkeypatch.setattr("l0lab.commands.explain._MAX_MIB", 1)
    assert "larger than the limit of 1 MiB" in l0sim("explain", "pasted").stderr
