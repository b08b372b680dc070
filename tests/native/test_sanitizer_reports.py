"""A sanitizer's report, as a finding."""

from l0sim import Findings
from l0sim.native import Life
from l0sim.native.sanitizers import SanitizerLog

USE_AFTER_FREE = """\
==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x10 at pc 0x20 bp 0x30 sp 0x40
READ of size 4 at 0x10 thread T0
    #0 {0}+0x30

freed by thread T0 here:
    #0 {0}+0x20

previously allocated by thread T0 here:
    #0 {0}+0x10

SUMMARY: AddressSanitizer: heap-use-after-free
"""


def test_each_side_has_the_role_of_what_it_did(tmp_path):
    log, findings = tmp_path / "log", Findings(lambda: 0)
    log.write_text(USE_AFTER_FREE.format(tmp_path / "app"))
    assert SanitizerLog(str(log), Life(), findings, False).report()
    (finding,) = findings
    assert finding.rule == "SANITIZER-MEMORY"
    assert [side.role for side in finding.sides] == ["freed", "allocated"]
