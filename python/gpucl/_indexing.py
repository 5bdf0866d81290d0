"""NumPy's basic indexing, as an offset, a shape and strides."""
import operator
from collections.abc import Sequence
from types import EllipsisType
from typing import SupportsIndex

Subscript = SupportsIndex | slice | EllipsisType | None


def _position(subscript: SupportsIndex, axis: int, length: int) -> int:
    try:
        position = operator.index(subscript)
    except TypeError:
        position = None
    if position is None or isinstance(subscript, bool):
        raise IndexError(f"a subscript must be a whole number, a slice, ... or None, not "
                         f"{type(subscript).__name__}: use gpucl.compress(), or numpy.asarray() first")
    if not -length <= position < length:
        raise IndexError(f"index {position} is out of range for axis {axis}, of length {length}")
    return position % length


def select(subscripts: Sequence[Subscript], shape: Sequence[int],
           strides: Sequence[int]) -> tuple[int, list[int], list[int]]:
    named = sum(each is not None and each is not ... for each in subscripts)
    if named > len(shape):
        raise IndexError(f"too many subscripts: {named}, for an array of rank {len(shape)}")
    if sum(each is ... for each in subscripts) > 1:
        raise IndexError("only one subscript may be ...")

    offset, axis = 0, 0
    kept: list[tuple[int, int]] = []
    for each in subscripts:
        if each is None:
            kept.append((1, 0))
        elif isinstance(each, EllipsisType):
            end = axis + len(shape) - named
            kept += zip(shape[axis:end], strides[axis:end])
            axis = end
        elif isinstance(each, slice):
            positions = range(shape[axis])[each]
            offset += positions.start * strides[axis] if positions else 0
            kept.append((len(positions), strides[axis] * (positions.step if len(positions) > 1 else 1)))
            axis += 1
        else:
            offset += _position(each, axis, shape[axis]) * strides[axis]
            axis += 1
    kept += zip(shape[axis:], strides[axis:])
    return offset, [length for length, _ in kept], [stride for _, stride in kept]
