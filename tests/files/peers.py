"""Files to and from NumPy, h5py and netCDF4. Usage: peers.py COMMAND"""
import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
import unittest
import zipfile
import zlib
from pathlib import Path

import h5py
import netCDF4
import numpy as np

GPUCL = os.path.abspath(sys.argv[1])
TYPES = ("float16 float32 float64 complex64 complex128 bool "
         "int8 uint8 int16 uint16 int32 uint32 int64 uint64").split()
GRID = np.arange(6).reshape(2, 3)


def gpucl(*words, source="function (a) { gpu; return a; }", **options):
    Path("p.js").write_text(source)
    return subprocess.run([GPUCL, "run", "p.js", *words, "--mode", "fallback"],
                          capture_output=True, text=True, **options)


def sample(dtype):
    return (GRID + 1j / (GRID + 1) if "complex" in dtype else GRID * 20.25).astype(dtype)


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def run_quietly(self, *words, **options):
        done = gpucl(*words, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def load(self, path):
        self.run_quietly(path, "-o", "loaded.npy")
        return np.load("loaded.npy")

    def save(self, array, path):
        np.save("saved.npy", array)
        self.run_quietly("saved.npy", "-o", path)

    def assert_same(self, got, expected):
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        np.testing.assert_array_equal(got, expected)

    def assert_refused(self, path, cause):
        done = gpucl(path)
        self.assertEqual((done.returncode, done.stderr.count("\n")), (1, 1), done.stderr)
        self.assertIn(cause, done.stderr)

    def test_every_type_goes_both_ways(self):
        arrays = {name: sample(name) for name in TYPES} | {"empty": np.zeros((0, 3))}
        np.savez_compressed("in.npz", **arrays)
        with h5py.File("in.h5", "w") as file:
            file.create_group("run").update(arrays)
        source = f"function (...all) {{ gpu; const [{', '.join(arrays)}] = all; " \
                 f"return {{{', '.join(arrays)}}}; }}"
        self.run_quietly(*(f"in.npz:{key}" for key in arrays), "-o", "out.h5", source=source)
        self.run_quietly(*(f"in.h5:/run/{key}" for key in arrays), "-o", "out.npz", source=source)
        with h5py.File("out.h5") as hdf5, np.load("out.npz") as npz:
            for key, array in arrays.items():
                self.assert_same(hdf5[key][()], array)
                self.assert_same(npz[key], array)

    def test_other_layouts(self):
        np.savez("a.npz", np.asfortranarray(GRID.astype(">i4")))
        self.assert_same(self.load("a.npz"), GRID.astype("i4"))
        with h5py.File("a.h5", "w") as file:
            file.create_dataset("g/u", data=GRID.astype(">f4"), compression="gzip", shuffle=True)
        self.assert_same(self.load("a.h5"), GRID.astype("f4"))
        with h5py.File("a.h5", "w") as file:
            file["dt"] = 0.25
        self.assertEqual(self.load("a.h5:dt"), 0.25)

    def test_netcdf_is_unpacked_and_masked(self):
        values = np.ma.masked_equal(GRID, 4) / 2 + 10
        with netCDF4.Dataset("a.nc", "w") as file:
            file.createDimension("y", None)
            file.createDimension("x", 3)
            packed = file.createVariable("packed", "i2", ("y", "x"), fill_value=-99, zlib=True)
            packed.scale_factor, packed.add_offset = np.float32(0.5), np.float32(10)
            packed[:] = values
            file.createVariable("plain", "f4", ("y", "x"), fill_value=1e20)[:] = values
        for name in "packed", "plain":
            self.assert_same(self.load(f"a.nc:{name}"), values.filled(np.nan).astype("f4"))
        self.save(sample("float32"), "out.nc")
        with netCDF4.Dataset("out.nc") as file:
            self.assert_same(file["result"][:].data, sample("float32"))

    def test_netcdf_conventions(self):
        with netCDF4.Dataset("a.nc", "w") as file:
            file.createDimension("x", 3)
            for name, dtype in ("single", "f4"), ("double", "f8"), ("packed", "i2"):
                variable = file.createVariable(name, dtype, "x")
                if name == "packed":
                    variable.scale_factor = 0.5
                variable[:] = np.ma.masked_equal([1.0, 2, 3], 2)
            for name, dtype, attributes in (
                    ("several", "f4", {"missing_value": np.float32([-2, -1])}),
                    ("bytes", "i1", {"_Unsigned": "true"}),
                    ("radiance", "i2", {"_Unsigned": "true", "scale_factor": 0.5,
                                        "missing_value": np.int16(-1)}),
                    ("worded", "i2", {"scale_factor": "0.5"})):
                variable = file.createVariable(name, dtype, "x")
                variable[:] = [-2, -1, 4]
                variable.setncatts(attributes)
        for name in "single", "double", "packed":
            np.testing.assert_array_equal(self.load(f"a.nc:{name}"), [1, np.nan, 3])
        self.assert_same(self.load("a.nc:several"), np.float32([np.nan, np.nan, 4]))
        self.assert_same(self.load("a.nc:bytes"), np.uint8([254, 255, 4]))
        self.assert_same(self.load("a.nc:radiance"), np.array([32767, np.nan, 2]))
        self.assert_refused("a.nc:worded", "not one number")
        self.assert_refused("a.nc:x", "no dataset 'x'")
        with h5py.File("a.h5", "w") as file:
            file["u"] = np.int8([-1])
            file["u"].attrs["_Unsigned"] = "true"
        self.assert_same(self.load("a.h5"), np.uint8([255]))

    def test_text_reads_back_exactly(self):
        array = np.random.default_rng(1).normal(size=(50, 3)) * [1e-200, 1, 1e200]
        array[0] = np.nan, np.inf, -np.inf
        for path, delimiter in ("a.csv", ","), ("a.tsv", "\t"), ("a.dat", " "):
            self.save(array, path)
            self.assert_same(np.loadtxt(path, delimiter=delimiter), array)
            np.savetxt(path, array, delimiter=delimiter, header=delimiter.join("xyz"))
            self.assert_same(self.load(path), array)
            self.assert_same(self.load(path + ":y"), array[:, 1])
        self.save(array, "a.json")
        self.assert_same(np.array(json.loads(Path("a.json").read_text())), array)
        self.assert_same(self.load("a.json"), array)

    def test_a_json_file_takes_the_kernels_precision(self):
        Path("a.json").write_text("[0.1]")
        printed = self.run_quietly("a.json", "--output", "1", source="function (a) { return a[0]; }")
        self.assertEqual(printed, "result: float32[1]\n[0.1]\n")

    def pixels(self, path, shape, dtype):
        source = "function (p) { const c = p[this.thread.y][this.thread.x]; " \
                 f"return [c.r, c.g, c.b, c.a].map(v => Math.round(v * {np.iinfo(dtype).max})); }}"
        self.run_quietly(path, "--output", f"{shape[1]},{shape[0]}", "--type", dtype, "-o", "pixels.npy",
                         source=source)
        return np.load("pixels.npy")

    def test_16_bit_pictures(self):
        array = (np.arange(24).reshape(2, 3, 4) * 2749).astype("uint16")
        self.save(array, "a.png")
        self.assert_same(self.pixels("a.png", (2, 3), "uint16"), array)
        self.save(array[..., 1], "a.png")
        self.assert_same(self.pixels("a.png", (2, 3), "uint16")[..., 0], array[..., 1])

    def test_a_field_is_shown_in_colour(self):
        self.save(np.array([[-1, -0.5, 0, 1, 2, 3], [np.nan, -np.inf, np.inf, 0, 0, 0]]), "a.png")
        pixels = self.pixels("a.png", (2, 6), "uint8")
        self.assertTrue((np.diff(pixels[0, :, :3] @ [0.3, 0.59, 0.11]) > 0).all())
        self.assertEqual(pixels[1, :, 3].tolist(), [0, 255, 255, 255, 255, 255])
        self.assert_same(pixels[1, 1:3], pixels[0, [0, 5]])
        self.assertIn(b"Minimum\0-1", Path("a.png").read_bytes())

    def test_a_pipeline_saves_any_format(self):
        self.run_quietly(source="function () { gpu.save('a.csv', [[1, 2.5]]); gpu.save('a.h5', [3]); }")
        self.assertEqual(Path("a.csv").read_text(), "1,2.5\n")
        self.assertEqual(self.load("a.h5").tolist(), [3])

    def test_a_part_must_be_there(self):
        np.savez("a.npz", u=GRID, v=GRID, text=["a"])
        self.assert_refused("a.npz", "a.npz:NAME with one of 'u', 'v'")
        self.assert_refused("a.npz:w", "no array 'w'")
        self.assert_refused("a.npz:text", "strings")
        with h5py.File("a.h5", "w") as file:
            file.update({"g/u": GRID, "text": "a", "deep": np.zeros((1,) * 9)})
        self.assert_refused("a.h5:/g", "no dataset '/g'; it has '/deep', '/g/u', '/text'")
        self.assert_refused("a.h5:text", "strings")
        self.assert_refused("a.h5:deep", "more than 8 axes")

    def test_damaged_files(self):
        for path in "a.npz", "a.h5":
            self.save(np.zeros(1000), path)
            os.truncate(path, 5000)
        self.assert_refused("a.npz", "damaged")
        self.assert_refused("a.h5", "truncated file")
        np.savez("a.npz", np.full(1000, 65, "u1"))
        Path("a.npz").write_bytes(Path("a.npz").read_bytes().replace(b"AAAA", b"AAAB", 1))
        self.assert_refused("a.npz", "damaged")
        netCDF4.Dataset("a.nc", "w", format="NETCDF3_CLASSIC").close()
        self.assert_refused("a.nc", "nccopy")
        Path("a.csv").write_text("1,2", encoding="utf-16")
        self.assert_refused("a.csv", "UTF-16")

    def test_files_that_claim_more_than_they_hold(self):
        with h5py.File("a.h5", "w") as file:
            file.create_dataset("u", (10**6, 10**6), "f4", chunks=(10, 10))[0, 0] = 1
        self.assert_refused("a.h5", "claims 4000000000000 bytes")
        with zipfile.ZipFile("a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
            with archive.open("u.npy", "w") as member:
                np.lib.format.write_array_header_1_0(
                    member, {"descr": "<f4", "fortran_order": False, "shape": (10**9,)})
            archive.filelist[0].file_size = 4 * 10**9 + 128
        self.assert_refused("a.npz", "claims more data")
        self.save(GRID, "a.png")
        data = bytearray(Path("a.png").read_bytes())
        data[16:24] = struct.pack(">II", 10**5, 10**5)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        Path("a.png").write_bytes(data)
        self.assert_refused("a.png", "claims more pixels")

    def test_a_failed_save_keeps_the_old_file(self):
        np.save("big.npy", np.random.default_rng(1).random((600, 600)))
        for extension in "npz", "json", "csv", "png", "h5":
            old = Path(f"old.{extension}")
            old.write_text("old")
            done = gpucl("big.npy", "-o", old.name,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5)))
            self.assertEqual((done.returncode, old.read_text()), (1, "old"))
            self.assertRegex(done.stderr, f"^gpucl: error: cannot write .*{old}: File too large\n$")
        self.assertEqual(list(Path().glob(".gpucl-*")), [])

    def test_the_command_starts_without_the_formats_libraries(self):
        headers = subprocess.check_output(["objdump", "-p", GPUCL], text=True)
        self.assertNotRegex(headers, r"NEEDED.*(hdf5|zip|json|png)")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
