"""Tests what `gpucl check` reports.

Usage: reports.py GPUCL CLASS. Faults needs the one with faulty_driver.c.
"""
import os
import re
import subprocess
import sys
import unittest

COMMAND = sys.argv.pop(1)
STREAMED_STORE = "__builtin_nontemporal_store(v, (space type##n *)(p))"
PLAIN_REMEDY = "to avoid it: GPUCL_SCHEDULE=999"


class Case(unittest.TestCase):
    def check(self, status: int, *words: str, **settings: str) -> str:
        run = subprocess.run([COMMAND, "check", *words], env=os.environ | settings,
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run.stdout + run.stderr

    def expect(self, report: str, *parts: str) -> None:
        self.assertRegex(report, "(?s)" + ".*".join(re.escape(part) for part in parts))


class Faults(Case):
    def test_a_store_that_is_lost(self) -> None:
        fault = {"FAULT_IN": STREAMED_STORE, "FAULT": "(void)0".ljust(len(STREAMED_STORE))}
        self.expect(self.check(0, "non-temporal"), "ok      schedule: non-temporal stores", "1 passed")
        self.expect(self.check(1, "non-temporal", **fault),
                    "gpucl 0.", "host: ", "Portable Computing Language, driver ",
                    "FAILED  schedule: non-temporal stores", "source: function", "arguments: float32[2063]",
                    "; non-temporal stores", "are wrong; number ", ", and should be ", PLAIN_REMEDY,
                    "0 passed, 1 failed")
        self.expect(self.check(0, "non-temporal", **fault, GPUCL_SCHEDULE="999"),
                    "with: GPUCL_SCHEDULE=999", "avoided schedule: non-temporal stores", "0 passed, 0 failed")

    def test_wrong_arithmetic_on_every_schedule(self) -> None:
        report = self.check(1, "arithmetic: division", FAULT_IN=" sqrt(", FAULT=" fabs(")
        self.expect(report, "is 0, and should be -0", "that is Math.sqrt(a) for a = -0 and b = 0",
                    "--mode fallback")
        self.assertNotIn("GPUCL_SCHEDULE=999", report)

    def test_the_report_outlives_a_crash(self) -> None:
        self.expect(self.check(1, "rings, ", FAULT_IN="_tiles_", FAULT="crash"),
                    "FAILED  fusion: rings, in place", "ended the process, with signal 9",
                    "to avoid it: GPUCL_FUSE=0", "FAILED  fusion: rings, staggered", "0 passed, 3 failed")

    def test_and_a_hang(self) -> None:
        self.expect(self.check(1, "schedule: plain", "--timeout", "2", FAULT_IN="__kernel", FAULT="hang"),
                    "FAILED", "it hung: nothing happened for 2 s", "0 passed, 1 failed")

    def test_a_group_that_does_not_build_fails_though_its_runs_are_right(self) -> None:
        self.expect(self.check(1, "staggered", FAULT_IN="_tiles_", FAULT="?tiles?"),
                    "would not build", "to avoid it: GPUCL_FUSE=0")

    def test_a_device_may_refuse_any_schedule_but_the_last(self) -> None:
        self.expect(self.check(0, "non-temporal", FAULT_IN=STREAMED_STORE, FAULT="refuse"),
                    "skipped schedule: non-temporal stores (the device refuses it")
        self.expect(self.check(1, "non-temporal", FAULT_IN="__kernel", FAULT="refuse"),
                    "FAILED", "refuses gpucl's")

    def test_the_choice_of_device(self) -> None:
        self.expect(self.check(1, "--device", "63"), "FAILED  opening the device", "63", "were not tried")
        self.expect(self.check(1, OCL_ICD_VENDORS="/nonexistent", GPUCL_REQUIRE_OPENCL="0"),
                    "FAILED  opening the device")
        self.expect(self.check(0, "--mode", "fallback"), "device: the C loop", "1 passed, 0 failed")
        self.expect(self.check(0, "--device", "1", "FFT of a prime", POCL_DEVICES="pthread pthread"),
                    "device 1: ")

    def test_malformed_words(self) -> None:
        self.expect(self.check(1, "nonsense"), "no case has 'nonsense' in its name")
        self.expect(self.check(2, "sum", "bins"), "check takes no 'bins'")
        self.expect(self.check(2, "--timeout", "0"), "--timeout takes a whole number")


class WholeCpu(Case):
    def test_every_transform_is_reached(self) -> None:
        reasons = re.findall(r"(?m)^skipped .*\((.*)\)$", self.check(0, "--timeout", "1200"))
        self.assertEqual(set(reasons), {"only for a GPU"})


class WholeGpu(Case):
    def test_every_transform_is_reached(self) -> None:
        skipped = re.findall(r"(?m)^skipped (.*) \((?!only for a CPU)", self.check(0, "--timeout", "1200"))
        self.assertEqual(skipped, ["schedule: matrix units, double", "schedule: matrix units, tf32"])


if __name__ == "__main__":
    unittest.main()
