"""The commands on a machine of different cards."""

import pytest
from cli_rig import BLOCKING, EXAMPLE, l0sim, report, rules_in

# The program lists two platforms, and uses only the second one's device.
LOG = """\
---> urDeviceGet(.hPlatform = 0x10, .DeviceType = UR_DEVICE_TYPE_ALL, .NumEntries = 1, .phDevices = {0x11}, .pNumDevices = nullptr) -> UR_RESULT_SUCCESS;
---> urDeviceGet(.hPlatform = 0x20, .DeviceType = UR_DEVICE_TYPE_ALL, .NumEntries = 1, .phDevices = {0x21}, .pNumDevices = nullptr) -> UR_RESULT_SUCCESS;
---> urContextCreate(.DeviceCount = 1, .phDevices = {0x21}, .pProperties = nullptr, .phContext = 0x1 (0x30)) -> UR_RESULT_SUCCESS;
---> urUSMDeviceAlloc(.hContext = 0x30, .hDevice = 0x21, .pUSMDesc = nullptr, .pool = nullptr, .size = 21474836480, .ppMem = 0x1 (0xff00)) -> UR_RESULT_SUCCESS;
---> urUSMFree(.hContext = 0x30, .pMem = 0xff00) -> UR_RESULT_SUCCESS;
---> urContextRelease(.hContext = 0x30) -> UR_RESULT_SUCCESS;
"""  # noqa: E501


@pytest.mark.parametrize(("device", "fits"), [("bmg,lnl", True), ("lnl,bmg", True), ("bmg", False)])
def test_a_replay_finds_the_device_of_the_second_platform(device, fits, tmp_path):
    (log := tmp_path / "app.log").write_text(LOG)
    _, data = report("replay", log, "--adapter", "v1", "--device", device)
    assert ("REPLAY-RESULT-DIFFERS" not in rules_in(data)) is fits


def test_a_token_repeats_a_failure(here):
    options = "--device", "bmg,lnl", "--defect", BLOCKING
    _, explored = report("explore", EXAMPLE, *options)
    status, again = report("run", EXAMPLE, *options, "--schedule", explored["failure"]["token"])
    assert (status, again["device"]) == (1, "bmg,lnl")
    assert rules_in(again) == rules_in(explored["failure"])


def test_no_output_replaces_a_profile_of_the_list(tmp_path):
    (path := tmp_path / "mine.toml").write_text('base = "bmg"\n')
    result = l0sim("run", EXAMPLE, "--device", f"lnl,{path}:2", "--json", path)
    assert (result.exit_code, path.read_text()) == (2, 'base = "bmg"\n')
