"""Checks Python's values and makes C's of them. Alone, ctypes would wrap a number and cut a string short."""
import ctypes
import operator
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_int, c_int64
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ._errors import Error
from ._library import TYPES

T = TypeVar("T")


def text(value: object, what: str) -> bytes:
    if not isinstance(value, str):
        raise Error(f"{what} must be a string, not {type(value).__name__}")
    if "\0" in value:
        raise Error(f"{what} holds a null character")
    return value.encode(errors="replace")


def whole(value: Any, what: str, allowed: range = range(-2**63, 2**63)) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise Error(f"{what} must be a whole number, not {value!r}") from None
    if number not in allowed:
        raise Error(f"{what} must be from {allowed.start} to {allowed.stop - 1}, not {number}")
    return number


def small_whole(value: Any, what: str) -> int:
    return whole(value, what, range(-2**31, 2**31))


def several(value: Any) -> list[Any]:
    """A lone item stands for a list of one."""
    return list(value) if np.iterable(value) and not isinstance(value, (str, bytes)) else [value]


def ints(numbers: Sequence[int]) -> "tuple[ctypes.Array[c_int], int]":
    return (c_int * len(numbers))(*numbers), len(numbers)


def lengths(value: Any, what: str) -> "tuple[ctypes.Array[c_int64], int]":
    numbers = [whole(each, what) for each in several(value)]
    return (c_int64 * len(numbers))(*numbers), len(numbers)


def entries(value: Mapping[str, T] | None, what: str) -> Iterable[tuple[bytes, T]]:
    if value is None:
        return []
    if not isinstance(value, Mapping):
        raise Error(f"{what} must be a dict, not {type(value).__name__}")
    return [(text(key, f"a key of {what}"), item) for key, item in value.items()]


def choice(value: object, names: Sequence[str], what: str) -> int:
    if not isinstance(value, str) or value not in names:
        raise Error(f"{what} must be one of {', '.join(names)}, not {value!r}")
    return names.index(value)


def element_type(value: DTypeLike) -> int:
    try:
        name: object = np.dtype(value).name
    except (TypeError, ValueError):
        name = value
    return choice(name, TYPES, "the element type")
