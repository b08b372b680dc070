import json

import pytest
from click.testing import CliRunner

from l0lab.bench.hardware.cases import read_cases
from l0lab.cli import main
from l0sim import load_profile

HEADER = "benchmark,adapter,parameters,value\n"
CLEAN = HEADER + "SubmitKernel,v2,Ioq=0;NumKernels=900,1234.5\nEmptyKernel,none,wgc=1,4.167\n"
ROW = "EmptyKernel,none,wgs=64,"
NOTED = "benchmark,adapter,parameters,value,note\n" + ROW
SAVED = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title and empty rows": "My runs,,,\n\n" + CLEAN.replace("5\n", "5\n,,,\n\n"),
    "semicolons and decimal commas": "sep=;\nbenchmark;adapter;parameters;value\n"
    'SubmitKernel;v2;"Ioq=0;NumKernels=900";1.234,5\nEmptyKernel;none;wgc=1;4,167\n',
    "tabs": CLEAN.replace(",", "\t"),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "a column of units": HEADER.replace("\n", ",Units\n")
    + "SubmitKernel,v2,Ioq=0;NumKernels=900,1234.5,\N{GREEK SMALL LETTER MU}s\n"
    "EmptyKernel,none,wgc=1,4167,ns\n",
    "a micro sign": CLEAN.replace("value", "value,unit").replace("5\n", "5,\N{MICRO SIGN}s\n"),
    "the unit in the header": CLEAN.replace("value", "Value (ms)")
    .replace("1234.5", "1.2345")
    .replace("4.167", "0.004167"),
    "notes with quotes and lines": CLEAN.replace("value", "value,note")
    .replace("5\n", '5,"5"" disk,\nslow" \n')
    .replace("7\n", '7,a 5" disk\n'),
    "reordered, with units": "Value, Unit,Parameters,note,Benchmark,Adapter\n"
    "1.2345,ms,Ioq=0;NumKernels=900,x,SubmitKernel,v2\n4167,ns,wgc=1,,EmptyKernel,none\n",
}


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *words):
        (tmp_path / "cases.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return CliRunner().invoke(main, ["bench", "hardware", "--cases", "cases.csv", *words])

    return run


def test_the_report_has_each_case_in_the_files_order(bench):
    data = json.loads(bench(CLEAN + "SubmitGraph,v1,,\n", "--json", "-").stdout)
    keys = "benchmark", "adapter", "parameters", "measured_us"
    assert data["format"] == 1
    assert [tuple(case[key] for key in keys) for case in data["cases"]] == [
        ("SubmitKernel", "v2", "Ioq=0;NumKernels=900", 1234.5),
        ("EmptyKernel", "none", "wgc=1", 4.167),
        ("SubmitGraph", "v1", "", None),
    ]
    assert data["cases"][1]["simulated_us"] == pytest.approx(4.167, rel=0.1)


def test_the_measured_value_has_no_part_in_the_simulated_one(bench):
    texts = CLEAN, CLEAN.replace("4.167", "99")
    first, second = (json.loads(bench(text, "--json", "-").stdout)["cases"][1] for text in texts)
    assert first["simulated_us"] == second["simulated_us"]


def test_a_fitted_profile_serves_as_a_device(bench):
    slow = HEADER + "SubmitKernel,none,Ioq=0,30\n"
    assert bench(slow, "--fit", "mine.toml", "--device", "pvc").exit_code == 0
    data = json.loads(bench(slow, "--device", "mine.toml", "--json", "-").stdout)
    assert data["cases"][0]["simulated_us"] == pytest.approx(30, rel=0.03)
    assert load_profile("mine.toml").costs.kernel_ns == load_profile("pvc").costs.kernel_ns


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_spreadsheets_file_reads_as_the_clean_one(tmp_path, text):
    (path := tmp_path / "cases.csv").write_bytes(text.encode())
    assert [(case.parameters, case.measured_us) for case in read_cases(path)] == [
        ("Ioq=0;NumKernels=900", pytest.approx(1234.5)),
        ("wgc=1", pytest.approx(4.167)),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "SubmitKernal,v1,,1", "line 2: unknown benchmark 'SubmitKernal'. Did you mean"),
        (HEADER + "SubmitKernel,v1,ioq=1,1", "unknown parameter 'ioq'"),
        (HEADER + "SubmitKernel,v1,UR_L0_NOTHING=1,1", "line 2: unknown variable"),
        (HEADER + "SubmitKernel,./build,,1", "unknown adapter"),
        (HEADER + "SubmitKernel,v1,Ioq=2,1", "Ioq takes a whole number from 0 to 1"),
        (HEADER + "SubmitKernel,v1,Ioq=1;Ioq=0,1", "given twice"),
        (HEADER + "SubmitKernel,v1,Ioq,1", "NAME=VALUE"),
        (HEADER + "EmptyKernel,v1,,1", "only with the adapter none"),
        (HEADER + "EmptyKernel,none,wgs=2048,1", "a group holds 1 to 1024"),
        (HEADER + "MemcpyExecute,v1,NumThreads=256;NumOpsPerThread=999,1", "over 100,000"),
        (HEADER + "EmptyKernel,none,,nan", "not a time"),
        (HEADER + "EmptyKernel,none,,0", "not a time"),
        (HEADER + "EmptyKernel,none,,4,2", "more cells than the header"),
        (HEADER + 'EmptyKernel,none,,"4,167"', "could be"),
        (HEADER + 'EmptyKernel,none,,4.2\nEmptyKernel,none,,"4,2"', "line 3: the value '4,2'"),
        ("benchmark;adapter;value;parameters\nSubmitKernel;v1;1;Ioq=1;UseEvents=1", "quotes"),
        ("benchmark,api,adapter,parameters\nSubmitKernel,SYCL,v1,", "the api is 'SYCL'"),
        ("benchmark,adapter,parameters,value,unit\nEmptyKernel,none,,1,GB/s", "unknown unit"),
        ("benchmark,adapter,parameters,value,value\nEmptyKernel,none,,1,2", "more than one"),
        (NOTED + '4.1,"5 inch\n' + ROW + "4.2,b\n" + ROW + "4.3,c\n", "line 2: a double quote"),
        (NOTED + "4.1,a\n" + ROW + '4.2,"5 inch\n' + ROW + '4.3,"c"\n', "line 3: a double quote"),
        (NOTED + '4.1,"5 inch\n' + ROW + '4.2,6 inch"\n', "line 2: a double quote"),
        (HEADER, "has 0 cases"),
        ("", "no header row"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        pytest.param(CLEAN + " " * 2**20, "limit of 1 MiB", id="large"),
    ],
)
def test_a_bad_file_names_the_cause(bench, text, cause):
    result = bench(text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--json", "cases.csv"], "is an input"),
        (["--fit", "a", "--json", "a"], "both name"),
        (["--fit", "-"], "takes a file"),
        (["--fit", "a.toml"], "needs measured times"),
    ],
)
def test_a_bad_option_names_the_cause(bench, words, cause):
    result = bench(HEADER + "EmptyKernel,none,,", *words)
    assert result.exit_code == 2
    assert cause in result.stderr
