import unittest

import numpy as np

import gpucl
from support import same

DOUBLING = """function (u, steps) {
    const scale = gpu.createKernel((u, k) => k * u[this.thread.x], { output: [u.length] });
    for (let step = 0; step < steps; step++) u = scale(u, this.constants.k);
    return u;
}"""


class Pipelines(unittest.TestCase):
    def test_outputs_outlive_later_runs(self):
        doubling = gpucl.pipeline(DOUBLING, constants={"k": 2})
        first = doubling(np.float32([3, 0, 2, 0, 1])[::-2], 10)
        second = doubling(first, 1)
        del doubling
        same(first, np.float32([1024, 2048, 3072]))
        same(second, np.float32([2048, 4096, 6144]))

    def test_keys_and_nothing(self):
        outputs = gpucl.pipeline("function (n) { return { ones: gpu.full([n], 1), n }; }")(2)
        self.assertEqual(list(outputs), ["ones", "n"])
        same(outputs["ones"], np.float32([1, 1]))
        self.assertEqual(outputs["n"], 2)
        self.assertIsNone(gpucl.pipeline("function () {}")())

    def test_defaults_for_kernels(self):
        source = """function other() {}
            function main(a) { return gpu.createKernel(a => a[this.thread.x + 1], { output: [2] })(a); }"""
        a = np.float32([1, 2])
        same(gpucl.pipeline(source, entry="main", bounds="wrap", precision="double")(a), np.float64([2, 1]))
        with self.assertRaisesRegex(gpucl.Error, r"(?s)<pipeline>:2:.*\^"):
            gpucl.pipeline(source, entry="main")(a)

    def test_callbacks(self):
        seen = []
        source = """function () {
            const ramp = gpu.createKernel(() => this.thread.x, { output: [2] })();
            console.log("half", 0.5);
            gpu.save("ramp", ramp);
        }"""
        gpucl.pipeline(source, log=seen.append, save=lambda name, a: seen.append((name, a.tolist())),
                       progress=lambda calls, _: seen.append(calls))()
        self.assertEqual(seen, [1, "half 0.5", ("ramp", [0, 1])])
        with self.assertRaisesRegex(gpucl.Error, "pass save="):
            gpucl.pipeline(source, log=seen.append)()

    def test_a_callbacks_exception_ends_the_run(self):
        endless = gpucl.pipeline("function () { for (;;) console.log(1); }", log=lambda line: 1 / 0)
        with self.assertRaises(ZeroDivisionError):
            endless()

    def test_a_callback_cannot_run_its_own_pipeline(self):
        again = gpucl.pipeline("function () { console.log(1); console.log(2); }", log=lambda line: again())
        with self.assertRaisesRegex(gpucl.Error, "own callback"):
            again()
