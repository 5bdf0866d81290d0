"""Operations on whole arrays, with NumPy's names and meanings. An array on the host is uploaded first."""
import builtins
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _convert as convert
from ._array import Array, array
from ._context import Context, chosen
from ._errors import Error
from ._handles import make
from ._library import TYPES, c
from ._values import to_value
from ._waiting import interruptibly

Operand = Array | ArrayLike


def _apply(function: Callable[..., int], operand: Operand, *arguments: object) -> Array:
    a = array(operand)
    return interruptibly(lambda: Array(a.context, make(function, a._address, *arguments)))


def _axis(axis: int) -> int:
    return convert.small_whole(axis, "an axis")


def _axes(axes: int | Sequence[int]) -> tuple[object, int]:
    return convert.ints([_axis(axis) for axis in convert.several(axes)])


def cumsum(a: Operand, axis: int = -1) -> Array:
    """Running sums. Those of integers and booleans are int64, but uint64 stays."""
    return _apply(c.gpucl_array_cumsum, a, _axis(axis))


def cummin(a: Operand, axis: int = -1) -> Array:
    """Running minima."""
    return _apply(c.gpucl_array_cummin, a, _axis(axis))


def cummax(a: Operand, axis: int = -1) -> Array:
    """Running maxima."""
    return _apply(c.gpucl_array_cummax, a, _axis(axis))


def sort(a: Operand, axis: int = -1) -> Array:
    """Ascending and stable, with NaN last."""
    return _apply(c.gpucl_array_sort, a, _axis(axis))


def argsort(a: Operand, axis: int = -1) -> Array:
    """The positions that sort() takes its elements from, as int64."""
    return _apply(c.gpucl_array_argsort, a, _axis(axis))


def compress(mask: Operand, a: Operand) -> Array:
    """The rows of `a` where `mask` is not 0."""
    rows = array(a, context=mask.context if isinstance(mask, Array) else None)
    keep = array(mask, context=rows.context)
    return interruptibly(
        lambda: Array(rows.context, make(c.gpucl_array_compress, keep._address, rows._address)))


def fft(a: Operand, axes: int | Sequence[int] = -1) -> Array:
    """The Fourier transform along `axes`: complex128 from float64 or complex128, else complex64."""
    return _apply(c.gpucl_array_fft, a, *_axes(axes))


def ifft(a: Operand, axes: int | Sequence[int] = -1) -> Array:
    """The inverse of fft()."""
    return _apply(c.gpucl_array_ifft, a, *_axes(axes))


def reshape(a: Operand, shape: int | Sequence[int]) -> Array:
    """The same elements in another shape, in which one length may be -1. A view, if the strides allow."""
    return _apply(c.gpucl_array_reshape, a, *convert.lengths(shape, "a length"))


def transpose(a: Operand, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes in this order, or else reversed."""
    return _apply(c.gpucl_array_transpose, a, *((None, 0) if axes is None else _axes(axes)))


def slice(a: Operand, axis: int, start: int | None, end: int | None, step: int = 1) -> Array:
    """The view start:end:step along one axis."""
    whole = array(a)
    if whole.ndim == 0:
        raise Error("an array with no axis cannot be sliced")
    if convert.whole(step, "the step") == 0:
        raise Error("the step must not be 0")
    axis = convert.whole(axis, "the axis", range(-whole.ndim, whole.ndim)) % whole.ndim
    start, end = (None if each is None else convert.whole(each, "a slice's bound") for each in (start, end))
    return whole[(builtins.slice(None),) * axis + (builtins.slice(start, end, step),)]


def full(shape: int | Sequence[int], value: complex | np.number[Any], type: DTypeLike = "float32", *,
         context: Context | None = None) -> Array:
    """A new array of one value, which is converted as a kernel's result would be."""
    owner, code, lengths = chosen(context), convert.element_type(type), convert.lengths(shape, "a length")
    element = np.dtype(TYPES[code])
    exact: Any = value
    # A plain number is a double, which holds neither of these.
    if isinstance(value, (int, np.integer)) and element.kind in "iu":
        exact = np.array(int(value) % 2**64, np.uint64).astype(element)
    elif isinstance(value, (complex, np.complexfloating)):
        if element.kind != "c":
            raise Error(f"an array of {element} cannot hold the complex number {value}")
        exact = np.array(value, element)

    def fill() -> Array:
        borrowed: list[NDArray[Any]] = []
        filling = to_value(exact, borrowed)
        return Array(owner, make(c.gpucl_array_full, owner._address, code, *lengths, filling))

    return interruptibly(fill)
