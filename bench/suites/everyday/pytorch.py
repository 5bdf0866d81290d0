"""The jobs that a library does. A function takes the kernel's arguments, then the sizes."""
import ctypes
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import torch  # type: ignore

warnings.filterwarnings("ignore", "Sparse")


@cache
def cublas() -> ctypes.CDLL:
    """PyTorch's own copy, for a routine that PyTorch does not offer."""
    return ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}")


def address(tensor: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def trmm(lower: Any, b: Any, n: int) -> Any:
    """cuBLAS is column-major, so it sees b's transpose times an upper triangle."""
    right, upper, as_it_is, non_unit = 1, 1, 0, 0
    out, handle = torch.empty_like(b), ctypes.c_void_p(torch.cuda.current_blas_handle())
    cublas().cublasStrmm_v2(handle, right, upper, as_it_is, non_unit, n, n, ctypes.byref(ctypes.c_float(1)),
                            address(lower), n, address(b), n, address(out), n)
    return out


@cache
def sparse(starts: Any, columns: Any, values: Any, n: int) -> Any:
    return torch.sparse_csr_tensor(starts, columns, values, (n, n))


def conv_layer(picture: Any, weights: Any, bias: Any, *_: int) -> Any:
    return torch.nn.functional.conv2d(picture[None], weights, bias)[0].relu_()


FUNCTIONS: dict[str, dict[str, Callable[..., Any]]] = {
    "batched-product": {"eager": lambda a, b, n, m: a @ b},
    "conv-layer": {"eager": conv_layer},
    "triangular": {"eager": lambda lower, b, n: lower.tril() @ b, "trmm": trmm},
    "gram": {"eager": lambda a, n, d: a.T @ a},
    "csr": {"eager": lambda starts, columns, values, v, n: sparse(starts, columns, values, n) @ v},
    "confidence": {"eager": lambda scores, n, d: scores.softmax(1).amax(1)},
    "row-variance": {"eager": lambda data, h, w: data.var(1)},
}
