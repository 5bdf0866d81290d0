"""gpucl-mpi's files, checkpoints and memory.

Usage: command.py GPUCL_MPI MPIEXEC NUMPROC_FLAG [TEST...], where the command has been linked with dying.c.
"""
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

GPUCL, *MPIEXEC = (sys.argv.pop(1) for _ in range(3))
MEBIBYTE = 1 << 20
ECHO = "function (a, b, c, d, e, f, g, h) { gpu; return {a, b, c, d, e, f, g, h}; }"
# Each checkpoint has the same name, and the step that it holds can be told from its least element.
STEPPING = """function (u, steps) {
    const step = gpu.createKernel(function (u) {
        const {x, y} = this.thread;
        return u[y - 1][x + 1] + 1;
    }, {output: [u[0].length, u.length], bounds: "wrap"});
    for (let i = 0; i < steps; i++) {
        u = step(u);
        gpu.save("state.npy", u);
    }
    return u;
}"""


def stepped(u, steps):
    return np.roll(u, (steps, -steps), (0, 1)) + steps


class Ranks(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.grid = np.arange(40 * 33, dtype=np.float32).reshape(40, 33)
        self.save("grid.npy", self.grid)

    def save(self, name, array):
        np.save(self.folder / name, array)

    def start(self, ranks, source, words, wrapper=(), **environment):
        (self.folder / "main.js").write_text(source)
        command = [*MPIEXEC, str(ranks), *wrapper, GPUCL, "run", "main.js", "--mode", "fallback"]
        return subprocess.run(command + words.split(), cwd=self.folder, env=os.environ | environment,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)

    def succeed(self, *arguments, **options):
        done = self.start(*arguments, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def expect_failure(self, done, mention, status=1):
        self.assertEqual((done.returncode, done.stderr.count("error: ")), (status, 1), done.stderr)
        self.assertIn(mention, done.stderr)

    def expect_file(self, name, want):
        got = np.load(self.folder / name)
        self.assertEqual((got.dtype, got.shape), (want.dtype.newbyteorder("="), want.shape))
        np.testing.assert_array_equal(got, want)

    def hidden_files(self):
        return list(self.folder.glob(".gpucl-*"))


class Files(Ranks):
    def test_orders_types_and_shapes(self):
        cube = np.arange(18 * 19 * 20).reshape(18, 19, 20)
        arrays = dict(zip("abcdefgh", [
            np.asfortranarray(cube.astype(">f8")), (cube + 1j / (1 + cube)).astype(">c8"), cube % 3 == 0,
            np.asfortranarray(cube.astype("<i2").reshape(18, 19, 4, 5)), np.array(2.5),
            np.zeros((0, 20), "u1"), np.arange(2, dtype=">u4"), (self.grid - 2j).astype("<c16", "F")]))
        for key, array in arrays.items():
            self.save(f"{key}.npy", array)
        names = " ".join(f"{key}.npy" for key in arrays)
        for ranks, axes in (3, "1"), (4, "2"):
            self.succeed(ranks, ECHO, f"{names} -o out.npy", GPUCL_SPLIT=axes)
            for key, array in arrays.items():
                self.expect_file(f"out.{key}.npy", array)

    def test_blocks_of_several_pieces(self):
        for shape in (2, 2500001), (2101, 2003):
            array = np.arange(shape[0] * shape[1], dtype=np.float64).reshape(shape)
            self.save("big.npy", np.asfortranarray(array))
            self.succeed(2, "function (a) { gpu; return a; }", "big.npy -o out.npy")
            self.expect_file("out.npy", array)

    def test_a_name_with_a_colon(self):
        self.save("12:30.npy", self.grid)
        self.succeed(2, STEPPING, "12:30.npy 1 -o 12:31.npy")
        self.expect_file("12:31.npy", stepped(self.grid, 1))

    def test_bad_files_are_refused(self):
        whole = (self.folder / "grid.npy").read_bytes()
        for content, mention in (whole[:-1], "truncated: its shape needs 5280"), (b"x" * 99, "not a .npy"):
            (self.folder / "bad.npy").write_bytes(content)
            self.expect_failure(self.start(3, STEPPING, "bad.npy 1"), mention)

    def test_other_formats_go_through_rank_0(self):
        np.savez(self.folder / "grid.npz", u=self.grid)
        done = self.succeed(3, STEPPING.replace("state.npy", "state.json"), "grid.npz:u 2 -o out.npz --json")
        want = stepped(self.grid, 2).tolist()
        self.assertEqual(json.loads(done.stdout), {"result": want})
        self.assertEqual(json.loads((self.folder / "state.json").read_text()), want)
        self.assertEqual(np.load(self.folder / "out.npz")["result"].tolist(), want)
        self.assertNotIn("warning", done.stderr)

    def test_large_ones_get_a_warning(self):
        np.savez(self.folder / "big.npz", np.zeros(64 * MEBIBYTE, "u1"))
        done = self.succeed(2, "function (a) { gpu; return a; }", "big.npz -o out.npz")
        self.assertEqual(done.stderr.count("warning: every rank holds all 64 MiB of big.npz"), 1, done.stderr)
        self.assertEqual(done.stderr.count("warning: rank 0 holds all 64 MiB of result"), 1, done.stderr)


class Checkpoints(Ranks):
    def restart_after(self, rank, **environment):
        """A slab is one write, so the third checkpoint is the one that is cut short."""
        done = self.start(3, STEPPING, "grid.npy 5", GPUCL_SPLIT="1", DYING_RANK=str(rank), DYING_WRITE="3",
                          **environment)
        self.assertNotEqual(done.returncode, 0)
        self.expect_file("state.npy", stepped(self.grid, 2))
        self.succeed(4, STEPPING, "state.npy 3 -o out.npy", GPUCL_SPLIT="2")
        self.expect_file("out.npy", stepped(self.grid, 5))
        return done

    def test_killing_rank_0_loses_nothing(self):
        self.restart_after(0)

    def test_killing_another_loses_nothing(self):
        self.restart_after(2)

    def test_a_full_disk_on_one_rank(self):
        done = self.restart_after(1, DISK_IS_FULL="1")
        self.expect_failure(done, "cannot write state.npy: No space left")
        self.assertEqual(self.hidden_files(), [])

    def test_a_folder_that_only_rank_0_sees(self):
        blind = {"GPUCL_SPLIT": "1", "BLIND_RANK": "2"}
        self.succeed(3, "function (a) { gpu; return a; }", "grid.npy -o out.npy", **blind)
        self.expect_file("out.npy", self.grid)
        self.expect_failure(self.start(3, STEPPING, "grid.npy 1", **blind), "not every rank")
        self.assertEqual(self.hidden_files(), [])

    def test_no_output_is_replaced_until_all_are_written(self):
        self.save("out.a.npy", np.arange(3))
        done = self.start(3, "function (a) { gpu; return {a, b: a}; }", "grid.npy -o out.npy",
                          GPUCL_SPLIT="1", DYING_RANK="2", DYING_WRITE="2", DISK_IS_FULL="1")
        self.expect_failure(done, "cannot write out.b.npy")
        self.expect_file("out.a.npy", np.arange(3))


class Options(Ranks):
    def test_time_and_profile_print_once(self):
        done = self.succeed(3, STEPPING, "grid.npy 2 --time 2 --profile -o out.npy")
        for line in "median_ms=", "main.js:2":
            self.assertEqual(done.stderr.count(line), 1, done.stderr)
        self.expect_file("out.npy", stepped(self.grid, 2))

    def test_constants(self):
        source = "function () { return this.constants.u[39 - this.thread.x][1]; }"
        pipeline = ("function () { const u = this.constants.u; return gpu.createKernel("
                    "function () { return u[39 - this.thread.x][1]; }, {output: [40]})(); }")
        for text, words in (source, "--output 40"), (pipeline, ""):
            self.succeed(3, text, f"--constant u=grid.npy -o out.npy {words}")
            self.expect_file("out.npy", self.grid[::-1, 1])

    def test_a_real_constant_that_changes_back(self):
        """It is a literal only the first time, when the ranks agree on what it makes them read."""
        source = """function (u) {
            const shift = (a, by) => gpu.createKernel(function (a) {
                return a[this.thread.x + Math.floor(this.constants.by)][0];
            }, {output: [40], bounds: "wrap", constants: {by}})(a);
            shift(u, 1.5);
            shift(gpu.full([80, 2], 0), 2.5);
            return shift(u, 1.5);
        }"""
        self.succeed(3, source, "grid.npy -o out.npy", GPUCL_FUSE="0")
        self.expect_file("out.npy", np.roll(self.grid[:, 0], -1))

    def test_malformed_options(self):
        self.expect_failure(self.start(3, "function () { return 1; }", ""), "needs --output", 2)

    def test_a_small_stack(self):
        self.succeed(3, STEPPING, "grid.npy 2", wrapper=["sh", "-c", 'ulimit -s 1024 && exec "$@"', "sh"])
        self.expect_file("state.npy", stepped(self.grid, 2))


class Memory(Ranks):
    # Prints the peak of the command that it is given, in KiB.
    WATCHER = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, close_fds=False); "
               "sys.stdout.write(f'{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}\\n')")

    def peak(self, ranks, words, source=STEPPING):
        watcher = [sys.executable, "-c", self.WATCHER]
        done = self.succeed(ranks, source, words, wrapper=watcher, GPUCL_SPLIT="2")
        return 1024 * max(map(int, done.stdout.split()))

    def test_a_rank_holds_only_its_share(self):
        """The program has two arrays. Holding either one whole would break the limit."""
        big = np.lib.format.open_memmap(self.folder / "big.npy", "w+", np.float32, (8192, 8192))
        big[-1, -1] = 7
        big.flush()
        share = 2 * big.nbytes // 4
        used = self.peak(4, "big.npy 1 -o out.npy") - self.peak(4, "grid.npy 1 -o small.npy")
        print(f"a share of {share // MEBIBYTE} MiB took {used // MEBIBYTE} MiB")
        self.assertLess(used, 1.2 * share + 128 * MEBIBYTE)
        self.assertEqual(np.load(self.folder / "out.npy", "r")[0, -3:].tolist(), [1, 8, 1])

    def test_steps_that_all_differ(self):
        """Each step reads another row, and so is agreed and translated anew."""
        source = """function (n) {
            const pivot = gpu.createKernel(function (d, k) {
                let s = 0;
                for (let i = 0; i < 8; i++) s += Math.sin(d[k][i]) * d[this.thread.y][i];
                return Math.min(d[this.thread.y][this.thread.x], s + d[k][this.thread.x]);
            }, {output: [8, 1200]});
            let d = gpu.full([1200, 8], 1);
            for (let k = 0; k < n; k++) d = pivot(d, k);
            return d;
        }"""
        used = self.peak(2, "1000 -o out.npy", source) - self.peak(2, "2 -o out.npy", source)
        self.assertLess(used, 96 * MEBIBYTE)

    def test_dead_arrays_that_are_not_split(self):
        """One rank splits nothing. A transposed read keeps the steps from fusing."""
        source = """function (n) {
            const turn = gpu.createKernel(function (u) {
                return u[this.thread.x][this.thread.y] + 1;
            }, {output: [1024, 1024]});
            let u = gpu.full([1024, 1024], 0);
            for (let k = 0; k < n; k++) u = turn(u);
            return u;
        }"""
        few = self.peak(1, "2 -o out.npy", source)
        self.assertLess(self.peak(1, "100 -o out.npy", source) - few, 64 * MEBIBYTE)
        self.assertTrue((np.load(self.folder / "out.npy") == 100).all())


if __name__ == "__main__":
    unittest.main()
