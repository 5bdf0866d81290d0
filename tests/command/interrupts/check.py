"""Signals in the middle of a save. Usage: check.py COMMAND, where COMMAND is linked with shims.c."""
import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMMAND = sys.argv[1]
KERNEL = "function twice(v) { return 2 * v; }\nfunction () { return twice(this.thread.x) + 1; }"
OLD, NEW = "old", "new"


def save(number: int, after: str, call: int, *, extension: str = "npy", mode: str = "fallback",
         has_tmpfile: bool = False, is_ignored: bool = False) -> tuple[int, list[str]]:
    """Saves two outputs over old files. Returns the exit status, and whether each file is old or new."""
    def prepare() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if number != signal.SIGKILL:
            signal.signal(number, signal.SIG_IGN if is_ignored else signal.SIG_DFL)

    # With no cache, the only files that the command writes are its outputs.
    environment = {**os.environ, "GPUCL_CACHE_DIR": "", "SIGNAL_NUMBER": str(int(number)),
                   "SIGNAL_AFTER": after, "SIGNAL_CALL": str(call)}
    if not has_tmpfile:
        environment["NO_TMPFILE"] = "1"
    with tempfile.TemporaryDirectory() as name:
        kernel, folder = Path(name, "twice.js"), Path(name, "saved")
        kernel.write_text(KERNEL)
        folder.mkdir()
        outputs = [folder / f"out.{extension}", folder / f"out.k.{extension}"]
        for output in outputs:
            output.write_text(OLD)
        status = subprocess.run(
            [COMMAND, "run", kernel, "--output", "8,8", "--map", "k=twice", "--type", "uint8",
             "--type", "k=uint8", "--mode", mode, "-o", outputs[0]],
            env=environment, preexec_fn=prepare).returncode
        strays = [path.name for path in folder.iterdir() if path not in outputs]
        return status, [OLD if path.read_bytes() == OLD.encode() else NEW for path in outputs] + strays


class Interrupts(unittest.TestCase):
    def test_a_signal_while_writing_leaves_only_the_old_files(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGXCPU:
            self.assertEqual(save(number, "fflush", 2), (-number, [OLD, OLD]))
        for extension in "png", "csv", "json", "npz":
            self.assertEqual(save(signal.SIGINT, "fflush", 1, extension=extension),
                             (-signal.SIGINT, [OLD, OLD]))

    def test_sigkill_leaves_nothing_where_files_can_be_unnamed(self) -> None:
        self.assertEqual(save(signal.SIGKILL, "fflush", 2, has_tmpfile=True), (-signal.SIGKILL, [OLD, OLD]))

    def test_a_signal_between_renames_waits_for_the_last(self) -> None:
        for has_tmpfile in False, True:
            self.assertEqual(save(signal.SIGTERM, "rename", 1, has_tmpfile=has_tmpfile),
                             (-signal.SIGTERM, [NEW, NEW]))

    def test_an_ignored_signal_stays_ignored(self) -> None:
        self.assertEqual(save(signal.SIGHUP, "fflush", 1, is_ignored=True), (0, [NEW, NEW]))

    def test_a_drivers_own_handlers_change_nothing(self) -> None:
        self.assertEqual(save(signal.SIGINT, "fflush", 2, mode="cpu"), (-signal.SIGINT, [OLD, OLD]))
        self.assertEqual(save(signal.SIGHUP, "fflush", 2, mode="cpu", is_ignored=True), (0, [NEW, NEW]))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
