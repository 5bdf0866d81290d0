"""Write the formula for one output cell, and run it on any OpenCL device or in a C loop.

    double = gpucl.kernel("function (a) { return 2 * a[this.thread.x]; }", output=3)
    numpy.asarray(double([1.0, 2.0, 3.0]))
"""
from ._array import Array, array
from ._context import Context, Device, default_context, devices, set_default_context
from ._errors import Error
from ._kernel import Kernel
from ._library import c as _c
from ._operations import (argsort, compress, cummax, cummin, cumsum, fft, full, ifft, reshape, slice, sort,
                          transpose)
from ._pipeline import Pipeline
from ._values import Image

__all__ = ["Array", "Context", "Device", "Error", "Image", "Kernel", "Pipeline", "argsort", "array",
           "compress", "cummax", "cummin", "cumsum", "default_context", "devices", "fft", "full", "ifft",
           "kernel", "pipeline", "reshape", "set_default_context", "slice", "sort", "transpose"]
__version__: str = _c.gpucl_version().decode()

kernel = Kernel
pipeline = Pipeline
