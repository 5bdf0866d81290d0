import gc
import itertools
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import gpucl
from support import INCREMENT, NEXT, finish, same, start_script


class Contexts(unittest.TestCase):
    def test_choosing_a_device(self):
        self.assertEqual(gpucl.Context("fallback").device.kind, "c_loop")
        cpu = next(device for device in gpucl.devices() if device.kind == "cpu")
        context = gpucl.Context("cpu", device=cpu.index, require_opencl=True)
        self.assertEqual((context.device, context.fallback_reason), (cpu, None))
        with self.assertRaisesRegex(gpucl.Error, "cuda"):
            gpucl.Context("cuda")

    def test_the_default_can_be_replaced(self):
        self.addCleanup(gpucl.set_default_context, gpucl.default_context())
        context = gpucl.Context("fallback")
        gpucl.set_default_context(context)
        self.assertIs(gpucl.array(1).context, context)

    def test_profile(self):
        context = gpucl.Context(profile=True)
        gpucl.kernel(INCREMENT, output=1, name="mine", context=context)([1])
        self.assertIn("mine", context.profile())

    def test_threads_share_a_kernel(self):
        step = gpucl.kernel(INCREMENT, output=8)

        def count_from(start):
            u = gpucl.full(8, start)
            for _ in range(300):
                u = step(u)
            return u[0].item()

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(count_from, range(8))), list(range(300, 308)))


class Lifetimes(unittest.TestCase):
    def test_any_order(self):
        for order in itertools.permutations(["context", "kernel", "array", "view"]):
            held = {"context": gpucl.Context("fallback")}
            held["kernel"] = gpucl.kernel(INCREMENT, output=2, context=held["context"])
            held["array"] = held["kernel"](gpucl.array([1, 2], context=held["context"]))
            held["view"] = held["array"][::-1]
            context = weakref.ref(held["context"])
            for name in order:
                del held[name]
                gpucl.default_context().wait()
                if "view" in held:
                    same(held["view"], [3, 2])
                if "kernel" in held:
                    same(held["kernel"]([5, 6]), [6, 7])
            gpucl.default_context().wait()
            self.assertIsNone(context())

    def test_memory_comes_back_even_after_a_failure(self):
        context = gpucl.Context()
        a = gpucl.array(np.zeros(1 << 20), context=context)
        with self.assertRaises(gpucl.Error):
            gpucl.kernel(NEXT, output=1 << 20, context=context)(a).wait()
        self.assertGreaterEqual(context.statistics()["memory_bytes"], 8 << 20)
        del a
        context.trim()
        self.assertLess(context.statistics()["memory_bytes"], 1 << 20)

    def test_a_finaliser_in_a_cycle_may_use_its_arrays(self):
        seen = []

        class Simulation:
            def __del__(self):
                seen.append(np.asarray(self.field).tolist())

        simulation = Simulation()
        simulation.itself, simulation.field = simulation, gpucl.array([1, 2], context=gpucl.Context())
        del simulation
        gc.collect()
        self.assertEqual(seen, [[1, 2]])

    def test_exit_with_work_under_way(self):
        self.assertEqual(finish(start_script(f"""
            import atexit
            step, u = gpucl.kernel({INCREMENT!r}, output=1000), gpucl.full(1000, 0)
            for _ in range(700):
                u = step(u)
            atexit.register(lambda: print(u[0]))
            v = gpucl.kernel("u => Math.sin(u[this.thread.x])", output=1000)(u)
        """)), (0, "700.0\n", ""))

    def test_a_forked_child_gets_an_error_or_its_own_context(self):
        status, output, _ = finish(start_script("""
            import os
            os.environ["GPUCL_MODE"] = "fallback"
            a = gpucl.array(1)
            if os.fork() == 0:
                try:
                    a.item()
                except gpucl.Error as error:
                    print(error.status, gpucl.array(2))
            else:
                os.wait()
        """))
        self.assertEqual((status, output), (0, "lost 2\n"))
