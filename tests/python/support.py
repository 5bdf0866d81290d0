"""What the tests share. They run in the default context, which GPUCL_MODE steers."""
import subprocess
import sys
import textwrap

import numpy as np

TYPES = ["float32", "float64", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
         "float16", "uint64", "complex64", "complex128"]
COPY = "function (a) { return a[this.thread.y][this.thread.x]; }"
NEXT = "function (a) {\n    return a[this.thread.x + 1];\n}"
INCREMENT = "function (a) { return a[this.thread.x] + 1; }"


def same(got, expected):
    np.testing.assert_array_equal(np.asarray(got), expected, strict=isinstance(expected, np.ndarray))


def start_script(code):
    return subprocess.Popen([sys.executable, "-c", "import gpucl, numpy as np\n" + textwrap.dedent(code)],
                            text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def finish(process):
    """Gives its exit status, output and errors. The limit only ends a script that hangs."""
    with process:
        try:
            output, errors = process.communicate(timeout=600)
        finally:
            process.kill()
    return process.returncode, output, errors
