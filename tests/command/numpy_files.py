"""The command against files that NumPy itself writes and reads. Usage: numpy_files.py GPUCL"""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

GPUCL = sys.argv.pop(1)
TYPES = ["float32", "float64", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
         "float16", "uint64", "complex64", "complex128"]
COPY = "function (a) { return a[this.thread.z][this.thread.y][this.thread.x]; }"


class NumpyFiles(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(1)

    def start(self, source, arrays, options, version=None):
        (self.folder / "kernel.js").write_text(source)
        names = [f"in{i}.npy" for i in range(len(arrays))]
        for name, array in zip(names, arrays):
            with open(self.folder / name, "wb") as file:
                np.lib.format.write_array(file, array, version)
        return subprocess.run([GPUCL, "run", "kernel.js", *names, *options.split(), "-o", "out.npy"],
                              cwd=self.folder, capture_output=True, text=True)

    def result(self, source, arrays, options, version=None):
        run = self.start(source, arrays, options, version)
        self.assertEqual(run.returncode, 0, run.stderr)
        return np.load(self.folder / "out.npy")

    def assert_same(self, got, want):
        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
        np.testing.assert_array_equal(got, want)

    def test_every_type_in_both_byte_orders_and_layouts(self):
        for name in TYPES:
            wholes = self.random.integers(-2**40, 2**40, (5, 37, 101))
            numbers = {"bool": wholes > 0, "float16": wholes / 2**26, "uint64": abs(wholes)}.get(name, wholes)
            clean = (numbers - 3j * numbers[::-1] if "complex" in name else numbers).astype(name)
            swapped = clean.astype(clean.dtype.newbyteorder())
            for form in clean, swapped, np.asfortranarray(clean), np.asfortranarray(swapped):
                with self.subTest(type=form.dtype.str, fortran=form.flags.f_contiguous):
                    options = f"--output 101,37,5 --type {name} --mode fallback"
                    self.assert_same(self.result(COPY, [form], options), clean)

    def test_every_float16_is_printed_in_digits_that_read_back(self):
        halves = np.arange(2**16, dtype="uint16").view("float16")
        run = self.start("function (a) { gpu; return a; }", [halves], "--json --mode fallback")
        printed = np.array(json.loads(run.stdout)["result"], "float64")
        self.assert_same(printed.astype("float16"), halves)
        self.assertIn(", 0.1, ", run.stdout)

    def test_complex_has_at_most_7_axes(self):
        run = self.start(COPY, [np.zeros((1,) * 8, "complex64")], "--output 1")
        self.assertIn("at most 7 axes", run.stderr)

    def test_versions(self):
        array = self.random.random((2, 3, 4))
        for version in (1, 0), (2, 0), (3, 0):
            self.assert_same(self.result(COPY, [array], "--output 4,3,2", version), array)

    def test_rank_0(self):
        got = self.result("function (n) { return n; }", [np.array(2.5)], "--output 4 --reduce sum")
        self.assert_same(got, np.array(10.0))

    def test_rank_8(self):
        array = np.asfortranarray(self.random.random((3, 2, 1, 2, 2, 1, 3, 2)))
        source = "function (a) { return a[this.thread.x][1][0][1][0][0][2][1]; }"
        got = self.result(source, [array], "--output 3")
        self.assert_same(got, array[:, 1, 0, 1, 0, 0, 2, 1])

    def test_empty(self):
        empty = np.empty((0, 0, 3), "float32")
        length = self.result("function (a) { return a.length; }", [empty], "--output 1")
        self.assert_same(length, np.zeros(1, "float32"))
        self.assert_same(self.result(COPY, [empty], "--output 3,0,0"), empty)

    def test_types_that_gpucl_does_not_hold(self):
        causes = {"clongdouble": "complex256", "object": "objects", "longdouble": "float128",
                  "U3": "strings", "datetime64[s]": "dates", "i4,f8": "structured"}
        for name, cause in causes.items():
            run = self.start(COPY, [np.zeros(2, name)], "--output 1")
            self.assertEqual(run.returncode, 1, name)
            self.assertIn(cause, run.stderr)

    def test_product_of_two_large_matrices(self):
        source = """function (a, b) {
            let sum = 0;
            for (let i = 0; i < b.length; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
            return sum;
        }"""
        # Small whole numbers add up exactly in any order.
        a, b = self.random.integers(-50, 50, (2, 1024, 1024)).astype("float32")
        self.assert_same(self.result(source, [a, b], "--output 1024,1024"), a @ b)


if __name__ == "__main__":
    unittest.main()
