import signal
import time
import unittest

from support import INCREMENT, finish, start_script

# It would run for hours.
SLOW = """slow = gpucl.kernel('''function (a) {
    let x = a[0];
    for (let i = 0; i < 1e12; i++) x = Math.sin(x) + 1;
    return x;
}''', output=1, loopMaxIterations=0)
"""
READY = "print('ready', flush=True)\n"


def interrupt(code):
    # A shell's background jobs start with the signal ignored.
    process = start_script("import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n" + code)
    process.stdout.readline()
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    return finish(process)


class Interrupts(unittest.TestCase):
    def assert_killed(self, code):
        status, _, errors = interrupt(code)
        self.assertEqual((status, errors.splitlines()[-1]), (-signal.SIGINT, "KeyboardInterrupt"))

    def test_a_read(self):
        self.assert_killed(SLOW + "result = slow(gpucl.array([1.0]))\n" + READY + "np.asarray(result)")

    def test_a_call_on_a_host_array(self):
        self.assert_killed(SLOW + READY + "slow(np.ones(1))")

    def test_a_time_loop(self):
        self.assert_killed(f"step, u = gpucl.kernel({INCREMENT!r}, output=9), gpucl.full(9, 0)\n" + READY +
                           "while True: u = step(u)")

    def test_the_wait_at_exit(self):
        _, _, errors = interrupt(SLOW + "result = slow(gpucl.array([1.0]))\n" + READY)
        self.assertIn("KeyboardInterrupt", errors)

    def test_a_pipeline_that_never_calls_a_kernel(self):
        self.assert_killed("gpucl.default_context()\n" + READY +
                           "gpucl.pipeline('function () { for (;;); }')()")

    def test_a_pipeline_stops_and_runs_again(self):
        self.assertEqual(interrupt("""
count = gpucl.pipeline('''function (steps) {
    const step = gpu.createKernel(u => u[0] + 1, { output: [1] });
    let u = gpu.full([1], 0);
    console.log("ready");
    for (let s = 0; s < steps; s++) u = step(u);
    return u;
}''', log=lambda line: print(line, flush=True))
try:
    count(1e15)
except KeyboardInterrupt:
    print(count(3))
"""), (0, "ready\n[3.]\n", ""))

    def test_a_signal_that_another_thread_takes(self):
        status, _, errors = finish(start_script("""
            import signal, threading
            signal.signal(signal.SIGINT, signal.default_int_handler)
            endless = gpucl.pipeline('function () { for (;;); }')
            threading.Timer(0.5, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGINT)).start()
            endless()
        """))
        self.assertEqual((status, errors.splitlines()[-1]), (-signal.SIGINT, "KeyboardInterrupt"))

    def test_other_threads_run_during_a_wait(self):
        self.assertEqual(finish(start_script(SLOW + """
import os, threading
waiter = threading.Thread(target=slow, args=([1.0],))
waiter.start()
waiter.join(1)
os._exit(7 if waiter.is_alive() else 1)
"""))[0], 7)

    def test_interrupts_at_any_moment_leave_it_working(self):
        self.assertEqual(finish(start_script(f"""
            import random, signal
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            step, zeros = gpucl.kernel({INCREMENT!r}, output=8), np.zeros(8, np.float32)
            for _ in range(500):
                try:
                    signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 2e-3))
                    while True:
                        assert step(step(zeros))[3].item() == 2
                except KeyboardInterrupt:
                    pass
            print(step(zeros)[0])
        """)), (0, "1.0\n", ""))
