import pickle
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import gpucl
from support import COPY, INCREMENT, NEXT, same

RANDOM = np.random.default_rng(1)


class Arguments(unittest.TestCase):
    def test_product(self):
        a, b = RANDOM.random((37, 5)), RANDOM.random((41, 5)).T
        product = gpucl.kernel("""function (a, b) {
            let sum = 0;
            for (let i = 0; i < b.length; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
            return sum;
        }""", output=(41, 37))
        np.testing.assert_allclose(product(a, b), a @ b, rtol=1e-13)

    def test_any_layout_is_read_in_place(self):
        context, base = gpucl.Context("cpu"), RANDOM.random((12, 12))
        copy = gpucl.kernel(COPY, output=(4, 3), context=context)
        for host in (base[:3, :4], base.T[:3, :4], base[::-4, ::-3], np.broadcast_to(base[0, :4], (3, 4))):
            same(copy(host), host)
        self.assertEqual(context.statistics()["bytes_uploaded"], 0)

    def test_layouts_that_need_a_copy(self):
        base, records = RANDOM.random((3, 4)), np.zeros((3, 4), "i1, f8")
        records["f1"] = base
        copy = gpucl.kernel(COPY, output=(4, 3))
        for host in base.astype(">f8"), records["f1"], base.tolist():
            same(copy(host), base)

    def test_a_host_array_is_free_on_return(self):
        host = np.zeros(100_000, np.float32)
        result = gpucl.kernel(INCREMENT, output=len(host))(host)
        host[:] = 7
        same(result, np.ones_like(host))

    def test_numbers(self):
        pick = gpucl.kernel("(n, x, flag) => flag ? n + 1 : Math.floor(x * 4)", output=1, type="int64")
        same(pick(2**40, 0.5, True), [2**40 + 1])
        same(pick(np.int64(2**40), np.float32(0.5), np.True_), [2**40 + 1])
        same(pick(1, 0.5, False), [2])
        same(gpucl.kernel("z => Complex.mul(z, z)", output=1)(1 + 2j), [-3 + 4j])

    def test_image_and_graphical(self):
        pixels = RANDOM.integers(0, 256, (2, 3, 4), np.uint8)
        swap = gpucl.kernel("""function (image) {
            const p = image[this.thread.y][this.thread.x];
            this.color(p.b, p.g, p.r, p.a);
        }""", output={"x": 3, "y": 2}, graphical=True)
        same(swap(gpucl.Image(pixels)), pixels[..., [2, 1, 0, 3]])


class Settings(unittest.TestCase):
    def test_settings_change_between_calls(self):
        scale = gpucl.kernel("() => this.constants.k * this.constants.table[this.thread.x]", output=2,
                             constants={"k": 2, "table": np.float32([1, 2, 3])})
        first = scale()
        second = scale.set(output=3, constants={"k": 0.5}, precision="double", math="strict")()
        same(first, np.float32([2, 4]))
        same(second, np.float64([0.5, 1, 1.5]))

    def test_bounds(self):
        a = np.float32([[1, 2], [3, 4]])
        shift = gpucl.kernel("a => a[this.thread.y + 1][this.thread.x + 1]", output=(2, 2), bounds="clamp")
        same(shift(a), [[4, 4], [4, 4]])
        same(shift.set(bounds=["wrap", "zero"])(a), [[4, 3], [0, 0]])
        same(shift.set(bounds={"a": "wrap"})(a), [[4, 3], [2, 1]])

    def test_maps_aliases_and_helpers(self):
        source = "function main(a) { return twice(adder(a[this.thread.x], 1)); } function other() {}"
        settings = dict(output=1, entry="main", aliases={"adder": "add"},
                        functions=["function add(a, b) { return a + b; }",
                                   "function twice(a) { return 2 * a; }"])
        named = gpucl.kernel(source, maps={"sum": "add"}, type={"sum": np.int8}, **settings)([3.0])
        self.assertEqual(list(named), ["result", "sum"])
        same(named["result"], [8])
        same(named["sum"], np.int8([4]))
        same(gpucl.kernel(source, maps=["add"], **settings)([3.0])["0"], [4])

    def test_records_and_reductions(self):
        both = gpucl.kernel("function (a) { const v = a[this.thread.x]; return {total: v, best: v}; }",
                            output=3, reduce={"total": "sum", "best": "argmax"})([1.0, 5.0, 2.0])
        self.assertEqual({key: value.item() for key, value in both.items()}, {"total": 8, "best": 1})

    def test_keys_keep_their_values_in_any_order(self):
        ends = gpucl.kernel("""function (a) {
            if (a.length < 2) return {last: a[0], first: -a[0]};
            return {first: -a[0], last: a[a.length - 1]};
        }""", output=1)

        def check(host):
            for a in [host, gpucl.array(host)] * 3:
                outputs = {key: value.item() for key, value in ends(a).items()}
                self.assertEqual(outputs, {"first": -host[0], "last": host[-1]})

        hosts = [[1.0, 2.0, 3.0], [4.0]] * 4
        for host in hosts:
            check(host)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(check, hosts))

    def test_bins(self):
        count = gpucl.kernel("function bin(v) { return v; }"
                             "function (a) { bin(a[this.thread.x]); return 1; }",
                             output=4, maps={"bin": "bin"}, bins={"bin": 3}, reduce="sum")
        same(count([2, 0, 2, 2]), [1, 0, 3])

    def test_scatter(self):
        count = gpucl.kernel("function (a) { this.scatter.n[a[this.thread.x]]++; }", output=4,
                             scatter={"n": 3}, type={"n": "int32"})([2, 0, 2, 2])
        self.assertEqual(list(count), ["n"])
        same(count["n"], np.int32([1, 0, 3]))

    def test_only_kernels_with_one_seed_draw_alike(self):
        def draw(**settings):
            return tuple(np.asarray(gpucl.kernel("() => Math.random()", output=4, **settings)()))

        self.assertEqual(draw(seed=0), draw(seed=0))
        self.assertEqual(len({draw(), draw(), draw(seed=0), draw(seed=2**64 - 1)}), 4)

    def test_the_log_may_call_gpucl(self):
        lines = []
        talk = gpucl.kernel("function () { console.log('cell', this.thread.x); return 0; }", output=2,
                            log=lambda line: lines.append((line, gpucl.array(1).item())))
        talk()
        talk()
        self.assertEqual(lines, [("[x=0] cell 0", 1), ("[x=1] cell 1", 1)] * 2)

    def test_a_file_names_its_errors(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "next.js")
            path.write_text(NEXT)
            same(gpucl.kernel(path, output=1)([1.0, 2.0]), [2])
            with self.assertRaises(gpucl.Error) as caught:
                gpucl.kernel(str(path), output=2)([1.0, 2.0])
            self.assertEqual(caught.exception.place[:2], (str(path), 2))
        with self.assertRaisesRegex(gpucl.Error, "cannot read .*next.js: No such file"):
            gpucl.kernel(path)


class Fusion(unittest.TestCase):
    def test_a_time_loop_is_fused_and_frees_its_steps(self):
        for fuse in True, False:
            context = gpucl.Context(fuse=fuse)
            step = gpucl.kernel(INCREMENT, output=1 << 20, context=context)
            u = gpucl.full(1 << 20, 0, context=context)
            for _ in range(600):
                u = step(u)
            same(u, np.full(1 << 20, 600, np.float32))
            totals = context.statistics()
            self.assertEqual(totals["launches"] < 300, fuse)
            self.assertLess(totals["peak_memory_bytes"], 16 * 4 << 20)


class Failures(unittest.TestCase):
    def test_a_source_error_has_a_caret(self):
        with self.assertRaises(gpucl.Error) as caught:
            gpucl.kernel("function () {\n    return 1 +;\n}", name="mine")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.status, error.place, error.cell), ("kernel", ("mine", 2, 15), None))
        self.assertRegex(str(error), r"return 1 \+;\n.*\^")

    def test_a_failed_run_raises_where_it_is_read(self):
        step, a = gpucl.kernel(NEXT, output=3), gpucl.array([1.0, 2.0, 3.0])
        later = gpucl.kernel(INCREMENT, output=3)(step(a))
        for read in later.wait, later[0].item, lambda: np.asarray(later):
            with self.assertRaises(gpucl.Error) as caught:
                read()
            self.assertEqual((caught.exception.status, caught.exception.cell), ("run", (2, 0, 0)))
        same(step([1.0, 2.0, 3.0, 4.0]), [2, 3, 4])

    def test_a_wait_raises_a_failure_that_nothing_used(self):
        for fuse in True, False:
            context = gpucl.Context(fuse=fuse)
            gpucl.kernel(NEXT, output=3, context=context)(gpucl.full(3, 0, context=context))
            with self.assertRaisesRegex(gpucl.Error, "out of range"):
                context.wait()
            context.wait()

    def test_traps_and_limits(self):
        with self.assertRaisesRegex(gpucl.Error, "NaN"):
            gpucl.kernel("x => Math.sqrt(x)", output=1, trap_nan=True)(-1.0).wait()
        with self.assertRaisesRegex(gpucl.Error, "loop"):
            gpucl.kernel("function (n) { while (n > 1) n /= 1.5; return n; }", output=1,
                         loopMaxIterations=3)(1e9).wait()

    def test_bad_settings(self):
        for settings, cause in (
                ({"output": (1.5,)}, "whole number, not 1.5"), ({"output": 2**64 + 1}, "must be from"),
                ({"output": -1}, "extent"), ({"output": (1, 1, 1, 1)}, "4"), ({"output": {"y": 1}}, "keys"),
                ({"bounds": "warp"}, "wrap, mirror, not 'warp'"), ({"precision": 64}, "precision"),
                ({"type": "float33"}, "float33"), ({"reduce": {"totl": "sum"}}, "totl"),
                ({"constants": [1]}, "dict"), ({"constants": {"k": "x"}}, "constant 'k'"),
                ({"bins": {"a": 1, "b": 2}}, "one sub-kernel"), ({"entry": "a\0b"}, "null"),
                ({"seed": -1}, "seed"), ({"context": "cpu"}, "gpucl.Context")):
            with self.subTest(settings), self.assertRaisesRegex(gpucl.Error, cause):
                gpucl.kernel(INCREMENT, **settings)

    def test_bad_calls(self):
        step, foreign = gpucl.kernel(INCREMENT, output=1), gpucl.array([1], context=gpucl.Context("fallback"))
        for arguments, cause in (((), "argument"), (([1], "x"), "argument 2: .*str"),
                                 ((2**70,), "argument 1"), ((foreign,), "another context")):
            with self.subTest(cause), self.assertRaisesRegex(gpucl.Error, cause):
                step(*arguments)
        with self.assertRaisesRegex(gpucl.Error, "output="):
            gpucl.kernel(INCREMENT)([1])
