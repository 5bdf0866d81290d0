"""Gives the library's objects back once Python has no more use for them.

Collection only queues a handle, and the next call releases it. A finaliser that did the work itself would
swallow Ctrl-C, could block on a busy context, and could run inside a callback that holds the context's lock.
"""
import collections
import weakref
from collections.abc import Callable
from ctypes import byref, c_void_p
from typing import Any

import numpy as np

from ._errors import check

# For the id of each token's weak reference: that reference, how to release, what, and what must outlive it.
_live: dict[int, tuple[object, Callable[[int], None], int, object]] = {}
# To release anything but an array may wait for the device.
_dead_arrays: collections.deque[object] = collections.deque()
_dead_others: collections.deque[object] = collections.deque()


class Handle:
    """Owns an object of the library. `needs` is kept until that has been released."""

    __slots__ = ("_address", "_token", "__weakref__")
    _dead = _dead_others

    def __init__(self, address: int, release: Callable[[int], None], needs: object = None) -> None:
        self._address = address
        # The cycle collector clears weak references before it runs finalisers, which may still use this
        # handle. It does not track NumPy's arrays, so one of those dies only when its owner really has.
        self._token = np.empty(0)
        reference = weakref.ref(self._token, self._dead.append)
        _live[id(reference)] = reference, release, address, needs

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a gpucl.{type(self).__name__} cannot be copied or pickled")


class ArrayHandle(Handle):
    __slots__ = ()
    _dead = _dead_arrays


def release_dead(dead: collections.deque[object] = _dead_arrays) -> None:
    while dead:
        try:
            reference = dead.popleft()
        except IndexError:  # Another thread took the last.
            return
        _, release, address, needs = _live.pop(id(reference))
        release(address)
        del needs


def release_all_dead() -> None:
    release_dead()
    release_dead(_dead_others)


def make(function: Callable[..., int], *arguments: object) -> int:
    """Calls a function whose last parameter is the place for a new handle, and gives that."""
    place = c_void_p()
    check(function(*arguments, byref(place)))
    assert place.value
    return place.value
