"""Describes the host's arrays to the library, where they lie."""
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _convert as convert
from ._errors import Error
from ._library import MAX_RANK, c


def readable(data: Any) -> NDArray[Any]:
    """`data` as a NumPy array. It is a copy only if its bytes are swapped or its elements not aligned."""
    try:
        is_dlpack_only = hasattr(data, "__dlpack__") and not hasattr(data, "__array__")
        host: NDArray[Any] = np.from_dlpack(data) if is_dlpack_only else np.asarray(data)
    except (BufferError, RuntimeError, TypeError, ValueError) as cause:
        raise Error(f"this {type(data).__name__} is not an array of numbers: {cause}") from None
    if host.dtype.kind not in "biufc":
        raise Error(f"expected numbers, not {type(data).__name__} of dtype {host.dtype}")
    if host.ndim > MAX_RANK:
        raise Error(f"an array has at most {MAX_RANK} axes, not {host.ndim}")
    if np.ma.is_masked(data):  # type: ignore[no-untyped-call]
        raise Error("the array has masked elements: say what they are with filled()")
    if host.dtype.isnative and host.flags.aligned and not any(step % host.itemsize for step in host.strides):
        return host
    return host.astype(host.dtype.newbyteorder("="), order="C")


def host_value(host: NDArray[Any]) -> Any:
    """The gpucl_value of what readable() gave. It does not keep `host` alive."""
    strides, _ = convert.lengths([step // host.itemsize for step in host.strides], "a stride")
    return c.gpucl_host_array(convert.element_type(host.dtype), host.ctypes.data,
                              *convert.lengths(host.shape, "a length"), strides)
