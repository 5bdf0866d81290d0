"""Keeps Ctrl-C working during long calls.

Python handles a signal only on the main thread, and not while that is in C. So the main thread hands such
calls to a helper thread, and waits for it in a way that a signal can end.

Futures and threading.Thread wait on conditions, which are written in Python, and which an interrupt can leave
broken. A SimpleQueue and a bare thread are not, and the thread does not keep the program from ending.
"""
import _thread
import os
import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from ._handles import release_all_dead, release_dead

T = TypeVar("T")
# Any thread may be the one that takes a signal, and then nothing wakes the main thread to handle it.
_SECONDS_BETWEEN_LOOKS = 0.05


class _Helper:
    def __init__(self) -> None:
        self.jobs: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self.outcomes: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()
        _thread.start_new_thread(self._serve, ())

    def _serve(self) -> None:
        while work := self.jobs.get():
            try:
                release_all_dead()
                self.outcomes.put((work(), None))
            except BaseException as failure:
                self.outcomes.put((None, failure))
            del work
        abandoned.discard(self)

    def wait(self) -> tuple[Any, BaseException | None]:
        while True:
            try:
                return self.outcomes.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except Empty:
                pass


_idle: list[_Helper] = []
# Those that are still at work after an interrupt. One may have a context's lock, and then any call waits.
abandoned: set[_Helper] = set()
os.register_at_fork(after_in_child=_idle.clear)
os.register_at_fork(after_in_child=abandoned.clear)


def interruptibly(work: Callable[[], T]) -> T:
    """Gives work(). That may go on after an interrupt, so it must hold every object that its C calls use."""
    if threading.get_ident() != threading.main_thread().ident:
        release_all_dead()
        return work()

    helper = _idle.pop() if _idle else _Helper()
    result: T
    try:
        helper.jobs.put(work)
        result, failure = helper.wait()
    except BaseException:
        abandoned.add(helper)
        helper.jobs.put(None)
        raise
    _idle.append(helper)
    if failure is None:
        return result
    try:
        raise failure
    finally:
        # Its traceback holds this frame, and the cycle would keep the call's arrays.
        del failure


def briefly(work: Callable[[], T]) -> T:
    """The same for work that takes a context's lock, but does not wait for the device."""
    if abandoned:
        return interruptibly(work)
    release_dead()
    return work()
