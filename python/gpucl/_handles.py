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
_dead: collections.deque[object] = collections.deque()


class Handle:
    """Owns an object of the library. `needs` is kept until that has been released."""

    __slots__ = ("_address", "_token", "__weakref__")

    def __init__(self, address: int, release: Callable[[int], None], needs: object = None) -> None:
        self._address = address
        # The cycle collector clears weak references before it runs finalisers, which may still use this
        # handle. It does not track NumPy's arrays, so one of those dies only when its owner really has.
        self._token = np.empty(0)
        reference = weakref.ref(self._token, _dead.append)
        _live[id(reference)] = reference, release, address, needs

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a gpucl.{type(self).__name__} cannot be copied or pickled")


def release_dead() -> None:
    while _dead:
        try:
            reference = _dead.popleft()
        except IndexError:  # Another thread took the last.
            return
        _, release, address, needs = _live.pop(id(reference))
        release(address)
        del needs


def make(function: Callable[..., int], *arguments: object) -> int:
    """Calls a function whose last parameter is the place for a new handle, and gives that."""
    place = c_void_p()
    check(function(*arguments, byref(place)))
    assert place.value
    return place.value
