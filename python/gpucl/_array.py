"""Arrays on the device."""
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _convert as convert
from ._context import Context, chosen
from ._errors import check
from ._handles import ArrayHandle, Handle, make
from ._host import host_value, readable
from ._indexing import Subscript, select
from ._library import ARRAY_KIND, TYPES, c, pack_array
from ._waiting import briefly, interruptibly

DLPACK_CPU = 1


def _on_host(name: str) -> Callable[..., Any]:
    def apply(self: "Array", *others: object) -> Any:
        return getattr(self.__array__(), name)(*others)

    return apply


class Array(ArrayHandle):
    """Elements on the device, which never change. Kernels, pipelines and gpucl.array() make them.

    Slices are views. Anything that needs the elements, such as numpy.asarray(), float() or arithmetic, waits
    for them and copies them to the host, or raises the failure of a run that they come from.
    """

    __slots__ = ("context", "_value")

    def __init__(self, context: Context, address: int) -> None:
        Handle.__init__(self, address, c.gpucl_array_release, context)
        self.context = context
        self._value = pack_array(ARRAY_KIND, address)

    @property
    def ndim(self) -> int:
        return int(c.gpucl_array_rank(self._address))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(c.gpucl_array_shape(self._address)[:self.ndim])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(TYPES[c.gpucl_array_type(self._address)])

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array with no axis has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, key: Subscript | tuple[Subscript, ...]) -> "Array":
        strides = c.gpucl_array_strides(self._address)[:self.ndim]
        return self._view(*select(key if isinstance(key, tuple) else (key,), self.shape, strides))

    def _view(self, offset: int, shape: Sequence[int], strides: Sequence[int]) -> "Array":
        layout = offset, *convert.lengths(shape, "a length"), convert.lengths(strides, "a stride")[0]
        return briefly(lambda: Array(self.context, make(c.gpucl_array_view, self._address, *layout)))

    def wait(self) -> "Array":
        """Waits until the elements are ready, or raises their failure, and copies nothing."""
        self._view(0, [0], [1]).__array__()
        return self

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a gpucl.Array reaches the host only as a copy")
        host = np.empty(self.shape, self.dtype)
        interruptibly(lambda: check(c.gpucl_array_read(self._address, host.ctypes.data, host.nbytes)))
        return host if dtype is None else host.astype(dtype, copy=False)

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        if copy is False:
            raise BufferError("a gpucl.Array reaches the host only as a copy")
        return self.__array__().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CPU, 0

    def item(self) -> Any:
        """The only element, as a Python number."""
        return self.__array__().item()

    def __index__(self) -> int:
        if self.ndim or self.dtype.kind not in "iu":
            raise TypeError("only an integer array with no axis can be an index")
        return operator.index(self.item())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self.item(), digits)

    def __repr__(self) -> str:
        return f"<gpucl.Array of {self.dtype}, shape {self.shape}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return array, (self.__array__(),)

    def __copy__(self) -> "Array":
        return self

    def __deepcopy__(self, memo: object) -> "Array":
        return self

    __bool__, __int__, __float__ = _on_host("__bool__"), _on_host("__int__"), _on_host("__float__")
    __complex__, __str__, __format__ = _on_host("__complex__"), _on_host("__str__"), _on_host("__format__")
    __neg__, __abs__, __invert__ = _on_host("__neg__"), _on_host("__abs__"), _on_host("__invert__")
    __eq__, __lt__, __le__ = _on_host("__eq__"), _on_host("__lt__"), _on_host("__le__")
    __ne__, __gt__, __ge__ = _on_host("__ne__"), _on_host("__gt__"), _on_host("__ge__")
    __pos__, __contains__ = _on_host("__pos__"), _on_host("__contains__")
    __and__, __rand__ = _on_host("__and__"), _on_host("__rand__")
    __or__, __ror__ = _on_host("__or__"), _on_host("__ror__")
    __xor__, __rxor__ = _on_host("__xor__"), _on_host("__rxor__")
    __add__, __radd__ = _on_host("__add__"), _on_host("__radd__")
    __sub__, __rsub__ = _on_host("__sub__"), _on_host("__rsub__")
    __mul__, __rmul__ = _on_host("__mul__"), _on_host("__rmul__")
    __truediv__, __rtruediv__ = _on_host("__truediv__"), _on_host("__rtruediv__")
    __floordiv__, __rfloordiv__ = _on_host("__floordiv__"), _on_host("__rfloordiv__")
    __mod__, __rmod__ = _on_host("__mod__"), _on_host("__rmod__")
    __pow__, __rpow__ = _on_host("__pow__"), _on_host("__rpow__")
    __matmul__, __rmatmul__ = _on_host("__matmul__"), _on_host("__rmatmul__")


def array(data: Array | ArrayLike, *, context: Context | None = None) -> Array:
    """A copy of `data` on the device. An Array is given back as it is, unless `context` is another."""
    if isinstance(data, Array) and context in (None, data.context):
        return data
    owner, host = chosen(context), readable(data)
    return interruptibly(lambda: Array(owner, make(c.gpucl_array_upload, owner._address, host_value(host))))
