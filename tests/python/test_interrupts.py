"""Each script interrupts itself inside a call that would take hours, so a slow machine changes no outcome."""
import signal
import unittest

from support import INCREMENT, finish, start_script

PRELUDE = """
import os, signal, sys, threading, time
# A shell's background jobs start with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

def main_frame(function):
    frame = sys._current_frames()[threading.main_thread().ident]
    while frame and frame.f_code.co_name != function:
        frame = frame.f_back
    return frame

def interrupt_in(function, send=lambda: os.kill(os.getpid(), signal.SIGINT)):
    def watch():
        before = None
        while (now := main_frame(function)) is None or now is not before:
            before = now
            time.sleep(0.2)
        send()
    threading.Thread(target=watch, daemon=True).start()

def make_spin(**settings):
    return gpucl.kernel('''function (u, count) {
        let x = u[0];
        for (let i = 0; i < count[0]; i++) x = Math.sin(x) + 1;
        return x;
    }''', output=1, loopMaxIterations=0, **settings)

def start(**options):
    global spin, u, hours
    gpucl.set_default_context(gpucl.Context(**options))
    spin, u, once, hours = make_spin(), gpucl.array([0.0]), gpucl.array([1.0]), gpucl.array([1e12])
    # With its programs built, a call that stays is waiting for the device.
    for _ in range(1100):
        u = spin(u, once)
    u.wait()
"""
TIME_LOOP = "interrupt_in('__call__')\nwhile True: u = spin(u, hours)"


def run(*lines):
    return finish(start_script("\n".join([PRELUDE, *lines])))


class Interrupts(unittest.TestCase):
    def assert_killed(self, *lines):
        status, _, errors = run(*lines)
        self.assertEqual((status, errors.splitlines()[-1]), (-signal.SIGINT, "KeyboardInterrupt"), errors)

    def test_a_read(self):
        self.assert_killed("start()", "interrupt_in('__array__')", "np.asarray(spin(u, hours))")

    def test_a_call_on_a_host_array(self):
        self.assert_killed("start()", "interrupt_in('__call__')", "spin(np.ones(1), hours)")

    def test_a_time_loop_far_ahead_of_the_device(self):
        self.assert_killed("start()", TIME_LOOP)

    def test_a_time_loop_that_is_not_fused(self):
        self.assert_killed("start(fuse=False)", TIME_LOOP)

    def test_a_time_loop_that_changes_a_setting(self):
        self.assert_killed("start()", "interrupt_in('step')",
                           "def step(u): return spin.set(output=2)(spin.set(output=1)(u, hours), hours)",
                           "while True: u = step(u)")

    def test_a_time_loop_that_drops_its_kernels(self):
        self.assert_killed("start()", "interrupt_in('step')",
                           "def step(u): return spin(make_spin()(u, hours), hours)[:]",
                           "while True: u = step(u)")

    def test_calls_behind_a_loop_that_was_interrupted(self):
        self.assertEqual(run("""
start()
u = spin(u, hours)
def loop(v=u):
    while True: v = spin(v, hours)
for function, call in [('__call__', loop), ('wait', u.wait), ('__call__', loop)]:
    try:
        interrupt_in(function)
        call()
    except KeyboardInterrupt:
        print(function, flush=True)
os._exit(0)
""")[:2], (0, "__call__\nwait\n__call__\n"))

    def test_the_wait_at_exit(self):
        _, _, errors = run("start()", "u = spin(u, hours)", "interrupt_in('_finish_work')")
        self.assertIn("KeyboardInterrupt", errors)

    def test_a_pipeline_that_never_calls_a_kernel(self):
        self.assert_killed("interrupt_in('__call__')", "gpucl.pipeline('function () { for (;;); }')()")

    def test_a_signal_that_another_thread_takes(self):
        self.assert_killed("interrupt_in('__call__', lambda: signal.raise_signal(signal.SIGINT))",
                           "gpucl.pipeline('function () { for (;;); }')()")

    def test_a_pipeline_stops_and_runs_again(self):
        self.assertEqual(run("""
count = gpucl.pipeline('''function (steps) {
    const step = gpu.createKernel(u => u[0] + 1, { output: [1] });
    let u = gpu.full([1], 0);
    if (steps > 3) console.log("started");
    for (let s = 0; s < steps; s++) u = step(u);
    return u;
}''', log=lambda line: interrupt_in('__call__'))
try:
    count(1e15)
except KeyboardInterrupt:
    print(count(3))
"""), (0, "[3.]\n", ""))

    def test_interrupts_at_any_moment_leave_it_working(self):
        self.assertEqual(run(f"""
import random
signal.signal(signal.SIGALRM, signal.default_int_handler)
step, zeros = gpucl.kernel({INCREMENT!r}, output=8), np.zeros(8, np.float32)
def twice():
    assert step(step(zeros))[3].item() == 2
twice()
for _ in range(500):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 2e-3))
        while True:
            twice()
    except KeyboardInterrupt:
        pass
print(step(zeros)[0])
"""), (0, "1.0\n", ""))

    def test_other_threads_run_during_a_wait(self):
        self.assertEqual(run("""
start()
waiter = threading.Thread(target=spin(u, hours).wait)
waiter.start()
waiter.join(0.5)
os._exit(7 if waiter.is_alive() else 1)
""")[0], 7)
